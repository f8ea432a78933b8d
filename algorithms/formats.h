// The four number formats, as bits. But for narrowed(), no floating-point mode matters.
#pragma once

#include "algorithms/portable.h"
#include "ulpsum.h"

INLINE bool type_is_valid(ulpsum_type t) { return t >= ULPSUM_F16 && t <= ULPSUM_F64; }
INLINE size_t type_bytes(ulpsum_type t) { return t == ULPSUM_F64 ? 8 : t == ULPSUM_F32 ? 4 : 2; }
INLINE int type_bits(ulpsum_type t) { return 8 * (int)type_bytes(t); }

// Significant bits, the implicit one included.
INLINE int type_precision(ulpsum_type t) {
  return t == ULPSUM_F64 ? 53 : t == ULPSUM_F32 ? 24 : t == ULPSUM_F16 ? 11 : 8;
}

// Finite values are below 2^(bias + 1), and are multiples of 2^least.
INLINE int type_bias(ulpsum_type t) { return (1 << (type_bits(t) - type_precision(t) - 1)) - 1; }
INLINE int type_least(ulpsum_type t) { return 2 - type_bias(t) - type_precision(t); }

// Whether every value of `narrow` is a value of `wide`.
INLINE bool type_holds(ulpsum_type wide, ulpsum_type narrow) {
  return wide == narrow || type_bytes(wide) > type_bytes(narrow);
}

// The narrowest type that holds both.
INLINE ulpsum_type common_type(ulpsum_type a, ulpsum_type b) {
  return a == b ? a : a == ULPSUM_F64 || b == ULPSUM_F64 ? ULPSUM_F64 : ULPSUM_F32;
}

// What sums of this type are added in and returned as, unless the caller asks otherwise.
INLINE ulpsum_type default_accumulator(ulpsum_type t) { return t == ULPSUM_F64 ? ULPSUM_F64 : ULPSUM_F32; }

INLINE uint64_t sign_bit(ulpsum_type t) { return (uint64_t)1 << (type_bits(t) - 1); }
INLINE uint64_t implicit_bit(ulpsum_type t) { return (uint64_t)1 << (type_precision(t) - 1); }
INLINE uint64_t infinity_bits(ulpsum_type t) { return sign_bit(t) - implicit_bit(t); }
INLINE uint64_t nan_bits(ulpsum_type t) { return infinity_bits(t) | implicit_bit(t) >> 1; }
INLINE uint64_t magnitude_bits(uint64_t bits, ulpsum_type t) { return bits & (sign_bit(t) - 1); }
INLINE bool bits_are_finite(uint64_t bits, ulpsum_type t) {
  return magnitude_bits(bits, t) < infinity_bits(t);
}

INLINE bool bits_are_nan(uint64_t bits, ulpsum_type t) { return magnitude_bits(bits, t) > infinity_bits(t); }

INLINE uint64_t double_bits(double v) {
  uint64_t bits;
  memcpy(&bits, &v, sizeof bits);
  return bits;
}

INLINE double bits_double(uint64_t bits) {
  double v;
  memcpy(&v, &bits, sizeof v);
  return v;
}

INLINE const void *offset_by(const void *x, size_t i, ulpsum_type t) {
  return (const char *)x + i * type_bytes(t);
}

// The host reads and writes at any address; the device needs natural alignment.
#ifdef __CUDA_ARCH__
#define ELEMENT
#else
#define ELEMENT __attribute__((may_alias, aligned(1)))
#endif
typedef uint16_t ELEMENT element16;
typedef uint32_t ELEMENT element32;
typedef uint64_t ELEMENT element64;

INLINE uint64_t load_bits(const void *x, size_t i, ulpsum_type t) {
  return t == ULPSUM_F64   ? ((const element64 *)x)[i]
         : t == ULPSUM_F32 ? ((const element32 *)x)[i]
                           : ((const element16 *)x)[i];
}

INLINE void store_bits(void *x, size_t i, ulpsum_type t, uint64_t bits) {
  if (t == ULPSUM_F64)
    ((element64 *)x)[i] = bits;
  else if (t == ULPSUM_F32)
    ((element32 *)x)[i] = (uint32_t)bits;
  else
    ((element16 *)x)[i] = (uint16_t)bits;
}

