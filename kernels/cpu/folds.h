// Adds a block of values exactly in SIMD registers. docs/exact.md has the proof.
//
// An accumulator that starts at 1.5 * 2^(unit + 52) has 2^unit as its last place. Adding a value to it
// keeps the bits from 2^unit up, exactly, and two subtractions recover the rest for the next such
// accumulator, or "fold". The block's range of exponents says how many folds hold all its bits.
#pragma once

#include "kernels/cpu/simd.h"

#include "kernels/cpu/kernels.h"

enum { BLOCK_LOG2 = 11, BLOCK = 1 << BLOCK_LOG2 };

// With more folds than this, the table of bins.h is faster.
enum { MAX_FOLDS = VECTOR_BYTES == 64 ? 8 : VECTOR_BYTES == 32 ? 5 : 2 };

// Independent accumulators in each fold: as many as the registers hold.
enum { MAX_CHAINS = 8, GROUP = MAX_CHAINS * WIDTH };
INLINE int fold_chains(int folds) { return folds == 1 ? 8 : folds == 2 ? 4 : 2; }

// Each lane adds 2^k values below 2^(unit + bits), and must move by no more than 2^(unit + 51).
INLINE int fold_bits(int folds) { return 51 - BLOCK_LOG2 + __builtin_ctz(WIDTH * fold_chains(folds)); }

// Every value is below 2^top in size and is a multiple of 2^low.
typedef struct {
  int top, low;
  bool all_zero, nonfinite;
  bool saw_zero; // if skimmed: a zero or a tiny subnormal hid the smallest value, so none of this holds
} range;

// The largest and smallest magnitudes so far, in each lane.
typedef struct {
  words64 high, low;
} extremes;

// A block is whole groups, then its last values padded to one more group if there are any.
typedef struct {
  const void *x, *tail;
  size_t whole, n;
  route way;
  bool skims; // whether to measure doubles by their leading words alone
  // If not null, a full block follows this one, and is measured into here on the way: the integer
  // work fills idle units, and memory is read at an even pace.
  extremes *next;
} block;

INLINE const void *group_at(block b, size_t i, ulpsum_type t) {
  return i < b.whole ? offset_by(b.x, i, t) : b.tail;
}

INLINE extremes no_extremes(void) { return (extremes){{0}, ~(words64){0}}; }

INLINE extremes widen(extremes e, words64 high, words64 low, ulpsum_type t) {
  return type_bytes(t) == 2 ? (extremes){LANE_MAX(16, e.high, high), LANE_MIN(16, e.low, low)}
                            : (extremes){LANE_MAX(32, e.high, high), LANE_MIN(32, e.low, low)};
}

// Compares magnitudes as integers, by their leading 32 bits at most. Doubling drops the sign, and
// subtracting 1 sends zero to the top, where the minimum ignores it.
// Skimming takes half the work, but is no use if a block has zeros: see `range`.
INLINE extremes measure_group(extremes e, const void *x, bool skims, ulpsum_type t) {
  if (t == ULPSUM_F64 && skims) {
    UNROLL
    for (size_t k = 0; k < GROUP; k += (size_t)2 * WIDTH) {
      const words64 twice = (words64)(leading_words(load(x, k, t), load(x, k + WIDTH, t)) * 2);
      e = widen(e, twice, twice, t);
    }
    return e;
  }
  UNROLL
  for (size_t k = 0; k < GROUP * type_bytes(t); k += VECTOR_BYTES) {
    words64 v;
    memcpy(&v, (const char *)x + k, sizeof v);
    if (t == ULPSUM_F64)
      e = widen(e, v + v, v + v - 1, t);
    else if (t == ULPSUM_F32)
      e = widen(e, (words64)((words32)v * 2), (words64)((words32)v * 2 - 1), t);
    else
      e = widen(e, (words64)((words16)v * 2), (words64)((words16)v * 2 - 1), t);
  }
  return e;
}

INLINE extremes measure(block b, ulpsum_type t) {
  extremes e = no_extremes();
  for (size_t i = 0; i < b.whole; i += GROUP)
    e = measure_group(e, offset_by(b.x, i, t), b.skims, t);
  if (b.tail) // the last values themselves, as the padding is zeros
    e = measure_group(e, b.whole ? offset_by(b.x, b.n - GROUP, t) : b.tail, b.skims, t);
  return e;
}

