// Rounds digits, after dividing them or taking their root. All in integers, so no floating-point mode
// matters.
#pragma once

#include "algorithms/exact/digits.h"

// The size (bits + f) * 2^exponent, where 0 < f < 1 if `sticky` and f = 0 otherwise.
typedef struct {
  uint128 bits;
  int exponent;
  bool sticky;
} leading_part;

// The leading 128 bits of a carried number.
INLINE leading_part leading_bits(digits d, extent e) {
  enum { DIGITS_READ = 5 }; // the first may hold as little as one bit
  REQUIRE(!is_zero(e));
  const uint64_t first = digit_size(d, e, e.high - 1) << DIGIT_BITS | digit_size(d, e, e.high - 2);
  const uint64_t second = digit_size(d, e, e.high - 3) << DIGIT_BITS | digit_size(d, e, e.high - 4);
  const int zeros = leading_zeros(first);
  const uint64_t third = digit_size(d, e, e.high - DIGITS_READ) << zeros;
  leading_part w = {((uint128)first << 64 | second) << zeros | third >> DIGIT_BITS,
                    d.least + DIGIT_BITS * (e.high - 4) - zeros, (third & DIGIT_MASK) != 0};
  for (int i = e.low; i < e.high - DIGITS_READ && !w.sticky; i++)
    w.sticky = d.digit[i] != 0;
  return w;
}

// floor((bits + f) / n) = floor(bits / n), so what follows those bits only feeds the sticky bit.
INLINE leading_part divide_leading(leading_part w, uint64_t n) {
  REQUIRE(n > 0 && w.bits >> 127);
  const uint128 quotient = w.bits / n;
  const leading_part divided = {quotient, w.exponent, w.sticky || quotient * n != w.bits};
  return divided;
}

// Likewise floor(sqrt(bits + f)) = floor(sqrt(bits)). The root is found a bit at a time.
INLINE leading_part root_of_leading(leading_part w) {
  REQUIRE(w.bits >> 127);
  const int odd = w.exponent & 1;
  const uint128 square = w.bits >> odd;
  uint64_t root = 0;
  for (uint64_t bit = (uint64_t)1 << 63; bit; bit >>= 1)
    root |= (uint128)(root | bit) * (root | bit) <= square ? bit : 0;
  const leading_part rooted = {root, (w.exponent + odd) / 2,
                               w.sticky || (uint128)root * root << odd != w.bits};
  return rooted;
}

INLINE uint64_t round_leading(bool negative, leading_part w, ulpsum_type t) {
  const uint64_t upper = (uint64_t)(w.bits >> 64);
  const int dropped = upper ? 64 - leading_zeros(upper) : 0;
  const bool sticky = w.sticky || (dropped && (uint64_t)w.bits << (64 - dropped));
  return round_bits(negative, (uint64_t)(w.bits >> dropped), w.exponent + dropped, sticky, t);
}

// The result for `count` values, special ones included, over `divisor`. Carries the digits in `e`.
INLINE uint64_t round_total(digits d, extent e, unsigned seen, uint64_t count, uint64_t divisor,
                            ulpsum_type t) {
  if (!divisor || sums_to_nan(seen))
    return nan_bits(t);
  if (seen & SEEN_NONFINITE)
    return infinity_bits(t) | (seen & SEEN_INFINITY ? 0 : sign_bit(t));
  e = carry_within(d, e);
  if (is_zero(e))
    return count && !(seen & SEEN_PLUS) ? sign_bit(t) : 0;
  const leading_part w = leading_bits(d, e);
  return round_leading(is_negative(d, e), divisor > 1 ? divide_leading(w, divisor) : w, t);
}

// Takes the nearest double out of the digits.
INLINE double take_double(digits d) {
  const uint64_t bits = round_total(d, find_extent(d), SEEN_PLUS, 1, 1, ULPSUM_F64);
  deposit_value(d, bits ^ sign_bit(ULPSUM_F64), ULPSUM_F64);
  return bits_double(bits);
}

enum { QUOTIENT_DIGITS = 6 }; // of which the first may be 0 and the second 1, which leaves 129 bits

// Takes q times the divisor's size off rest[0..length], and returns whether the rest is still not negative.
INLINE bool take_off(int64_t *rest, int length, digits divisor, extent e, int64_t q) {
  int128 borrow = 0;
  for (int i = 0; i < length; i++) {
    // NOLINTNEXTLINE(clang-analyzer-core.*): the caller has filled `rest`
    borrow += rest[i] - (int128)q * (int128)digit_size(divisor, e, e.high - length + i);
    rest[i] = (int64_t)borrow & DIGIT_MASK;
    borrow >>= DIGIT_BITS;
  }
  rest[length] += (int64_t)borrow;
  return rest[length] >= 0;
}

// The leading bits of |a / b|, for carried numbers that are not zero, by long division. Each digit is guessed
// from the leading ones, never too low and at most 2 too high, and then corrected. `rest` has room for
// QUOTIENT_DIGITS more digits than b has.
INLINE leading_part leading_quotient(digits a, extent in_a, digits b, extent in_b, int64_t *rest) {
  const int length = MAX(in_b.high - in_b.low, 2), taken = length + QUOTIENT_DIGITS - 1;
  int64_t quotient[QUOTIENT_DIGITS];
  // NOLINTBEGIN(clang-analyzer-core.*): it cannot see that b's top digit is not 0
  for (int i = 0; i <= taken; i++)
    rest[i] = (int64_t)digit_size(a, in_a, in_a.high - taken + i);
  const uint64_t top = digit_size(b, in_b, in_b.high - 1) << DIGIT_BITS | digit_size(b, in_b, in_b.high - 2);
  for (int k = QUOTIENT_DIGITS - 1; k >= 0; k--) {
    const int64_t *first = rest + k + length;
    const uint128 leading =
        (uint128)first[0] << 2 * DIGIT_BITS | (uint64_t)first[-1] << DIGIT_BITS | (uint64_t)first[-2];
    quotient[k] = (int64_t)(leading / top);
    for (int64_t q = quotient[k]; !take_off(rest + k, length, b, in_b, q); q = -1)
      quotient[k]--;
  }
  // NOLINTEND(clang-analyzer-core.*)
  const int least = a.least + DIGIT_BITS * (in_a.high - taken) - b.least - DIGIT_BITS * (in_b.high - length);
  const digits q = {quotient, QUOTIENT_DIGITS, least};
  const extent in_q = {0, QUOTIENT_DIGITS - !quotient[QUOTIENT_DIGITS - 1]};
  leading_part w = leading_bits(q, in_q);
  for (int i = 0; i < length; i++)
    w.sticky |= rest[i] != 0;
  for (int i = in_a.low; i < in_a.high - taken; i++)
    w.sticky |= a.digit[i] != 0;
  return w;
}
