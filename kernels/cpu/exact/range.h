// Measures the range of exponents in a block of values, with integer maxima and minima.
#pragma once

#include "kernels/cpu/simd/vectors.h"

enum { BLOCK_LOG2 = 11, BLOCK = 1 << BLOCK_LOG2, BUNDLE = 8 * WIDTH };

// Every value is below 2^top in size and is a multiple of 2^low.
typedef struct {
  int top, low;
  bool all_zero, nonfinite;
} range;

// The largest and smallest magnitudes so far, in each lane.
typedef struct {
  words64 high, low;
} extremes;

// A block is whole bundles, then its last values padded to one more bundle if there are any.
typedef struct {
  const void *x, *tail;
  size_t whole, n;
  route way;
  // If not null, a full block follows this one, and is measured into here on the way: the integer
  // work fills idle units, and memory is read at an even pace.
  extremes *next;
} block;

INLINE const void *values_at(block b, size_t i, ulpsum_type t) {
  return i < b.whole ? offset_by(b.x, i, t) : b.tail;
}

INLINE extremes no_extremes(void) { return (extremes){{0}, ~(words64){0}}; }

INLINE extremes extend(extremes e, words64 high, words64 low, ulpsum_type t) {
  return type_bytes(t) == 2 ? (extremes){LANE_MAX(16, e.high, high), LANE_MIN(16, e.low, low)}
                            : (extremes){LANE_MAX(32, e.high, high), LANE_MIN(32, e.low, low)};
}

// Compares magnitudes as integers, by their leading 32 bits at most. Doubling drops the sign, and
// subtracting 1 sends zero to the top, where the minimum ignores it.
INLINE extremes measure_bundle(extremes e, const void *x, ulpsum_type t) {
  UNROLL
  for (size_t k = 0; k < BUNDLE * type_bytes(t); k += VECTOR_BYTES) {
    words64 v;
    memcpy(&v, (const char *)x + k, sizeof v);
    if (t == ULPSUM_F64)
      e = extend(e, v + v, v + v - 1, t);
    else if (t == ULPSUM_F32)
      e = extend(e, (words64)((words32)v * 2), (words64)((words32)v * 2 - 1), t);
    else
      e = extend(e, (words64)((words16)v * 2), (words64)((words16)v * 2 - 1), t);
  }
  return e;
}

INLINE extremes measure(block b, ulpsum_type t) {
  extremes e = no_extremes();
  for (size_t i = 0; i < b.n; i += BUNDLE)
    e = measure_bundle(e, values_at(b, i, t), t);
  return e;
}

INLINE range range_of(extremes e, ulpsum_type t) {
  UNROLL
  for (int level = 1; level <= __builtin_ctz(WIDTH); level++)
    e = extend(e, (words64)swap_lanes((real)e.high, WIDTH >> level),
               (words64)swap_lanes((real)e.low, WIDTH >> level), t);
  if (t != ULPSUM_F64)
    e = extend(e, e.high << 32, e.low << 32, t);
  if (type_bytes(t) == 2)
    e = extend(e, e.high << 16, e.low << 16, t);
  const int field_shift = 64 - type_bits(t) + type_precision(t);
  const int top = (int)(e.high[0] >> field_shift), low = (int)(e.low[0] >> field_shift);
  return (range){MAX(top, 1) - type_bias(t) + 1, MAX(low, 1) - 1 + type_least(t),
                 e.high[0] >> (64 - type_bits(t)) == 0, top == 2 * type_bias(t) + 1};
}

// What every walk through a block does for the blocks after it, at the bundle x.
INLINE extremes look_ahead(block b, extremes next, const void *x, ulpsum_type t) {
  prefetch_blocks(offset_by(x, BLOCK, t), BUNDLE * type_bytes(t), b.way);
  return b.next ? measure_bundle(next, offset_by(x, BLOCK, t), t) : next;
}
