// The loops that every value goes through, built for each instruction set. All give the same bits.
#pragma once

#include "analysis/diff/blocks.h"
#include "analysis/diff/ulps.h"
#include "analysis/isa.h"

// What a block's gaps are measured against. scales.h says where these come from.
typedef struct {
  const double *weight; // of each value's column; 1 for the largest column
  double weighted_floor, floor;
  double nearby;       // the largest size in the block, with the weights taken out
  const double *slack; // how much of each gap printing excuses, or null
} ruler;

typedef struct {
  ALIGNED double scale[BLOCK_ROOM];
  ALIGNED double relative[BLOCK_ROOM]; // the gap over the scale; infinite beside a NaN or an infinity
  double largest_relative, largest_gap;
} measures;

typedef struct {
  void (*widen)(const void *x, size_t n, ulpsum_type type, double *to);
  // Sets the block's sizes and counts from its a and b, and meanwhile prefetches what the sides give next.
  void (*size_up)(block *values, const cursor sides[2]);
  // Raises each column's peak to its size here, taken relative to the block's geometric mean, and
  // counts the places at which either side is not 0.
  void (*raise_peaks)(const block *values, double *peak, double *filled);
  double (*largest_unweighted)(const block *values, const double *inverse);
  void (*measure)(const block *values, const ruler *by, measures *out);
  // Adds to the counts, writes each gap in ulps and returns the largest. Quicker if both sides are of the
  // type.
  int64_t (*count_ulps)(const block *values, ulpsum_type type, bool is_one_type, ulp_counts *counts,
                        int64_t *ulps);
} diff_loops;

PER_INSTRUCTION_SET(diff_loops)
