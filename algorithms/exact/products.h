// Exact products of two values, in integers, so that none can overflow or underflow.
#pragma once

#include "algorithms/exact/digits.h"

typedef struct {
  int128 mantissa;
  int exponent;
} product;

INLINE product multiply(term x, term y) {
  const product p = {(int128)x.mantissa * y.mantissa, x.exponent + y.exponent};
  return p;
}

// The SEEN_ flags of a * b.
INLINE unsigned classify_product(uint64_t a, uint64_t b, ulpsum_type t) {
  const uint64_t x = magnitude_bits(a, t), y = magnitude_bits(b, t), larger = MAX(x, y);
  const bool zero_times_infinity = larger == infinity_bits(t) && MIN(x, y) == 0;
  return zero_times_infinity ? SEEN_NAN : classify(((a ^ b) & sign_bit(t)) | larger, t);
}

// Two deposits. Returns the product's SEEN_ flags.
INLINE unsigned deposit_product(digits d, uint64_t a, uint64_t b, ulpsum_type t) {
  const int low_bits = type_precision(ULPSUM_F64);
  if (bits_are_finite(a, t) && bits_are_finite(b, t)) {
    const product p = multiply(decompose(a, t), decompose(b, t));
    deposit(d, (int64_t)p.mantissa & (((int64_t)1 << low_bits) - 1), p.exponent);
    deposit(d, (int64_t)(p.mantissa >> low_bits), p.exponent + low_bits);
  }
  return classify_product(a, b, t);
}