// The number mantissa * 2^exponent.
typedef struct {
  int64_t mantissa;
  int exponent;
} term;

// An infinity or a NaN gives a term just past the finite ones.
INLINE term decompose(uint64_t bits, ulpsum_type t) {
  int field = (int)(magnitude_bits(bits, t) >> (type_precision(t) - 1));
  int64_t m = (int64_t)((bits & (implicit_bit(t) - 1)) | (field ? implicit_bit(t) : 0));
  int64_t sign = -(int64_t)(bits >> (type_bits(t) - 1));
  term v = {(m ^ sign) - sign, MAX(field, 1) - 1 + type_least(t)};
  return v;
}

// The one rounding routine: (m + f) * 2^exponent to nearest, ties to even, where 0 < f < 1 if
// `sticky` and f = 0 otherwise.
INLINE uint64_t round_bits(bool negative, uint64_t m, int exponent, bool sticky, ulpsum_type t) {
  REQUIRE(m > 0 && (!sticky || m >> (type_precision(t) + 1)));
  const uint64_t sign = negative ? sign_bit(t) : 0, half = (uint64_t)1 << 63;
  const int zeros = leading_zeros(m), top = exponent + 64 - zeros; // 2^(top-1) <= value < 2^top
  if (top > type_bias(t) + 1)
    return sign | infinity_bits(t);
  const int unit = MAX(top - type_precision(t), type_least(t)), kept = top - unit;
  if (kept < 0)
    return sign;
  m <<= zeros;
  uint64_t q = kept ? m >> (64 - kept) : 0, rest = m << kept;
  q += rest > half || (rest == half && (sticky || (q & 1)));
  // The implicit bit, and a carry out of q, each add one to the exponent field.
  return sign | (((uint64_t)(unit - type_least(t)) << (type_precision(t) - 1)) + q);
}

// Rounds to nearest. Every NaN becomes the same quiet NaN.
INLINE uint64_t convert_bits(uint64_t bits, ulpsum_type from, ulpsum_type to) {
  const uint64_t magnitude = magnitude_bits(bits, from);
  const bool negative = bits != magnitude;
  if (magnitude > infinity_bits(from))
    return nan_bits(to);
  if (from == to)
    return bits;
  if (magnitude == 0 || magnitude == infinity_bits(from))
    return (negative ? sign_bit(to) : 0) | (magnitude ? infinity_bits(to) : 0);
  const term v = decompose(magnitude, from);
  return round_bits(negative, (uint64_t)v.mantissa, v.exponent, false, to);
}

INLINE double round_to(double v, ulpsum_type t) {
  return bits_double(convert_bits(convert_bits(double_bits(v), ULPSUM_F64, t), t, ULPSUM_F64));
}

// The same, faster, in default floating-point modes.
INLINE double narrowed(double v, ulpsum_type t) {
  return t == ULPSUM_F64 ? v : t == ULPSUM_F32 ? (float)v : round_to(v, t);
}

INLINE double load_value(const void *x, size_t i, ulpsum_type t) {
  return bits_double(convert_bits(load_bits(x, i, t), t, ULPSUM_F64));
}

INLINE void store_value(void *x, size_t i, ulpsum_type t, double v) {
  store_bits(x, i, t, convert_bits(double_bits(v), ULPSUM_F64, t));
}

// Runs `call`, in which TYPE is a compile-time constant equal to t.
#define WITH_TYPE_CASE_(constant, ...)                                                                       \
  case constant: {                                                                                           \
    const ulpsum_type TYPE = constant;                                                                       \
    __VA_ARGS__;                                                                                             \
    break;                                                                                                   \
  }
#define WITH_TYPE(t, ...)                                                                                    \
  switch (t) {                                                                                               \
    WITH_TYPE_CASE_(ULPSUM_F16, __VA_ARGS__)                                                                 \
    WITH_TYPE_CASE_(ULPSUM_BF16, __VA_ARGS__)                                                                \
    WITH_TYPE_CASE_(ULPSUM_F32, __VA_ARGS__)                                                                 \
  default: WITH_TYPE_CASE_(ULPSUM_F64, __VA_ARGS__)                                                          \
  }
