// Sums of few values, compiled once per instruction set. Clearing and rounding the digits would take
// longer than the sum, so an estimate is tried first.
#include "kernels/cpu/kernels.h"
#include "kernels/cpu/panels.h"

INLINE estimate estimate_few(const void *x, size_t n, ulpsum_type t) {
  estimate e = n >= WIDTH ? estimate_row(x, n, false, t)
                          : first_value(pick(lane_numbers() < (int64_t)n,
                                             load_strided(x, (ptrdiff_t)type_bytes(t), n, t), splat(-0.0)));
  UNROLL
  for (int level = 0; level < __builtin_ctz(WIDTH); level++)
    e = merge_estimates(e, swap_estimate(e, 1 << level), t == ULPSUM_F64);
  return e;
}

short_kernel FOR_ISA(ulps_short);

bool FOR_ISA(ulps_short)(const void *x, size_t n, ulpsum_type type, uint64_t divisor, ulpsum_type result,
                         uint64_t *bits) {
  estimate e;
  WITH_TYPE(type, e = estimate_few(x, n, TYPE));
  const size_t depth = n / WIDTH + WIDTH;
  const certifier proof = make_certifier(n, depth, depth, type, divisor, result);
  truth sure;
  *bits = convert_bits(double_bits(certify(e, &proof, &sure)[0]), ULPSUM_F64, result);
  return sure[0];
}
