// `shuffle`: the usual fast GPU sum. Each lane of a tile adds its rows in turn, warp shuffles halve the
// lanes, and tiles are added in pairs of neighbours.
// |error| <= about (rows + log2(n / rows)) u * sum of |x|.
#pragma once

#include "algorithms/tiles.h"

enum { SHUFFLE_MIN_ROWS = 8, SHUFFLE_MAX_TILES = 1 << 15 };

// Rows in a tile: as in any GPU sum, a longer array gives each warp more.
INLINE size_t shuffle_rows(size_t n, ulpsum_type accumulator) {
  const size_t rows = ceil_div(n, row_lanes(accumulator) * SHUFFLE_MAX_TILES);
  return MAX((size_t)1 << ceil_log2(rows), (size_t)SHUFFLE_MIN_ROWS);
}

INLINE double shuffle_depth(size_t n, const ulpsum_options *plan) {
  return tiled_depth(n, shuffle_rows(n, plan->accumulator), plan->accumulator);
}
