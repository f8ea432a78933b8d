// The exact totals of an array of results, for reductions that meet their values a chunk at a time.
//
// Each total is a *stack* of *levels*: arrays of doubles whose true sum it is. Most are one or two deep.
// Terms that a double cannot hold, or cannot safely add, go to further stacks that are scaled by a power of
// two.
#pragma once

#include "analysis/isa.h"
#include "kernels/api/reduction.h"

// The count's total is what must be added to the number of terms, such as -1 for each that is masked.
enum { SUM_TOTAL, PRODUCT_TOTAL, COUNT_TOTAL, TOTALS };
enum { SCALE_BITS = 1024, MAX_SCALE = 2, SCALES = 2 * MAX_SCALE + 1 };

// After n terms, each level is at most n 2^-53 of the one above, so these reach from 2^1024 to 2^-1074.
enum { MAX_TERM_BITS = 36, MAX_DEPTH = 2098 / (53 - MAX_TERM_BITS) + 2 };

// It stands for values[i] 2^(scale SCALE_BITS).
typedef struct {
  int total, scale;
  const void *values;
  ulpsum_type type; // f64, or f32 for a chunk that serves as it is
} stack_level;

typedef struct {
  const stack_level *levels;
  size_t count, results;
} level_list;

// Where new levels come from, full of -0. The depths of one stack are asked for in order, once each. It
// returns null on a failure.
typedef struct {
  double *(*make)(void *context, int total, int scale);
  void *context;
} level_source;

// Call these in default floating-point modes. The first two return false if memory is lacking.
typedef struct {
  // The reduction is whole or by segments, and has at most 2^MAX_TERM_BITS terms for a result.
  bool (*stack)(const reduction *r, level_source source);
  bool (*merge)(level_list given, level_source source);
} stackers;
PER_INSTRUCTION_SET(stackers)

typedef struct {
  void (*round)(level_list given, uint64_t terms, formula f, void *results);
} stack_rounders;
PER_INSTRUCTION_SET(stack_rounders)
