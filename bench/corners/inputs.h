// Arrays that nothing was tuned to.
#pragma once

#include "analysis/datasets.h"

enum { LARGE = 1 << 25, ROOM = LARGE + 64 };

typedef enum { AS_IS, UNALIGNED, MOSTLY_ZEROS, ALL_ZEROS, HEAVY_TAILS, SUBNORMALS, ONE_NAN, ZERO_SUM } twist;

typedef struct {
  const char *name;
  size_t n;
  dataset_kind data;
  twist change;
  bool for_every_call; // and not only for the exact sum
} corner;

// Null past the last.
const corner *corner_at(size_t index);

// Fills x, which has ROOM values, with the corner's n values and at least as many more where they fit.
void make_corner(const corner *c, ulpsum_type t, void *x);
