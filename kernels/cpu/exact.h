// Runs the exact kernels over threads, and rounds what they leave.
#pragma once

#include "kernels/cpu/kernels.h"

typedef struct operands operands;

// Adds values [begin, end) of the operands; end - begin <= MAX_KERNEL_VALUES.
typedef void add_range(tally *total, const operands *in, size_t begin, size_t end);

// n values or products to be summed, which only `add` need know how to read.
struct operands {
  add_range *add;
  size_t n;
  ulpsum_type type;
  const void *x, *y; // y is not null for products
  const walk *steps; // through x, for a strided sum
  ptrdiff_t x_stride, y_stride;
};

// In operands.c.
void ulps_gather(void *to, const char *from, ptrdiff_t stride, size_t n, ulpsum_type type);
operands ulps_contiguous(const void *x, size_t n, ulpsum_type type);
operands ulps_strided(const void *first, const walk *steps, ulpsum_type type);
operands ulps_products(const void *x, ptrdiff_t x_stride, const void *y, ptrdiff_t y_stride, size_t n,
                       ulpsum_type type);

// The n values side by side: in place if they are, or else copied to `buffer`.
INLINE const void *together(void *buffer, const void *x, ptrdiff_t stride, size_t n, ulpsum_type type) {
  if (stride == (ptrdiff_t)type_bytes(type))
    return x;
  ulps_gather(buffer, x, stride, n, type);
  return buffer;
}

// Adds all the operands to `total`, whose digits grow by at most 2 MAX_KERNEL_VALUES deposits.
void ulps_add_exactly(tally *total, const operands *in, int thread_limit);

// The bits of their sum over `divisor`, correctly rounded to the plan's result type.
uint64_t ulps_round_exactly(const operands *in, uint64_t divisor, const ulpsum_options *plan);
