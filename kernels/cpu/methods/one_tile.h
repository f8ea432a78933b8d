// Sums one tile in SIMD registers. Every lane of the result holds the tile's sum.
#pragma once

#include "algorithms/methods/pairwise.h"
#include "algorithms/partial.h"
#include "kernels/cpu/simd/vectors.h"

enum { ROW_VECTORS = ROW_BYTES / VECTOR_BYTES, LANES = ROW_VECTORS * WIDTH };

// Constants once inlined, so no call goes through a pointer.
typedef partial step_function(partial, real);
typedef partial merge_function(partial, partial);

INLINE partial empty_partial(void) { return make_partial(broadcast(-0.0f), broadcast(0)); }

// These add the second half of the lanes to the first until one is left.
INLINE partial halve_vector(partial p, merge_function *merge) {
  UNROLL
  for (int level = 1; level <= __builtin_ctz(WIDTH); level++)
    p = merge(p, make_partial(swap_lanes(p.sum, WIDTH >> level), swap_lanes(p.excess, WIDTH >> level)));
  return p;
}

// `count` is a power of two, up to ROW_VECTORS.
INLINE partial halve_lanes(partial *lane, size_t count, merge_function *merge) {
  UNROLL
  for (int level = 1; level <= __builtin_ctz(ROW_VECTORS); level++) {
    if ((size_t)ROW_VECTORS >> level >= count)
      continue;
    UNROLL
    for (int v = 0; v < ROW_VECTORS >> level; v++)
      lane[v] = merge(lane[v], lane[v + (ROW_VECTORS >> level)]);
  }
  return halve_vector(lane[0], merge);
}

// The vector of values from i on, where only n exist. The rest are -0.
INLINE real load_padded(const void *x, size_t i, size_t n, ulpsum_type t) {
  if (i + WIDTH <= n)
    return load(x, i, t);
  return i < n ? load_partly(offset_by(x, i, t), n - i, t) : broadcast(-0.0f);
}

// Adds 0 < n <= LANES values in halves, each after one step. Halves that would be all padding change
// nothing, and are skipped.
INLINE partial halve_few(const void *x, size_t n, ulpsum_type t, step_function *step, merge_function *merge) {
  partial lane[ROW_VECTORS / 2];
  const size_t half = ((size_t)1 << ceil_log2(MAX(n, (size_t)2 * WIDTH))) / WIDTH / 2;
  size_t v = 0;
  do
    lane[v] = merge(step(empty_partial(), load_padded(x, v * WIDTH, n, t)),
                    step(empty_partial(), load_padded(x, (v + half) * WIDTH, n, t)));
  while (++v < half);
  return halve_lanes(lane, half, merge);
}

// Each lane takes its rows in turn. Short registers cannot hold a whole row of partials, but spilling
// some is cheaper than walking the tile more than once.
INLINE partial chained_tile(const void *x, size_t n, ulpsum_type t, route way, step_function *step,
                            merge_function *merge) {
  if (n <= LANES)
    return halve_few(x, n, t, step, merge);
  const size_t rows = n / LANES;
  partial lane[ROW_VECTORS];
  UNROLL
  for (int v = 0; v < ROW_VECTORS; v++)
    lane[v] = empty_partial();
  for (size_t row = 0; row < rows; row++) {
    if (way == FAR_IN_STREAMS)
      prefetch(offset_by(x, row * LANES, t), LANES * type_bytes(t));
    UNROLL
    for (int v = 0; v < ROW_VECTORS; v++)
      lane[v] = step(lane[v], load(x, row * LANES + (size_t)v * WIDTH, t));
  }
  if (n % LANES) {
    UNROLL
    for (int v = 0; v < ROW_VECTORS; v++)
      lane[v] = step(lane[v], load_padded(x, rows * LANES + (size_t)v * WIDTH, n, t));
  }
  return halve_lanes(lane, ROW_VECTORS, merge);
}

// Adds the v-th vectors of PAIRWISE_ROWS rows in halves. The first half of the rows are whole.
INLINE partial halve_rows(const void *x, size_t v, size_t row_length, size_t n, ulpsum_type t) {
  real row[PAIRWISE_ROWS];
  UNROLL
  for (size_t r = 0; r < PAIRWISE_ROWS; r++) {
    const size_t i = r * row_length + v * WIDTH;
    row[r] = r < PAIRWISE_ROWS / 2 ? load(x, i, t) : load_padded(x, i, n, t);
  }
  UNROLL
  for (int level = 1; level <= __builtin_ctz(PAIRWISE_ROWS); level++) {
    UNROLL
    for (int r = 0; r < PAIRWISE_ROWS >> level; r++)
      row[r] += row[r + (PAIRWISE_ROWS >> level)];
  }
  return make_partial(row[0], broadcast(0));
}

// The rows too are added in halves. A tile's padded halves change nothing, so a part of one has shorter
// rows.
INLINE partial halved_tile(const void *x, size_t n, ulpsum_type t, route way) {
  enum { TILE = PAIRWISE_ROWS * LANES };
  if (n <= (size_t)PAIRWISE_ROWS / 2 * WIDTH)
    return halve_few(x, n, t, plain_step, plain_merge);
  partial lane[ROW_VECTORS];
  if (n < TILE) {
    const size_t vectors = ((size_t)1 << ceil_log2(n)) / PAIRWISE_ROWS / WIDTH;
    size_t v = 0;
    do
      lane[v] = halve_rows(x, v, vectors * WIDTH, n, t);
    while (++v < vectors);
    return halve_lanes(lane, vectors, plain_merge);
  }
  const size_t share = (size_t)PAIRWISE_ROWS * WIDTH * type_bytes(t);
  UNROLL
  for (size_t v = 0; v < ROW_VECTORS; v++) {
    if (way != NEAR)
      prefetch((const char *)x + v * share, share);
    lane[v] = halve_rows(x, v, LANES, TILE, t);
  }
  return halve_lanes(lane, ROW_VECTORS, plain_merge);
}

// Runs `call` with TYPE set to t, for the types that this accumulator holds.
#define WITH_INPUT(t, ...) WITH_TYPE(t, if (type_holds(ACCUMULATOR, TYPE)) __VA_ARGS__)
