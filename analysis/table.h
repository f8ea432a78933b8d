// An array as the analyses take it: row-major, and with how each value was printed if it came from text.
#pragma once

#include "algorithms/formats.h"

enum { MAX_DIMS = ULPSUM_MAX_DIMS };

typedef struct {
  int16_t last;   // the last digit printed is worth 10^last
  uint8_t digits; // significant digits printed; 0 for a value that lost none, such as a hex float
  bool integer;   // written as 12, 12. or 12.0
} printing;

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

// Half a unit of the last digit printed: how far the value may lie from the one that was printed.
double half_digit(printing p);
double power_of_ten(int exponent);

// Whether a value of that type would print as v did.
bool could_be(double v, printing p, ulpsum_type type);

// The spacing of that type's values at v.
double ulp_at(double v, ulpsum_type type);

// The finest that a run of values was printed.
typedef struct {
  int digits, last;
  bool has_fractions;
} print_format;

print_format find_print_format(const printing *printed, size_t n, size_t stride);

// What printing in that format, by digits (%g) or by decimals (%f), can have moved v by.
double printing_error(print_format format, double v);
