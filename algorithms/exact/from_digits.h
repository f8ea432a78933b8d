// A statistic from exact totals. This always succeeds; from_enclosures.h is quicker, and is tried first.
#pragma once

#include "algorithms/exact/rounding.h"
#include "algorithms/exact/statistics.h"

// A total that is not needed has no digits. That of the products is twice as long, and twice as far down.
typedef struct {
  digits sum, products;
  unsigned sum_seen, products_seen;
  uint64_t count;
} exact_totals;

// Turns the products into n P - S S.
INLINE extent make_scatter(exact_totals t) {
  REQUIRE(t.products.least == 2 * t.sum.least && t.products.length == 2 * t.sum.length);
  const extent in_sum = carry(t.sum), in_products = carry(t.products);
  int64_t *digit = t.products.digit;
  uint128 scaled = 0;
  for (int i = in_products.low; i < in_products.high || scaled; i++) {
    scaled += (uint128)digit[i] * t.count;
    digit[i] = (int64_t)scaled & DIGIT_MASK;
    scaled >>= DIGIT_BITS;
  }
  for (int i = in_sum.low; i < in_sum.high; i++)
    for (int j = in_sum.low; j < in_sum.high; j++) {
      const uint64_t square = digit_size(t.sum, in_sum, i) * digit_size(t.sum, in_sum, j);
      digit[i + j] -= (int64_t)square & DIGIT_MASK;
      digit[i + j + 1] -= (int64_t)(square >> DIGIT_BITS);
    }
  return carry(t.products);
}

enum { WHOLE_DIGITS = 128 / DIGIT_BITS };

INLINE digits whole_number(int64_t digit[WHOLE_DIGITS], uint128 value) {
  for (int i = 0; i < WHOLE_DIGITS; i++)
    digit[i] = (int64_t)(value >> i * DIGIT_BITS) & DIGIT_MASK;
  const digits d = {digit, WHOLE_DIGITS, 0};
  return d;
}

enum { SPARE_DIGITS = ULPSUM_DIGITS + QUOTIENT_DIGITS };

// Changes the digits. `spare` has room for QUOTIENT_DIGITS more than the sum could have.
INLINE uint64_t round_statistic(exact_totals t, formula f, int64_t *spare) {
  if ((int64_t)t.count <= too_few(f))
    return nan_bits(f.result);
  if (f.above == THE_SUM)
    return round_total(t.sum, find_extent(t.sum), t.sum_seen, t.count, f.below == THE_COUNT ? t.count : 1,
                       f.result);
  if (sums_to_nan(t.products_seen) || (has_sum(f.needs) && t.sum_seen & SEEN_NONFINITE))
    return nan_bits(f.result);

  int64_t whole[WHOLE_DIGITS];
  const uint128 count = f.below == JUST_ONE    ? 1
                        : f.below == THE_COUNT ? t.count
                                               : (uint128)t.count * (t.count - f.ddof);
  const digits below = f.below == THE_SUM ? t.sum : whole_number(whole, count);
  const extent in_below = carry(below);
  if (is_zero(in_below))
    return nan_bits(f.result);
  const uint64_t flip = is_negative(below, in_below) ? sign_bit(f.result) : 0;
  const extent in_above = f.above == THE_SCATTER ? make_scatter(t) : carry(t.products);
  if (t.products_seen & SEEN_NONFINITE || is_zero(in_above))
    return round_total(t.products, in_above, t.products_seen, t.count, 1, f.result) ^ flip;

  const leading_part w = f.below == JUST_ONE ? leading_bits(t.products, in_above)
                                             : leading_quotient(t.products, in_above, below, in_below, spare);
  return round_leading(is_negative(t.products, in_above), f.is_root ? root_of_leading(w) : w, f.result) ^
         flip;
}
