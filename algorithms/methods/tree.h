// `tree`: NVIDIA's classic reduction. Each thread of a grid adds the values that lie a grid apart, and each
// block halves its threads' sums. Passes repeat on the blocks' sums until one is left.
// |error| <= about (n / threads + log2(threads)) u * sum of |x|, for so many threads in the grid.
#pragma once

#include "algorithms/formats.h"

enum { TREE_BLOCKS = 1024, TREE_THREADS = 256, TREE_MAX_BLOCKS = 1 << 16, TREE_MAX_THREADS = 1024 };

// Blocks in one pass over n values.
INLINE size_t tree_pass_blocks(size_t n, const ulpsum_options *plan) {
  const size_t blocks = ceil_div(n, 2 * (size_t)plan->tree_threads);
  return MIN(MAX(blocks, (size_t)1), (size_t)plan->tree_blocks);
}

INLINE double tree_depth(size_t n, const ulpsum_options *plan) {
  double depth = 0;
  for (size_t blocks; n > 1; n = blocks) {
    blocks = tree_pass_blocks(n, plan);
    const size_t threads = (size_t)plan->tree_threads;
    depth += 2 * (double)ceil_div(n, 2 * threads * blocks) - 1 + ceil_log2(threads);
  }
  return depth;
}
