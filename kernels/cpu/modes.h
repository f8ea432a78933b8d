// Puts a thread's floating-point unit in its default mode for the length of a call: round to nearest,
// keep subnormals, trap nothing. Writing the register is slow, so it is written only if it differs.
#pragma once

#include "algorithms/portable.h"

#if defined(__x86_64__)
#include <xmmintrin.h>
#define MODE_BITS 0xffc0u // MXCSR without its exception flags
#define MODE_DEFAULT 0x1f80u
INLINE uint64_t read_modes(void) { return _mm_getcsr(); }
INLINE void write_modes(uint64_t modes) { _mm_setcsr((unsigned)modes); }
#elif defined(__aarch64__)
#define MODE_BITS 0xffffffffu // FPCR holds only controls
#define MODE_DEFAULT 0u
INLINE uint64_t read_modes(void) {
  uint64_t modes;
  __asm__ volatile("mrs %0, fpcr" : "=r"(modes));
  return modes;
}
INLINE void write_modes(uint64_t modes) { __asm__ volatile("msr fpcr, %0" : : "r"(modes) : "memory"); }
#else
#error "ulpsum supports x86-64 and AArch64"
#endif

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
