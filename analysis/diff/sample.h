// Values from all over the two arrays, on which the statistics are taken. A small array is taken whole.
#pragma once

#include "analysis/diff/blocks.h"

enum { SAMPLE_SIZE = 4096 };

typedef struct {
  size_t index;
  double a, b, size;
  double scale, relative; // once the gaps have been measured
} pick;

// In the order of their indices. Pairs that are both 0, or both the same NaN or infinity, are left out.
typedef struct {
  pick *picks; // room for SAMPLE_SIZE
  size_t count;
  size_t stride, strata; // one pick comes from each stratum of `stride` values; so many have been passed
} sample;

void add_to_sample(sample *s, const block *values);

// The value that a fraction of them stay at or under. Reorders them. Precondition: n > 0, and no NaN.
double quantile(double *values, size_t n, double fraction);

// How many different values A has among the picks that differ, counted up to `enough` <= 64.
size_t distinct_values(const sample *s, size_t enough);
