// Chooses, block by block, the cheapest way to add values exactly: folds, bins or one at a time.
#pragma once

#include "kernels/cpu/exact/bins.h"
#include "kernels/cpu/exact/folds.h"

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

INLINE void fold_in_doubles(digits total, block b, ulpsum_type t, int folds, int top) {
#define FOLD_CASE(k)                                                                                         \
  if ((k) <= MAX_FOLDS && folds == (k))                                                                      \
    fold_block(total, b, t, double_folds(MIN(k, MAX_FOLDS)), top);
  FOLD_CASE(1) FOLD_CASE(2) FOLD_CASE(3) FOLD_CASE(4) FOLD_CASE(5) FOLD_CASE(6) FOLD_CASE(7) FOLD_CASE(8)
}

// Without F16C, widening f16 would cost more than is saved.
INLINE bool fits_float_folds(range r, ulpsum_type t) {
  return type_bytes(t) == 2 && (VECTOR_BYTES > 16 || t == ULPSUM_BF16) &&
         last_unit(r.top, FLOAT_FOLDS) <= r.low && suits_folds(r.top, FLOAT_FOLDS);
}

// A sum that is still exact may take one more fold to stay so, which spares data that cancels a second pass.
INLINE bool should_truncate(const tally *total, range r, int folds) {
  const int kept = total->kept_folds, affordable = total->error > 0 ? kept : MIN(kept + 1, MAX_FOLDS);
  return kept && folds > affordable && suits_folds(r.top, double_folds(kept));
}

// Returns whether it measured the next block. `table` is null if the whole run is too short for bins.
INLINE bool add_block(tally *total, bins *table, block b, range r, ulpsum_type t) {
  if (r.nonfinite || r.all_zero) {
    if (!(total->seen & (r.nonfinite ? SEEN_NAN : SEEN_PLUS))) // or nothing more can be learned
      classify_block(total, b.x, b.n, t);
    return false;
  }
  total->seen |= SEEN_PLUS;
  if (fits_float_folds(r, t)) {
    note_path(PATH_FLOAT_FOLDS);
    fold_block(total->sum, b, t, FLOAT_FOLDS, r.top);
    return b.next;
  }

  int folds = 1;
  while (folds <= MAX_FOLDS && last_unit(r.top, double_folds(folds)) > r.low)
    folds++;
  if (should_truncate(total, r, folds)) {
    note_path(PATH_TRUNCATED);
    folds = total->kept_folds;
    total->error +=
        ldexp((double)b.n / 2, last_unit(r.top, double_folds(folds))); // half a unit for each value
  }
  const bool foldable = folds <= MAX_FOLDS && suits_folds(r.top, double_folds(folds));
  note_path(foldable ? PATH_FOLDS : PATH_BINS);
  if (foldable)
    fold_in_doubles(total->sum, b, t, folds, r.top);
  else if (table)
    bin_block(table, total->sum, b, t, r);
  else
    add_one_by_one(total, b.x, b.n, t);
  return b.next && (foldable || table);
}

INLINE void add_blocks(tally *total, bins *table, const void *x, size_t n, route way, ulpsum_type t) {
  if (n >= (size_t)4 * BLOCK) { // so that no load straddles two cache lines
    const size_t head = -(uintptr_t)x % VECTOR_BYTES / type_bytes(t);
    add_one_by_one(total, x, head, t);
    x = offset_by(x, head, t);
    n -= head;
  }
  extremes e = no_extremes();
  for (bool measured = false; n >= MIN_FOLDED_VALUES;) {
    double padded[BUNDLE];
    const size_t count = MIN(n, BLOCK);
    block b = {x, NULL, count / BUNDLE * BUNDLE, count, way, n >= (size_t)2 * BLOCK ? &e : NULL};
    if (b.whole < b.n)
      b.tail = pad(padded, BUNDLE, offset_by(x, b.whole, t), b.n - b.whole, t);
    measured = add_block(total, table, b, range_of(measured ? e : measure(b, t), t), t);
    x = offset_by(x, count, t);
    n -= count;
  }
  add_one_by_one(total, x, n, t);
}
