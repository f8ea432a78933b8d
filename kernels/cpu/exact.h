// Runs the exact kernels over threads, and rounds what they leave.
#pragma once

#include "kernels/cpu/kernels.h"

typedef struct operands operands;

// Adds values [begin, end) of the operands; end - begin <= MAX_KERNEL_VALUES.
typedef void add_range(tally *total, const operands *in, size_t begin, size_t end);

// n values to be summed, which only `add` need know how to read.
struct operands {
  add_range *add;
  const void *x, *y;
  size_t n;
  ulpsum_type type;
  bool products; // the terms have the range of a product of doubles
};

INLINE void add_contiguous(tally *total, const operands *in, size_t begin, size_t end) {
  ulps_kernels()->exact(total, offset_by(in->x, begin, in->type), end - begin, in->type);
}

INLINE operands contiguous_operands(const void *x, size_t n, ulpsum_type type) {
  return (operands){add_contiguous, x, NULL, n, type, false};
}

// Adds all the operands to `total`, whose digits grow by at most 2 MAX_KERNEL_VALUES deposits.
void ulps_add_exactly(tally *total, const operands *in, int thread_limit);

// The bits of their sum over `divisor`, correctly rounded to the plan's result type.
uint64_t ulps_round_exactly(const operands *in, uint64_t divisor, const ulpsum_options *plan);
