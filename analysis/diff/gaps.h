// The second and third readings of the two arrays, which measure every gap against its scale.
#pragma once

#include "analysis/diff/diff.h"
#include "analysis/diff/scales.h"
#include "analysis/diff/sides.h"

// Two arrays, or a column of each, under examination.
typedef struct {
  pairing pair;
  const table *whole;    // the array that they are part of,
  size_t origin, stride; // in which their value i has the index origin + i * stride
  survey found;
  side_signs signs;
  grade arithmetic;

  // From measure_gaps().
  pick worst; // by its gap over its scale
  double largest_gap;
} examination;

// Adds to the counts and the worst places of `c`, and completes the sample.
void measure_gaps(examination *e, comparison *c);

// Adds the values whose gap over its scale exceeds the limit.
void locate_gaps(examination *e, double limit, region *beyond);
