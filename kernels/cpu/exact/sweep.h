// Encloses the totals of a stretch of terms that lie side by side, in one sweep.
#pragma once

#include "algorithms/exact/running.h"

enum { MAX_CHAINS = 4, STEP = MAX_CHAINS * WIDTH, MAX_STRETCH = 4096 };

// 0 < n <= MAX_STRETCH terms.
typedef struct {
  const void *x, *weights;
  size_t n;
  ulpsum_type type;
  terms kind;
  double shift;
  route way;
  const char *sources[2]; // what to prefetch after
  real *skipped;          // if not null, for a sum alone: NaN is left out, and counted here
} stretch;

// How far the chains of each total are expected to go. Starts at 0, and is kept from stretch to stretch.
typedef struct {
  double sum, products;
} reach;

// Narrow values and their products are exact as doubles, so plain additions are enough unless the result is
// to be `precise`.
void FOR_ISA(ulps_sweep_stretch)(const stretch *in, bool precise, reach *far, enclosed_totals *found);
