// The numbers that define each order of additions. Changing one changes results: none is for tuning.
//
// Most methods see the array as rows of 512 bytes of accumulators, which is one 16-byte load for each
// thread of a warp, or eight AVX-512 registers. A tile is a run of rows. Each lane (column) of a tile
// is summed, the lanes are folded in halves, and neighbouring tiles are merged in a binary tree.
#pragma once

#include "algorithms/formats.h"

enum {
  ROW_BYTES = 512,
  PAIRWISE_ROWS = 8,
  COMPENSATED_ROWS = 32,
  SHUFFLE_MIN_ROWS = 8,
  SHUFFLE_MAX_TILES = 1 << 15,
  TREE_BLOCKS = 1024,
  TREE_THREADS = 256,
  TREE_MAX_BLOCKS = 1 << 16,
  TREE_MAX_THREADS = 1024,
};

INLINE size_t row_lanes(ulpsum_type accumulator) { return ROW_BYTES / type_bytes(accumulator); }

// Rows in a tile of `shuffle` and `atomic`: as in any GPU sum, a longer array gives each warp more.
INLINE size_t shuffle_rows(size_t n, ulpsum_type accumulator) {
  const size_t rows = ceil_div(n, row_lanes(accumulator) * SHUFFLE_MAX_TILES);
  return MAX((size_t)1 << ceil_log2(rows), (size_t)SHUFFLE_MIN_ROWS);
}

// Blocks in one pass of `tree` over n values. Passes repeat on the blocks' sums until one is left.
INLINE size_t tree_pass_blocks(size_t n, const ulpsum_options *plan) {
  const size_t blocks = ceil_div(n, 2 * (size_t)plan->tree_threads);
  return MIN(MAX(blocks, (size_t)1), (size_t)plan->tree_blocks);
}
