// `pairwise`: a balanced tree with no loops at its leaves. Within a tile, the second half of the values is
// added to the first until one is left. Tiles are then added in pairs of neighbours.
// |error| <= about log2(n) u * sum of |x|.
#pragma once

#include "algorithms/tiles.h"

enum { PAIRWISE_ROWS = 8 };

INLINE double pairwise_depth(size_t n, const ulpsum_options *plan) {
  (void)plan;
  return ceil_log2(n);
}
