// Kahan's compensated sum: each addition's error is taken off the next value.
// |error| <= u|sum| + (2u + h^2 u^2) * sum of |x|, where h is the longest chain of steps and merges.
#pragma once

#include "algorithms/partial.h"

INLINE partial kahan_step(partial p, real x) {
  real y = x - p.excess;
  real t = p.sum + y;
  p.excess = (t - p.sum) - y;
  p.sum = t;
  return p;
}

INLINE double kahan_growth(double u, double h) { return 2 * u + h * h * u * u; }
