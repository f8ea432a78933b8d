// Chooses the instruction set, once.
#include <stdlib.h>

#include "kernels/cpu/kernels.h"

#ifdef __x86_64__
#define INSTRUCTION_SETS(X) X(baseline) X(avx2) X(avx512)
#else
#define INSTRUCTION_SETS(X) X(baseline)
#endif

#define DECLARE(isa)                                                                                         \
  ordered_kernel ulps_ordered32_##isa, ulps_ordered64_##isa;                                                 \
  exact_kernel ulps_exact_##isa;                                                                             \
  short_kernel ulps_short_##isa;                                                                             \
  dot_kernel ulps_dot_##isa;                                                                                 \
  axes_kernel ulps_axes_##isa;
#define ROW(isa)                                                                                             \
  {#isa,           ulps_ordered32_##isa, ulps_ordered64_##isa, ulps_exact_##isa, ulps_short_##isa,           \
   ulps_dot_##isa, ulps_axes_##isa},

INSTRUCTION_SETS(DECLARE)
static const cpu_kernels sets[] = {INSTRUCTION_SETS(ROW)};
static const cpu_kernels *_Atomic chosen;

static size_t runnable_sets(void) {
#ifdef __x86_64__
  __builtin_cpu_init();
  // Every processor with AVX2 and FMA has F16C, which clang 14 cannot ask about.
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") && __builtin_cpu_supports("bmi2"))
    return __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq") &&
                   __builtin_cpu_supports("avx512vl")
               ? 3
               : 2;
#endif
  return 1;
}

bool ulps_use_kernels(size_t index) {
  if (index >= runnable_sets())
    return false;
  chosen = &sets[index];
  return true;
}

const cpu_kernels *ulps_kernels(void) {
  if (!chosen) {
    const char *wanted = getenv("ULPSUM_ISA");
    size_t index = 0;
    while (index + 1 < runnable_sets() && !(wanted && !strcmp(wanted, sets[index].name)))
      index++;
    chosen = &sets[index];
  }
  return chosen;
}

const char *ulpsum_instruction_set(void) { return ulps_kernels()->name; }
