// What is true of a sum, or of a mean, whatever the order, and the proof that a result is impossible.
// docs/explain.md has the argument.
#pragma once

#include "analysis/table.h"

typedef struct {
  size_t n;
  ulpsum_type type;
  ulpsum_accumulator total;
  uint64_t divisor;          // 1 for a sum
  double truth;              // the total over the divisor, rounded to f64
  double positive, negative; // the sums of the sizes of the finite values of each sign
  double quantum;            // the largest power of two that divides them all
  bool has_nan, has_infinity, has_minus_infinity;
  // Text has lost digits. The sum of the values before they were printed is within `lost` of this one,
  // and probably within `likely_lost`.
  double lost, likely_lost;
} sum_facts;

sum_facts find_facts(const table *values);
sum_facts divided_by(const sum_facts *f, uint64_t divisor);

double rounded_truth(const sum_facts *f, ulpsum_type type);
double condition_number(const sum_facts *f);

// value - truth; and the same in last places of the truth in that type.
double error_of(const sum_facts *f, double value);
double ulps_of(const sum_facts *f, double value, ulpsum_type type);

bool every_order_is_exact(const sum_facts *f, ulpsum_type arithmetic);

// How far any order of additions in that type or a wider one can be from the truth, unless it overflows.
double any_order_bound(const sum_facts *f, ulpsum_type arithmetic);

// Whether any such order, and perhaps a final narrowing, could give a value in [low, high].
// Both are NaN to ask about NaN.
bool is_possible(const sum_facts *f, ulpsum_type arithmetic, double low, double high);

// The least value of the type that is `low` or more.
double ceil_to(double low, ulpsum_type type);
