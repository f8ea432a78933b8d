// Where in an array some of its values lie.
#pragma once

#include "analysis/table.h"

// The indices seen along one axis: all lie from `least` to `most`, a multiple of `step` apart.
typedef struct {
  size_t first, least, most, step;
} index_range;

typedef struct {
  size_t count;
  index_range flat, along[MAX_DIMS];
  bool has_inner; // some value is on no edge of the last two axes
} region;

// Adds the values that lie at first + offsets[k], where the offsets rise.
void add_to_region(region *r, const table *t, size_t first, const size_t *offsets, size_t count);
