// An array as the analyses take it: row-major, and with how each value was printed if it came from text.
#pragma once

#include "analysis/printing.h"

enum { MAX_DIMS = ULPSUM_MAX_DIMS };

typedef struct {
  void *data;
  ulpsum_type type;
  size_t n;
  int dims;
  size_t shape[MAX_DIMS];

  bool type_is_guess;  // text that was read as f64 for want of a stated type
  printing *printed;   // for each value, or null
  float *as_f32;       // with a guessed type: the same text parsed straight to f32, or null
  char **column_names; // one for each place of the last axis, or null
} table;

INLINE double table_value(const table *t, size_t i) {
  return t->type == ULPSUM_F64   ? ((const double *)t->data)[i]
         : t->type == ULPSUM_F32 ? ((const float *)t->data)[i]
                                 : load_value(t->data, i, t->type);
}

// Equal, or both NaN.
INLINE bool is_same(double a, double b) { return a == b || (isnan(a) && isnan(b)); }

// For qsort on doubles. NaN goes last.
int by_value(const void *a, const void *b);

// The spacing of that type's values at v.
double ulp_at(double v, ulpsum_type type);
