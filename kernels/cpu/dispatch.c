// Finds what the processor can do, once.
#include <stdlib.h>

#include "kernels/cpu/kernels.h"
#include "kernels/cpu/modes.h"
#include "kernels/cpu/simd/prefetch.h"

#ifdef __x86_64__
#define INSTRUCTION_SETS(X) X(baseline) X(avx2) X(avx512)
#else
#define INSTRUCTION_SETS(X) X(baseline)
#endif

#define DECLARE(isa)                                                                                         \
  ordered_kernel ulps_ordered32_##isa, ulps_ordered64_##isa;                                                 \
  sum_kernel ulps_sum_##isa;                                                                                 \
  dot_kernel ulps_dot_##isa;                                                                                 \
  short_kernel ulps_short_##isa;                                                                             \
  short_dot_kernel ulps_short_dot_##isa;                                                                     \
  sweep_kernel ulps_sweep_##isa;                                                                             \
  axes_kernel ulps_axes_##isa;                                                                               \
  select_kernel ulps_select_##isa;                                                                           \
  widen_kernel ulps_widen_##isa;
#define ROW(isa)                                                                                             \
  {#isa,                                                                                                     \
   ulps_ordered32_##isa,                                                                                     \
   ulps_ordered64_##isa,                                                                                     \
   ulps_sum_##isa,                                                                                           \
   ulps_dot_##isa,                                                                                           \
   ulps_short_##isa,                                                                                         \
   ulps_short_dot_##isa,                                                                                     \
   ulps_sweep_##isa,                                                                                         \
   ulps_axes_##isa,                                                                                          \
   ulps_select_##isa,                                                                                        \
   ulps_widen_##isa},

INSTRUCTION_SETS(DECLARE)
static const cpu_kernels sets[] = {INSTRUCTION_SETS(ROW)};
const cpu_kernels *_Atomic ulps_chosen_kernels;
_Atomic bool ulps_favours_one_stream;
_Atomic unsigned ulps_paths_taken;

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
  ulps_chosen_kernels = &sets[index];
  return true;
}

const cpu_kernels *ulps_choose_kernels(void) {
  const char *wanted = getenv("ULPSUM_ISA");
  size_t index = 0;
  while (index + 1 < runnable_sets() && !(wanted && !strcmp(wanted, sets[index].name)))
    index++;
#ifdef __x86_64__
  ulps_favours_one_stream = __builtin_cpu_is("amd") && __builtin_cpu_supports("avx512f"); // Zen 4 and later
#endif
  ulps_chosen_kernels = &sets[index];
  return &sets[index];
}

bool ulps_inexact_flag_works(void) {
  static _Atomic bool seen_to_work;
  if (!seen_to_work) {
    clear_inexact();
    raise_inexact();
    seen_to_work = inexact_is_raised();
  }
  return seen_to_work;
}

const char *ulpsum_instruction_set(void) { return ulps_kernels()->name; }