INLINE range range_of(extremes e, bool skimmed, ulpsum_type t) {
  UNROLL
  for (int level = 1; level <= __builtin_ctz(WIDTH); level++)
    e = widen(e, (words64)swap_lanes((real)e.high, WIDTH >> level),
              (words64)swap_lanes((real)e.low, WIDTH >> level), t);
  if (t != ULPSUM_F64 || skimmed)
    e = widen(e, e.high << 32, e.low << 32, t);
  if (type_bytes(t) == 2)
    e = widen(e, e.high << 16, e.low << 16, t);
  const int field_shift = 64 - type_bits(t) + type_precision(t);
  const int top = (int)(e.high[0] >> field_shift), low = (int)(e.low[0] >> field_shift);
  return (range){MAX(top, 1) - type_bias(t) + 1, MAX(low, 1) - 1 + type_least(t),
                 e.high[0] >> (64 - type_bits(t)) == 0, top == 2 * type_bias(t) + 1, e.low[0] >> 32 == 0};
}

// What every walk through a block does for the blocks after it, at the group x.
INLINE extremes look_ahead(block b, extremes next, const void *x, ulpsum_type t) {
  prefetch_blocks(offset_by(x, BLOCK, t), GROUP * type_bytes(t), b.way);
  return b.next ? measure_group(next, offset_by(x, BLOCK, t), b.skims, t) : next;
}

// The bits of 1.5 * 2^k in that type, with k such that the last place is 2^unit.
INLINE uint64_t fold_start(int unit, ulpsum_type t) {
  return (uint64_t)(unit - type_least(t) + 1) * implicit_bit(t) + implicit_bit(t) / 2;
}

INLINE void fold_group(real sum[][MAX_CHAINS], int folds, const void *x, ulpsum_type t) {
  UNROLL
  for (int i = 0; i < MAX_CHAINS; i++) {
    const int c = i % fold_chains(folds);
    real v = load(x, (size_t)i * WIDTH, t);
    UNROLL
    for (int k = 0; k < folds; k++) {
      const real before = sum[k][c];
      sum[k][c] += v;
      v -= sum[k][c] - before; // what did not fit
    }
  }
}

// The place of the last fold's last bit, for values below 2^top.
INLINE int last_unit(int top, int folds) { return top - folds * fold_bits(folds); }

// The first fold's starting value, and twice it, must be finite. And no remainder should be subnormal:
// Intel's adders take 100 cycles over one.
INLINE bool suits_folds(int top, int folds) {
  return top + BLOCK_LOG2 + 2 <= type_bias(ULPSUM_F64) && last_unit(top, folds) > -type_bias(ULPSUM_F64);
}

// Adds the block with each value rounded to a multiple of 2^unit.
INLINE void fold_block(digits total, block b, ulpsum_type t, int folds, int unit) {
  real sum[MAX_FOLDS][MAX_CHAINS];
  uint64_t start[MAX_FOLDS];
  UNROLL
  for (int k = 0; k < folds; k++) {
    start[k] = fold_start(unit + (folds - 1 - k) * fold_bits(folds), ULPSUM_F64);
    UNROLL
    for (int c = 0; c < fold_chains(folds); c++)
      sum[k][c] = broadcast(bits_double(start[k]));
  }
  extremes next = no_extremes();
  for (size_t i = 0; i < b.n; i += GROUP) {
    next = look_ahead(b, next, offset_by(b.x, i, t), t);
    fold_group(sum, folds, group_at(b, i, t), t);
  }
  if (b.next)
    *b.next = next;
  UNROLL
  for (int k = 0; k < folds; k++) {
    words64 moved = {0}; // within one binade, a difference of bit patterns counts last places
    UNROLL
    for (int c = 0; c < fold_chains(folds); c++)
      moved += (words64)sum[k][c] - start[k];
    uint64_t places = 0;
    UNROLL
    for (int l = 0; l < WIDTH; l++)
      places += moved[l];
    deposit(total, (int64_t)places, unit + (folds - 1 - k) * fold_bits(folds));
  }
}
