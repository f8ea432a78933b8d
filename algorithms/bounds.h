// Each method's worst-case error. docs/methods.md derives these. Needs `real`, as partial.h does.
#pragma once

#include "algorithms/plan.h"
#include "steps.h"

INLINE double unit_roundoff(ulpsum_type t) { return ldexp(1, -type_precision(t)); }

// A *_depth is the most rounded additions that lie between one value and the result.
INLINE double tiled_depth(size_t n, size_t rows, ulpsum_type accumulator) {
  const size_t chain = MIN(rows, ceil_div(n, row_lanes(accumulator)));
  return (double)chain - 1 + ceil_log2(ceil_div(n, chain));
}

INLINE double exact_depth(size_t n, const ulpsum_options *plan) { return (void)n, (void)plan, 0; }
INLINE double sequential_depth(size_t n, const ulpsum_options *plan) { return (void)plan, (double)n - 1; }
INLINE double pairwise_depth(size_t n, const ulpsum_options *plan) { return (void)plan, ceil_log2(n); }

INLINE double shuffle_depth(size_t n, const ulpsum_options *plan) {
  return tiled_depth(n, shuffle_rows(n, plan->accumulator), plan->accumulator);
}

INLINE double atomic_depth(size_t n, const ulpsum_options *plan) {
  const size_t rows = shuffle_rows(n, plan->accumulator), tile = rows * row_lanes(plan->accumulator);
  return tiled_depth(MIN(n, tile), rows, plan->accumulator) + (double)ceil_div(n, tile) - 1;
}

INLINE double tree_depth(size_t n, const ulpsum_options *plan) {
  double depth = 0;
  for (size_t blocks; n > 1; n = blocks) {
    blocks = tree_pass_blocks(n, plan);
    const size_t threads = (size_t)plan->tree_threads;
    depth += 2 * (double)ceil_div(n, 2 * threads * blocks) - 1 + ceil_log2(threads);
  }
  return depth;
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
