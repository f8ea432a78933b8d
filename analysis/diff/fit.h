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

// The n, or 0, for which the factor is that of a divisor of n on one side and n - 1 on the other. Both can
// fit, as the root of n / (n - 1) is close to 2n / (2n - 1).
typedef struct {
  double plain; // as in a mean or a variance
  double root;  // under a square root
} miscount;

miscount find_miscount(const fit *f);
bool is_miscount(const fit *f);
