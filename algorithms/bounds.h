// Each method's worst-case error. docs/methods.md derives these.
#pragma once

#include "algorithms/methods.h"
#include "every_method.h"

INLINE double unit_roundoff(ulpsum_type t) { return ldexp(1, -type_precision(t)); }

INLINE double exact_depth(size_t n, const ulpsum_options *plan) {
  (void)n;
  (void)plan;
  return 0;
}

// Higham's bound for a tree of that depth, or Jeannerod and Rump's for any order if it is smaller.
INLINE double plain_growth(double u, double depth, size_t n) {
  return fmin(expm1(depth * log1p(u)), ((double)n - 1) * u);
}

// Bounds |result - sum|, where `magnitude` is the sum of |x|. Precondition: n > 0.
INLINE double error_bound(size_t n, const ulpsum_options *plan, double sum, double magnitude) {
  const double u = unit_roundoff(plan->accumulator), h = COMPENSATED_ROWS + ceil_log2(n);
  double error = 0;
#define PLAIN_CASE_(name)                                                                                    \
  case METHOD_##name:                                                                                        \
    error = plain_growth(u, name##_depth(n, plan), n) * magnitude;                                           \
    break;
#define COMPENSATED_CASE_(name)                                                                              \
  case METHOD_##name: error = name##_growth(u, h) * magnitude * (1 + u) + u * fabs(sum); break;
  switch ((int)plan->method) {
    METHODS(PLAIN_CASE_, COMPENSATED_CASE_)
  default: break;
  }
  if (plan->method == ULPSUM_ATOMIC && plan->accumulator == ULPSUM_F32) // the GPU flushes subnormals here
    error += 2 * atomic_depth(n, plan) * 0x1p-126;
  if (plan->method == ULPSUM_EXACT || !type_holds(plan->result, plan->accumulator))
    error += fmax(unit_roundoff(plan->result) * (fabs(sum) + error), ldexp(0.5, type_least(plan->result)));
  return error;
}
