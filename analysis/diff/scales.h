// The scale of a value: how large the terms were that it was computed from, as far as the results show.
//
// Rounding errors follow the terms and not the result, which cancellation can make as small as it likes.
// So the scale is the value's own size or a quarter of its largest neighbour's, with columns of unlike size
// weighted to match. Where small values differ by as much as large ones, all share the whole array's scale.
#pragma once

#include "analysis/diff/loops.h"
#include "analysis/diff/sample.h"

// What the first reading of the two arrays finds.
typedef struct {
  size_t differing, zero_signs;
  double largest;
  sample drawn;
  double *weight, *inverse; // for each place in the span
  double weighted_floor, floor;
} survey;

// Call free_survey() afterwards, whatever the status.
ulpsum_status take_survey(const pairing *p, survey *out);
void free_survey(survey *s);

// No scale is under `least`.
ruler ruler_for(const survey *s, const block *values, double least);
