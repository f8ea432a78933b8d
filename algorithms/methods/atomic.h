// `atomic`: the tiles of `shuffle`, each added to one cell as it ends. So the order changes from run to run.
// |error| <= about (rows + tiles) u * sum of |x|.
#pragma once

#include "algorithms/methods/shuffle.h"

INLINE double atomic_depth(size_t n, const ulpsum_options *plan) {
  const size_t rows = shuffle_rows(n, plan->accumulator), tile = rows * row_lanes(plan->accumulator);
  return tiled_depth(MIN(n, tile), rows, plan->accumulator) + (double)ceil_div(n, tile) - 1;
}
