// Compares two arrays that should be equal. docs/explain.md defines the verdicts.
#pragma once

#include "analysis/table.h"

// From the mildest to the worst.
typedef enum { IDENTICAL, PRINTING, PRECISION, ROUNDING, TRUNCATION, UNEXPLAINED } diff_verdict;
const char *diff_verdict_name(diff_verdict verdict);

typedef struct {
  size_t index; // row-major
  double a, b, ulps;
  double excess; // the gap over the most that rounding is allowed there
} difference;

enum { ULP_RANGES = 6, WORST_PLACES = 5 };
extern const double ulp_range_ends[ULP_RANGES];

// What decided one column.
typedef struct {
  diff_verdict verdict;
  size_t column;
  int side;            // for printing and precision: 0 if A is the coarser, 1 if B
  int digits;          // for printing
  ulpsum_type carried; // the narrowest type whose precision either side carries
} column_finding;

typedef struct {
  size_t n, columns, differing, b_larger, a_larger;
  size_t beyond_rounding, zero_signs; // counts of values
  size_t histogram[ULP_RANGES];
  ulpsum_type ulp_type;
  difference largest; // in ulps
  difference worst[WORST_PLACES];
  size_t worst_count;
  column_finding decided; // by the first of the worst columns
} comparison;

// Axes of length 1 do not count.
bool same_shape(const table *a, const table *b);

// Precondition: same_shape(a, b).
comparison compare(const table *a, const table *b);
