// A fixed-point number wide enough to hold any sum exactly. See docs/exact.md.
//
// Digit i weighs 2^(least + 32 i) and sits in an int64, so about 2^31 deposits fit between carries.
#pragma once

#include "algorithms/formats.h"

enum {
  DIGIT_BITS = 32,
  COUNT_BITS = 64,                // a sum has fewer than 2^64 terms
  SUM_LEAST = -1074,              // every double is a multiple of 2^SUM_LEAST,
  DOUBLE_BITS = 1024 - SUM_LEAST, // and such a multiple has this many bits
  DEPOSITS_BETWEEN_CARRIES = 1 << 28,
  PRODUCT_LEAST = 2 * SUM_LEAST,
  PRODUCT_DIGITS = 2 * ULPSUM_DIGITS // which also hold the square of a sum
};
static_assert(ULPSUM_DIGITS == (DOUBLE_BITS + COUNT_BITS + DIGIT_BITS - 1) / DIGIT_BITS, "a sum must fit");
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

INLINE digits product_digits(int64_t digit[PRODUCT_DIGITS]) {
  digits d = {digit, PRODUCT_DIGITS, PRODUCT_LEAST};
  return d;
}

// Values of f32 or less are multiples of f32's least, below 2^128, and so need far fewer.
enum { NARROW_LEAST = -149, NARROW_DIGITS = 12 };
static_assert(NARROW_DIGITS * DIGIT_BITS >= 128 - NARROW_LEAST + COUNT_BITS, "a narrow sum must fit");

INLINE digits digits_for(ulpsum_type t, int64_t *digit) {
  digits narrow = {digit, NARROW_DIGITS, NARROW_LEAST};
  return t == ULPSUM_F64 ? sum_digits(digit) : narrow;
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

// mantissa * 2^shift as three digits, each below 2^32 in size.
typedef struct {
  int64_t part[3];
} spread;

INLINE spread spread_term(int64_t mantissa, int shift) {
  REQUIRE(shift >= 0 && shift < DIGIT_BITS);
  const int64_t upper = mantissa >> (DIGIT_BITS - shift);
  spread s = {{(int64_t)((uint64_t)mantissa << shift) & DIGIT_MASK, upper & DIGIT_MASK, upper >> DIGIT_BITS}};
  return s;
}

INLINE void deposit(digits d, int64_t mantissa, int exponent) {
  REQUIRE(exponent >= d.least && exponent < d.least + DIGIT_BITS * (d.length - 2));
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

INLINE bool is_zero(extent e) { return e.high == e.low; }

// These two are for a carried number that is not zero.
INLINE bool is_negative(digits d, extent e) { return d.digit[e.high - 1] < 0; }
INLINE uint64_t digit_size(digits d, extent e, int i) {
  return i < e.low || i >= e.high ? 0 : (uint64_t)(d.digit[i] < 0 ? -d.digit[i] : d.digit[i]);
}
