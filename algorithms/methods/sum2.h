// Sum2 (Neumaier; Ogita, Rump and Oishi): the exact errors are summed on the side, as if the work
// were done in twice the precision.
// |error| <= u|sum| + h^2 u^2 * sum of |x|, where h is the longest chain of steps and merges.
#pragma once

#include "algorithms/partial.h"

INLINE partial sum2_step(partial p, real x) {
  partial next = two_sum(p.sum, x);
  return make_partial(next.sum, p.excess + next.excess);
}

INLINE double sum2_growth(double u, double h) { return h * h * u * u; }
