// A partial sum that remembers its own rounding error, and the error-free addition that feeds it.
#pragma once

#include "algorithms/real.h"

// Stands for sum - excess. Subtracting keeps the sign of zero: -0 - 0 is -0, while -0 + 0 is not.
typedef struct {
  real sum, excess;
} partial;

INLINE partial make_partial(real sum, real excess) {
  partial p = {sum, excess};
  return p;
}

// Knuth's TwoSum: a + b = sum - excess exactly, unless something overflows.
INLINE partial two_sum(real a, real b) {
  real sum = a + b;
  real b_part = sum - a;
  real a_part = sum - b_part;
  return make_partial(sum, (a_part - a) + (b_part - b));
}

INLINE partial plain_step(partial p, real x) { return make_partial(p.sum + x, p.excess); }
INLINE partial plain_merge(partial a, partial b) { return plain_step(a, b.sum); }

INLINE partial compensated_merge(partial a, partial b) {
  partial p = two_sum(a.sum, b.sum);
  return make_partial(p.sum, (a.excess + b.excess) + p.excess);
}

// For one lane. After an infinity the excess is NaN and only the sum is right.
#define PARTIAL_VALUE(sum, excess) ((excess) != 0 && isfinite(excess) ? (sum) - (excess) : (sum))
