// A fixed-point number wide enough to hold any sum exactly, and its rounding. See docs/exact.md.
//
// Digit i weighs 2^(least + 32 i) and sits in an int64, so about 2^31 deposits fit between carries.
#pragma once

#include "algorithms/formats.h"

enum { DIGIT_BITS = 32, SUM_LEAST = -1074, DOT_LEAST = 2 * SUM_LEAST, DOT_DIGITS = 135 };
#define DIGIT_MASK ((int64_t)0xffffffff)

// The range of the number: a sum of 2^64 doubles, or of as many products of two.
typedef struct {
  int64_t *digit;
  int length, least;
} digits;

INLINE digits sum_digits(int64_t digit[ULPSUM_DIGITS]) {
  digits d = {digit, ULPSUM_DIGITS, SUM_LEAST};
  return d;
}

INLINE digits dot_digits(int64_t digit[DOT_DIGITS]) {
  digits d = {digit, DOT_DIGITS, DOT_LEAST};
  return d;
}

// What the digits cannot say. SEEN_PLUS is set by any value that rules out a sum of -0: it may be set
// by all but -0 itself, and must be by all that have no minus sign.
enum { SEEN_NAN = 1, SEEN_INFINITY = 2, SEEN_MINUS_INFINITY = 4, SEEN_PLUS = 8, SEEN_KINDS = 4 };
enum { SEEN_NONFINITE = SEEN_NAN | SEEN_INFINITY | SEEN_MINUS_INFINITY };

INLINE unsigned classify(uint64_t bits, ulpsum_type t) {
  const uint64_t magnitude = magnitude_bits(bits, t);
  if (magnitude < infinity_bits(t))
    return bits == magnitude ? SEEN_PLUS : 0;
  return magnitude > infinity_bits(t) ? SEEN_NAN : bits == magnitude ? SEEN_INFINITY : SEEN_MINUS_INFINITY;
}

INLINE bool sums_to_nan(unsigned seen) {
  return seen & SEEN_NAN || (seen & SEEN_INFINITY && seen & SEEN_MINUS_INFINITY);
}

// mantissa * 2^shift as three digits, each below 2^32 in size. Precondition: 0 <= shift < 32.
typedef struct {
  int64_t part[3];
} spread;

INLINE spread spread_term(int64_t mantissa, int shift) {
  const int64_t upper = mantissa >> (DIGIT_BITS - shift);
  spread s = {{(int64_t)((uint64_t)mantissa << shift) & DIGIT_MASK, upper & DIGIT_MASK, upper >> DIGIT_BITS}};
  return s;
}

// Precondition: least <= exponent < least + 32 (length - 2).
INLINE void deposit(digits d, int64_t mantissa, int exponent) {
  const unsigned place = (unsigned)(exponent - d.least);
  const spread s = spread_term(mantissa, (int)(place % DIGIT_BITS));
  int64_t *digit = d.digit + place / DIGIT_BITS;
  digit[0] += s.part[0];
  digit[1] += s.part[1];
  digit[2] += s.part[2];
}

// Adds one value and returns its SEEN_ flags.
INLINE unsigned deposit_value(digits d, uint64_t bits, ulpsum_type t) {
  if (bits_are_finite(bits, t)) {
    const term v = decompose(bits, t);
    deposit(d, v.mantissa, v.exponent);
  }
  return classify(bits, t);
}

// Digits outside [low, high) are zero.
typedef struct {
  int low, high;
} extent;

INLINE extent find_extent(digits d) {
  extent e = {0, d.length};
  const int64_t *v = d.digit;
  while (e.high >= 4 && !(v[e.high - 1] | v[e.high - 2] | v[e.high - 3] | v[e.high - 4]))
    e.high -= 4;
  while (e.low + 4 <= e.high && !(v[e.low] | v[e.low + 1] | v[e.low + 2] | v[e.low + 3]))
    e.low += 4;
  return e;
}

// Keeps the value and gives it its one canonical form: every digit has the sign of the whole and is
// below 2^32 in size. Returns an extent whose top digit is not zero, or an empty one for zero.
INLINE extent carry_within(digits d, extent e) {
  int64_t c = 0;
  for (int i = e.low; i < e.high; i++)
    c = (c + d.digit[i]) >> DIGIT_BITS;
  const int64_t sign = c < 0 ? -1 : 1;
  extent used = {e.low, e.low};
  c = 0;
  for (int i = e.low; i < e.high || (c && i < d.length); i++) {
    c += sign * d.digit[i];
    d.digit[i] = sign * (c & DIGIT_MASK);
    used.high = c & DIGIT_MASK ? i + 1 : used.high;
    c >>= DIGIT_BITS;
  }
  return used;
}

INLINE extent carry(digits d) { return carry_within(d, find_extent(d)); }

INLINE uint64_t digit_size(digits d, extent e, int i) {
  return i < e.low ? 0 : (uint64_t)(d.digit[i] < 0 ? -d.digit[i] : d.digit[i]);
}

// Rounds the number divided by `divisor`, once. Precondition: carried, not zero, and divisor > 0.
INLINE uint64_t round_digits(digits d, extent e, uint64_t divisor, ulpsum_type t) {
  // The leading 128 bits, and whether anything follows them.
  const uint64_t first = digit_size(d, e, e.high - 1) << DIGIT_BITS | digit_size(d, e, e.high - 2);
  const uint64_t second = digit_size(d, e, e.high - 3) << DIGIT_BITS | digit_size(d, e, e.high - 4);
  const int zeros = leading_zeros(first);
  const uint64_t third = digit_size(d, e, e.high - 5) << zeros;
  uint128 window = ((uint128)first << 64 | second) << zeros | third >> DIGIT_BITS;
  bool sticky = (third & DIGIT_MASK) != 0;
  for (int i = e.low; i < e.high - 5 && !sticky; i++)
    sticky = d.digit[i] != 0;

  int drop = 64;
  if (divisor > 1) { // the quotient keeps 64 bits or more, and the bits after the window cannot change it
    const uint128 quotient = window / divisor;
    sticky |= quotient * divisor != window;
    window = quotient;
    drop = window >> 64 ? 64 - leading_zeros((uint64_t)(window >> 64)) : 0;
  }
  sticky |= drop && (uint64_t)window << (64 - drop);
  const int exponent = d.least + DIGIT_BITS * (e.high - 4) - zeros + drop;
  return round_bits(d.digit[e.high - 1] < 0, (uint64_t)(window >> drop), exponent, sticky, t);
}

// The result for `count` values, special ones included, over `divisor`. Carries the digits in `e`.
INLINE uint64_t round_total(digits d, extent e, unsigned seen, uint64_t count, uint64_t divisor,
                            ulpsum_type t) {
  if (!divisor || sums_to_nan(seen))
    return nan_bits(t);
  if (seen & SEEN_NONFINITE)
    return infinity_bits(t) | (seen & SEEN_INFINITY ? 0 : sign_bit(t));
  e = carry_within(d, e);
  if (e.high == e.low)
    return count && !(seen & SEEN_PLUS) ? sign_bit(t) : 0;
  return round_digits(d, e, divisor, t);
}
