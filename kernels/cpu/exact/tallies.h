// Adds up the terms of one result in digits, over threads, and rounds the result.
// Call these in default floating-point modes.
#pragma once

#include "kernels/cpu/kernels.h"

// A total that the reduction does not need has no digits.
typedef struct {
  tally sum, products;
  size_t skipped;
} tallies;

// The digits grow by at most 2 MAX_KERNEL_VALUES deposits.
void ulps_add_exactly(tallies *totals, const reduction *r, position origin);

// Writes the result whose values start at `origin`, correctly rounded.
void ulps_reduce_one(const reduction *r, position origin, void *result);

// The same, but it first tries the kernels for few values.
void ulps_reduce_alone(const reduction *r, position origin, void *result);
