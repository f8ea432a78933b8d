// The true sum, in MPFR. It shares no arithmetic with the library that it judges.
#pragma once

#include <mpfr.h>

#include "ulpsum.h"

// Holds any sum of products of doubles exactly.
enum { REFERENCE_BITS = 4400 };

typedef struct {
  mpfr_t sum;
  double magnitude; // the sum of |x|, rounded up
} reference;

void reference_init(reference *truth);
void reference_clear(reference *truth);

// Sets `truth` to the unrounded sum. The sign of a zero is IEEE addition's.
void reference_sum(reference *truth, const void *x, size_t n, ulpsum_type type);

// The same for the products, one at a time, so it is far slower.
void reference_dot(reference *truth, const void *x, const void *y, size_t n, ulpsum_type type);

double reference_value(const void *x, size_t i, ulpsum_type type);

// The true sum over `divisor`, rounded once to the type.
double reference_round(const reference *truth, size_t divisor, ulpsum_type type);

// The last place of the sum in that type.
double reference_ulp(const reference *truth, ulpsum_type type);

// |answer - sum|, rounded up; the same in last places of the sum; and the same over |sum|.
double reference_error(const reference *truth, double answer);
double reference_ulps(const reference *truth, double answer, ulpsum_type type);
double reference_relative(const reference *truth, double answer);

double reference_condition(const reference *truth);
