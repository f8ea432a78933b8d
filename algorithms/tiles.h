// How most methods see an array. Changing a number here, or in methods/, changes results: none is for tuning.
//
// The array is rows of 512 bytes of accumulators, which is one 16-byte load for each thread of a warp, or
// eight AVX-512 registers. A tile is a run of rows. Each lane (column) of a tile is summed. Then the lanes
// are halved: the second half is added to the first until one is left. Neighbouring tiles are merged in a
// binary tree.
//
// A method's *depth* is the most rounded additions that lie between one value and the result.
#pragma once

#include "algorithms/formats.h"

enum { ROW_BYTES = 512, COMPENSATED_ROWS = 32 };

INLINE size_t row_lanes(ulpsum_type accumulator) { return ROW_BYTES / type_bytes(accumulator); }

// Of tiles whose lanes each take their rows in turn.
INLINE double tiled_depth(size_t n, size_t rows, ulpsum_type accumulator) {
  const size_t chain = MIN(rows, ceil_div(n, row_lanes(accumulator)));
  return (double)chain - 1 + ceil_log2(ceil_div(n, chain));
}
