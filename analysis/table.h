// An array as the analyses take it: row-major, and with how each value was printed if it came from text.
#pragma once

#include "analysis/printing.h"

enum { MAX_DIMS = ULPSUM_MAX_DIMS };

typedef struct {
  void *data;
  ulpsum_type type;
  bool is_complex; // each of the n values is two floats; only diff takes these
  size_t n;
  int dims;
  size_t shape[MAX_DIMS];

  bool type_is_guess;  // text that was read as f64 for want of a stated type
  printing *printed;   // for each value, or null
  float *as_f32;       // with a guessed type: the same text parsed straight to f32, or null
  char **column_names; // one for each place of the last axis, or null
  // If a column of labels was read: each label once, in the order met, and the number of each row's.
  char **labels;
  size_t label_count, key_count;
  int32_t *keys;
} table;

// In default floating-point modes, where scaling a double with the same fields is exact.
INLINE double widened(uint64_t bits, ulpsum_type t) {
  if (!bits_are_finite(bits, t))
    return load_value(&bits, 0, t);
  const int shift = type_precision(ULPSUM_F64) - type_precision(t);
  const uint64_t sign = bits >> (type_bits(t) - 1) << 63;
  return bits_double(sign | magnitude_bits(bits, t) << shift) *
         ldexp(1, type_bias(ULPSUM_F64) - type_bias(t));
}

INLINE double table_value(const table *t, size_t i) {
  switch (t->type) {
  case ULPSUM_F64: return ((const double *)t->data)[i];
  case ULPSUM_F32: return ((const float *)t->data)[i];
  case ULPSUM_F16: return widened(load_bits(t->data, i, ULPSUM_F16), ULPSUM_F16);
  default: return widened(load_bits(t->data, i, ULPSUM_BF16), ULPSUM_BF16);
  }
}

// Equal, or both NaN.
INLINE bool is_same(double a, double b) { return a == b || (isnan(a) && isnan(b)); }

// 0 for the same values, and infinite beside a NaN.
INLINE double gap_between(double a, double b) {
  return is_same(a, b) ? 0 : isnan(a - b) ? INFINITY : fabs(a - b);
}

// Axes of length 1 count for neither of these. The row of a vector, or of an empty array, has length 1.
bool same_shape(const table *a, const table *b);
size_t row_length(const table *t);

// The index along each axis, from a row-major one.
void unravel(const table *t, size_t flat, size_t index[MAX_DIMS]);

// For qsort on doubles. NaN goes last.
int by_value(const void *a, const void *b);

// The spacing of that type's values at v.
double ulp_at(double v, ulpsum_type type);
