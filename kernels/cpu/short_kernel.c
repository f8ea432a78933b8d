// Sums of few values, compiled once per instruction set. Clearing and rounding the digits would take
// longer than the sum, so this tries to do without them.
#include "kernels/cpu/certain.h"
#include "kernels/cpu/panels.h"
#include "kernels/cpu/plain.h"

// Past this, the digits are faster than an estimate.
enum { MAX_ESTIMATED = 256 };

INLINE bool round_estimate(const void *x, size_t n, ulpsum_type t, uint64_t divisor, ulpsum_type result_type,
                           void *result) {
  estimate e = estimate_row(x, n, false, t);
  UNROLL
  for (int level = 0; level < __builtin_ctz(WIDTH); level++)
    e = merge_estimates(e, swap_estimate(e, 1 << level), t == ULPSUM_F64);
  const size_t depth = n / WIDTH + WIDTH;
  return store_if_certain(e, make_certifier(n, depth, depth, t, divisor, result_type), result);
}

// These two are not inlined, so that the shortest sums need no registers saved.
static __attribute__((noinline)) bool round_wide(const void *x, size_t n, ulpsum_type type, uint64_t divisor,
                                                 ulpsum_type result_type, void *result) {
  WITH_TYPE(type, return n <= MAX_ESTIMATED && round_estimate(x, n, TYPE, divisor, result_type, result));
}

static __attribute__((noinline)) bool round_any(const void *x, size_t n, ulpsum_type type, uint64_t divisor,
                                                ulpsum_type result_type, void *result) {
  partial p;
  WITH_TYPE(type, if (!sum_if_unrounded(x, n, TYPE, &p)) return round_wide(x, n, type, divisor, result_type,
                                                                           result));
  if (divisor > 1 || result_type < default_accumulator(type))
    return store_if_enclosed(p, 0, divisor, result_type, result);
  store_result(result, result_type, p.sum[0] - p.excess[0]);
  return true;
}

// An exact pair is rounded by one subtraction, and a narrower type's exact sum by one conversion.
INLINE bool round_watched(const void *x, size_t n, ulpsum_type t, void *result) {
  partial p;
  if (!sum_if_narrow(x, n, t, &p))
    return round_wide(x, n, t, 1, default_accumulator(t), result);
  store_result(result, default_accumulator(t), p.sum[0] - p.excess[0]);
  return true;
}

short_kernel FOR_ISA(ulps_short);

bool FOR_ISA(ulps_short)(const void *x, size_t n, ulpsum_type type, uint64_t divisor, ulpsum_type result_type,
                         void *result) {
  if (n <= MAX_WATCHED && divisor == 1 && result_type == default_accumulator(type))
    WITH_TYPE(type, return round_watched(x, n, TYPE, result));
  return round_any(x, n, type, divisor, result_type, result);
}
