// A thread's floating-point modes, and its flag that says an operation has rounded.
#pragma once

#include "algorithms/portable.h"

#if defined(__x86_64__)
#include <xmmintrin.h>
#define MODE_BITS 0xffc0u // MXCSR without its exception flags
#define MODE_DEFAULT 0x1f80u
INLINE uint64_t read_modes(void) { return _mm_getcsr(); }
INLINE void write_modes(uint64_t modes) { _mm_setcsr((unsigned)modes); }
#define INEXACT_FLAG 0x20u
INLINE uint64_t read_flags(void) {
  unsigned flags;
  __asm__ volatile("stmxcsr %0" : "=m"(flags));
  return flags;
}
INLINE void write_flags(uint64_t flags) {
  __asm__ volatile("ldmxcsr %0" : : "m"((unsigned){(unsigned)flags}) : "memory");
}
#elif defined(__aarch64__)
#define MODE_BITS 0xffffffffu // FPCR holds only controls
#define MODE_DEFAULT 0u
INLINE uint64_t read_modes(void) {
  uint64_t modes;
  __asm__ volatile("mrs %0, fpcr" : "=r"(modes));
  return modes;
}
INLINE void write_modes(uint64_t modes) { __asm__ volatile("msr fpcr, %0" : : "r"(modes) : "memory"); }
#define INEXACT_FLAG 0x10u
INLINE uint64_t read_flags(void) {
  uint64_t flags;
  __asm__ volatile("mrs %0, fpsr" : "=r"(flags));
  return flags;
}
INLINE void write_flags(uint64_t flags) { __asm__ volatile("msr fpsr, %0" : : "r"(flags) : "memory"); }
#else
#error "ulpsum supports x86-64 and AArch64"
#endif

// Sets the default modes for the length of a call: round to nearest, keep subnormals, trap nothing.
// Writing the register is slow, so it is written only if it differs.
// Do the arithmetic between these two in a call that cannot be inlined, or the compiler may move it out.
INLINE uint64_t enter_default_modes(void) {
  const uint64_t saved = read_modes();
  if ((saved & MODE_BITS) != MODE_DEFAULT)
    write_modes(MODE_DEFAULT);
  return saved;
}

INLINE void restore_modes(uint64_t saved) {
  if ((saved & MODE_BITS) != MODE_DEFAULT)
    write_modes(saved);
}

INLINE bool inexact_is_raised(void) { return read_flags() & INEXACT_FLAG; }

INLINE void clear_inexact(void) { write_flags(read_flags() & ~INEXACT_FLAG); }

// By rounding something, which needs no write to the register.
INLINE void raise_inexact(void) {
  volatile double v = 1;
  v = v + 0x1p-60;
}
