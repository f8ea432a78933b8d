// How an array's values are stored.
#pragma once

#include "analysis/table.h"

typedef struct {
  // NumPy's letters: 'f' for floats, 'i' and 'u' for integers, 'V' for two raw bytes; and 'B' for bf16.
  char kind;
  char other_type[48]; // with no kind: the name of a type that cannot be read
  size_t bytes;        // of a value
  size_t n;            // SIZE_MAX for raw data, which goes on to the end
  bool is_complex;     // the values are then parts, and n is twice the product of the shape
  bool swapped, fortran;
  int dims;
  size_t shape[MAX_DIMS];
} array_header;

INLINE bool is_float(const array_header *h) { return h->kind == 'f' || h->kind == 'B'; }

// Starts from n = 1. False if the array would have too many dimensions or an impossible size.
INLINE bool add_dimension(array_header *h, size_t length) {
  if (h->dims == MAX_DIMS || __builtin_mul_overflow(h->n, length, &h->n) || (h->n | length) >> 56)
    return false;
  h->shape[h->dims++] = length;
  return true;
}
