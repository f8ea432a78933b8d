// Chooses, block by block, the cheapest way to add values exactly: folds, bins or one at a time.
#pragma once

#include "kernels/cpu/bins.h"
#include "kernels/cpu/half_folds.h"

enum { MIN_FOLDED_VALUES = 12 };

INLINE void add_one_by_one(tally *total, const void *x, size_t n, ulpsum_type t) {
  const digits sum = total->sum;
  unsigned seen = 0;
  for (size_t i = 0; i < n; i++)
    seen |= deposit_value(sum, load_bits(x, i, t), t);
  total->seen |= seen;
}

INLINE void classify_block(tally *total, const void *x, size_t n, ulpsum_type t) {
  unsigned seen = 0;
  for (size_t i = 0; i < n; i++)
    seen |= classify(load_bits(x, i, t), t);
  total->seen |= seen;
}

INLINE void fold_block_with(digits total, block b, ulpsum_type t, int folds, int unit) {
#define FOLD_CASE(k)                                                                                         \
  if ((k) <= MAX_FOLDS && folds == (k))                                                                      \
    fold_block(total, b, t, MIN(k, MAX_FOLDS), unit);
  FOLD_CASE(1) FOLD_CASE(2) FOLD_CASE(3) FOLD_CASE(4) FOLD_CASE(5) FOLD_CASE(6) FOLD_CASE(7) FOLD_CASE(8)
}

// One more fold keeps the sum exact, which spares data that cancels a second pass. Doubles can always
// afford a third. Narrower values fall behind memory with a second, so they get one only now and then.
INLINE bool should_cut(tally *total, int folds) {
  enum { PRICE = 4, ALLOWANCE = 4 * PRICE }; // in blocks
  total->debt -= total->debt > 0;
  if (!total->rough_folds || folds <= total->rough_folds)
    return false;
  if (folds > MIN(total->rough_folds + 1, MAX_FOLDS) || total->slack.mantissa)
    return true;
  return total->rough_folds == 1 && (total->debt += PRICE) > ALLOWANCE;
}

// Returns whether it measured the next block. `table` is null if the whole run is too short for bins.
INLINE bool add_block(tally *total, bins *table, block b, range r, ulpsum_type t) {
  if (r.nonfinite || r.all_zero) {
    if (!(total->seen & (r.nonfinite ? SEEN_NAN : SEEN_PLUS))) // or nothing more can be learned
      classify_block(total, b.x, b.n, t);
    return false;
  }
  total->seen |= SEEN_PLUS;
  if (fits_half_folds(r, t)) {
    fold_halves(total->sum, b, t, half_unit(r));
    return b.next;
  }

  int folds = 1;
  while (folds <= MAX_FOLDS && last_unit(r.top, folds) > r.low)
    folds++;
  if (suits_folds(r.top, total->rough_folds) && should_cut(total, folds)) {
    folds = total->rough_folds;
    add_slack(total, (term){(int64_t)b.n, last_unit(r.top, folds) - 1}); // half a unit for each value
  }
  const bool foldable = folds <= MAX_FOLDS && suits_folds(r.top, folds);
  if (foldable)
    fold_block_with(total->sum, b, t, folds, last_unit(r.top, folds));
  else if (table)
    bin_block(table, total->sum, b, t, r);
  else
    add_one_by_one(total, b.x, b.n, t);
  return b.next && (foldable || table);
}

INLINE void add_blocks(tally *total, bins *table, const void *x, size_t n, route way, ulpsum_type t) {
  enum { BLOCKS_AFTER_A_ZERO = 32 }; // before skimming is tried again
  if (n >= (size_t)4 * BLOCK) {      // so that no load straddles two cache lines
    const size_t head = -(uintptr_t)x % VECTOR_BYTES / type_bytes(t);
    add_one_by_one(total, x, head, t);
    x = offset_by(x, head, t), n -= head;
  }
  extremes e = no_extremes();
  bool measured = false;
  for (int wary = 0; n >= MIN_FOLDED_VALUES; x = offset_by(x, MIN(n, BLOCK), t), n -= MIN(n, BLOCK)) {
    double padded[GROUP];
    block b = {x,
               NULL,
               MIN(n, BLOCK) / GROUP * GROUP,
               MIN(n, BLOCK),
               way,
               t == ULPSUM_F64 && !wary && n >= GROUP,
               n >= (size_t)2 * BLOCK ? &e : NULL};
    if (b.whole < b.n)
      b.tail = pad(padded, GROUP, offset_by(x, b.whole, t), b.n - b.whole, t);
    range r = range_of(measured ? e : measure(b, t), b.skims, t);
    if (b.skims && r.saw_zero) {
      b.skims = false, wary = BLOCKS_AFTER_A_ZERO;
      r = range_of(measure(b, t), false, t);
    }
    b.skims = t == ULPSUM_F64 && !(wary -= wary > 0); // for the next block
    measured = add_block(total, table, b, r, t);
  }
  add_one_by_one(total, x, n, t);
}
