// Looks for a factor or an offset that takes all of A to B.
#pragma once

#include "analysis/diff/sample.h"

typedef enum { NO_FIT, LOOSE_FIT, CLOSE_FIT } fit_quality;

typedef struct {
  fit_quality quality; // a loose fit explains over half of the gaps' squares, and a close one nearly all
  bool is_offset;
  double amount;  // B is A times 1 + amount, or A plus amount
  double error;   // the amount's standard error
  double effect;  // the amount, relative to the values
  double scatter; // the root mean square of what is left of the gaps, over their scales
} fit;

// With few rows, the error of a running sum can drift for long enough to pass for a fit.
fit find_fit(const sample *drawn, bool has_few_rows);

// Whether a value's gap is about what the fit predicts.
bool follows(const fit *f, double a, double b, double scale);

// A divisor of n on one side and n - 1 on the other, in a mean or a variance, or under a root.
typedef struct {
  double n; // 0 if the factor is not of that kind
  bool is_root;
} miscount;

miscount find_miscount(const fit *f);
