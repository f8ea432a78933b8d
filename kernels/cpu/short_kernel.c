// Sums and dot products of few values, compiled once per instruction set. Clearing and rounding the digits
// would take longer than the sum, so these try to do without them.
#include "kernels/cpu/plain.h"
#include "kernels/cpu/rough.h"

#include "algorithms/estimate.h"

// Up to here an exact plain sum is the quicker, and it settles the ties that few values often have.
enum { MAX_PLAIN = 256 };

// Rounds v to that type.
INLINE void store_result(void *result, ulpsum_type type, double v) {
  if (type == ULPSUM_F32)
    memcpy(result, &(float){(float)v}, sizeof(float));
  else if (type == ULPSUM_F64)
    memcpy(result, &v, sizeof v);
  else
    store_value(result, 0, type, v);
}

// Precondition: s.p is finite.
INLINE bool store_if_certain(rough_sum s, uint64_t divisor, ulpsum_type type, void *result) {
  const certifier proof = {.growth = 2, .safe_size = INFINITY, .divisor = (double)divisor, .result = type};
  truth sure;
  const double v = certify((estimate){s.p, splat(s.error), splat(0)}, &proof, &sure)[0];
  if (sure[0])
    store_result(result, type, v);
  return sure[0];
}

INLINE bool round_roughly(const void *x, const void *y, size_t n, bool are_products, ulpsum_type type,
                          uint64_t divisor, ulpsum_type result_type, void *result) {
  rough_sum s;
  WITH_TYPE(type, s = sum_roughly((terms){x, y, n, are_products, NEAR, TYPE}, result_type == ULPSUM_F64,
                                  &(double){0}));
  // With no error all the terms are zeros, whose signs are not known here.
  return s.error > 0 && s.error < INFINITY && store_if_certain(s, divisor, result_type, result);
}

// These two are not inlined, so that the shortest sums need no registers saved.
static __attribute__((noinline)) bool round_wide(const void *x, size_t n, ulpsum_type type, uint64_t divisor,
                                                 ulpsum_type result_type, void *result) {
  return round_roughly(x, NULL, n, false, type, divisor, result_type, result);
}

static __attribute__((noinline)) bool round_pair(double sum, double excess, uint64_t divisor,
                                                 ulpsum_type type, void *result) {
  return store_if_certain((rough_sum){{splat(sum), splat(excess)}, 0}, divisor, type, result);
}

// An exact pair is rounded by one subtraction, and a narrower type's exact sum by one conversion.
INLINE bool round_sum(const void *x, size_t n, ulpsum_type t, uint64_t divisor, ulpsum_type result_type,
                      void *result) {
  partial p;
  if (n > MAX_PLAIN || !sum_if_narrow(x, n, t, &p))
    return round_wide(x, n, t, divisor, result_type, result);
  if (divisor > 1 || result_type != default_accumulator(t))
    return round_pair(p.sum[0], p.excess[0], divisor, result_type, result);
  store_result(result, default_accumulator(t), p.sum[0] - p.excess[0]);
  return true;
}

short_kernel FOR_ISA(ulps_short);
short_dot_kernel FOR_ISA(ulps_short_dot);

bool FOR_ISA(ulps_short)(const void *x, size_t n, ulpsum_type type, uint64_t divisor, ulpsum_type result_type,
                         void *result) {
  WITH_TYPE(type, return round_sum(x, n, TYPE, divisor, result_type, result));
}

bool FOR_ISA(ulps_short_dot)(const void *x, const void *y, size_t n, ulpsum_type type,
                             ulpsum_type result_type, void *result) {
  return round_roughly(x, y, n, true, type, 1, result_type, result);
}
