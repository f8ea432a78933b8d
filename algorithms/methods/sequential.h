// `sequential`: one loop from left to right, as everybody writes it.
// |error| <= (n - 1) u * sum of |x|.
#pragma once

#include "algorithms/formats.h"

INLINE double sequential_depth(size_t n, const ulpsum_options *plan) {
  (void)plan;
  return (double)n - 1;
}
