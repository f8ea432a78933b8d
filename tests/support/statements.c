// The numbers here repeat algorithms/tiles.h on purpose: changing one there changes users' bits.
#include "tests/support/statements.h"

#include <math.h>
#include <stdlib.h>

#include "bench/reference.h"

// A double holds the sum of two floats well enough that rounding it again is a float addition.
static bool single;
static double add(double a, double b) { return single ? (float)(a + b) : a + b; }
static double sub(double a, double b) { return add(a, -b); }

typedef struct {
  double s, c; // the value is s - c
} pair;

static double error_of(double a, double b, double s) { // s - (a + b)
  return fabs(a) >= fabs(b) ? sub(sub(s, a), b) : sub(sub(s, b), a);
}

static pair plain(pair p, double x) { return (pair){add(p.s, x), 0}; }

static pair kahan(pair p, double x) {
  const double y = sub(x, p.c), t = add(p.s, y);
  return (pair){t, sub(sub(t, p.s), y)};
}

static pair sum2(pair p, double x) {
  const double t = add(p.s, x);
  return (pair){t, add(p.c, error_of(p.s, x, t))};
}

static pair merge(pair a, pair b, bool compensated) {
  const double t = add(a.s, b.s);
  return (pair){t, compensated ? add(add(a.c, b.c), error_of(a.s, b.s, t)) : 0};
}

// Value i goes to lane i % lanes, then the second half of the lanes is folded onto the first.
static pair tile(const double *x, size_t n, size_t lanes, pair (*step)(pair, double)) {
  pair lane[1024] = {{0}};
  for (size_t l = 0; l < lanes; l++) {
    lane[l] = (pair){-0.0, 0};
    for (size_t row = 0; row * lanes < n; row++)
      lane[l] = step(lane[l], row * lanes + l < n ? x[row * lanes + l] : -0.0);
  }
  for (size_t half = lanes / 2; half; half /= 2)
    for (size_t l = 0; l < half; l++)
      lane[l] = merge(lane[l], lane[l + half], step != plain);
  return step == plain || (isfinite(lane[0].s) && isfinite(lane[0].c)) ? lane[0] : tile(x, n, lanes, plain);
}

// The left branch takes the largest power of two of tiles that leaves something for the right.
static pair tiles(const double *x, size_t n, size_t rows, size_t lanes, pair (*step)(pair, double)) {
  size_t left = rows * lanes;
  if (n <= left)
    return tile(x, n, lanes, step);
  while (2 * left < n)
    left *= 2;
  return merge(tiles(x, left, rows, lanes, step), tiles(x + left, n - left, rows, lanes, step),
               step != plain);
}

static double value(pair p) { return p.c != 0 && isfinite(p.c) ? sub(p.s, p.c) : p.s; }

static double classic_tree(double *x, size_t n, size_t most_blocks, size_t threads) {
  size_t blocks = (n + 2 * threads - 1) / (2 * threads);
  blocks = blocks < most_blocks ? blocks : most_blocks;
  for (size_t b = 0; b < blocks; b++) {
    double shared[1024] = {0};
    for (size_t t = 0; t < threads; t++) {
      shared[t] = -0.0;
      for (size_t i = b * 2 * threads + t; i < n; i += 2 * threads * blocks)
        shared[t] = add(add(shared[t], x[i]), i + threads < n ? x[i + threads] : -0.0);
    }
    x[b] = tile(shared, threads, threads, plain).s; // no later block reads x[b]
  }
  return blocks == 1 ? x[0] : classic_tree(x, blocks, most_blocks, threads);
}

static double tiles_in_turn(const double *x, size_t n, size_t length, size_t lanes) {
  double sum = -0.0;
  for (size_t i = 0; i < n; i += length)
    sum = add(sum, tile(x + i, n - i < length ? n - i : length, lanes, plain).s);
  return sum;
}

bool stated_sum(const void *x, size_t n, ulpsum_type type, ulpsum_options options, double *sum) {
  single = type != ULPSUM_F64 && options.accumulator != ULPSUM_F64;
  const size_t lanes = single ? 128 : 64;
  size_t rows = 8;
  while (rows * lanes * 32768 < n)
    rows *= 2;
  double *v = calloc(n + 1, sizeof *v);
  for (size_t i = 0; i < n; i++)
    v[i] = reference_value(x, i, type);
  bool stated = true;
  switch (n ? options.method : ULPSUM_SEQUENTIAL) {
  case ULPSUM_SEQUENTIAL:
    *sum = n ? -0.0 : 0;
    for (size_t i = 0; i < n; i++)
      *sum = add(*sum, v[i]);
    break;
  case ULPSUM_PAIRWISE: *sum = value(tiles(v, n, 1, 8 * lanes, plain)); break;
  case ULPSUM_KAHAN: *sum = value(tiles(v, n, 32, lanes, kahan)); break;
  case ULPSUM_SUM2: *sum = value(tiles(v, n, 32, lanes, sum2)); break;
  case ULPSUM_SHUFFLE: *sum = value(tiles(v, n, rows, lanes, plain)); break;
  case ULPSUM_ATOMIC: *sum = tiles_in_turn(v, n, rows * lanes, lanes); break;
  case ULPSUM_TREE:
    *sum = classic_tree(v, n, options.tree_blocks ? (size_t)options.tree_blocks : 1024,
                        options.tree_threads ? (size_t)options.tree_threads : 256);
    break;
  default: stated = false;
  }
  free(v);
  return stated;
}
