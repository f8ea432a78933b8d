// The loops that people and their libraries write, with nothing added, for f32 and for f64.
#pragma once

#include <stdbool.h>

#include "ulpsum.h"

enum { MAX_WAYS = 64 };

typedef enum { IN_TURN, BY_HALVES, BY_NEIGHBOURS, LANE_ENDINGS } lane_ending;
typedef enum { LONGER_FIRST, ROUNDED_UP, ROUNDED_DOWN, CHUNK_SPLITS } chunk_split;

typedef struct {
  double (*kahan)(const void *x, size_t n);
  double (*neumaier)(const void *x, size_t n);
  // NumPy's pairwise sum, over runs of `buffer` values whose sums are added in turn.
  double (*numpy)(const void *x, size_t n, size_t buffer);
  // Value i goes to lane i % lanes. sums[ending][0] adds the last n % lanes values after the lanes
  // are combined, and sums[ending][1] adds them to their lanes first.
  void (*lanes)(const void *x, size_t n, int lanes, double sums[LANE_ENDINGS][2]);
  // A loop over each chunk, then one over the chunks' sums.
  double (*chunks)(const void *x, size_t n, int chunks, chunk_split split);
} typed_loops;

extern const typed_loops loops32, loops64;

static inline const typed_loops *loops_for(ulpsum_type type) {
  return type == ULPSUM_F64 ? &loops64 : &loops32;
}
