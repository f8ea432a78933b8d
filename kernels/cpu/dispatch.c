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

// Each field of cpu_kernels, its type, and the name of the function that fills it.
// clang-format off
#define KERNELS(X, isa)                        \
  X(ordered32, ordered_kernel, ordered32, isa) \
  X(ordered64, ordered_kernel, ordered64, isa) \
  X(sum, sum_kernel, sum, isa)                 \
  X(dot, dot_kernel, dot, isa)                 \
  X(short_sum, short_kernel, short, isa)       \
  X(short_dot, short_dot_kernel, short_dot, isa) \
  X(sweep, sweep_kernel, sweep, isa)           \
  X(axes, axes_kernel, axes, isa)              \
  X(members, members_kernel, members, isa)     \
  X(scatter, scatter_kernel, scatter, isa)     \
  X(prefixes, prefix_kernel, prefixes, isa)    \
  X(windows, window_kernel, windows, isa)      \
  X(select, select_kernel, select, isa)        \
  X(widen, widen_kernel, widen, isa)
// clang-format on
#define DECLARE_ONE(field, type, function, isa) type ulps_##function##_##isa;
#define FIELD(field, type, function, isa) .field = ulps_##function##_##isa,
#define DECLARE(isa) KERNELS(DECLARE_ONE, isa)
#define ROW(isa) {.name = #isa, KERNELS(FIELD, isa)},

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
