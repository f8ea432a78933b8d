// Sums a panel whose results are neighbours by plain additions, if the inexact flag says that none rounded.
#pragma once

#include "kernels/cpu/exact/panels.h"
#include "kernels/cpu/exact/plain.h"

// Rows are read a few at a time, so that each is one stream and their cache lines do not push each other out.
enum { FLAGGED_ROWS = 64, ROWS_AT_ONCE = 4 };

// Clearing and reading the flag takes as long as adding so many values.
enum { MIN_FLAGGED_VALUES = 2048 };

INLINE void add_rows(partial *sums, const panel *p, size_t first, int count, bool is_first, ulpsum_type t) {
  const char *rows[ROWS_AT_ONCE];
  UNROLL
  for (int k = 0; k < count; k++)
    rows[k] = term_in(p, THE_VALUES, first + (size_t)k);
  const size_t whole = p->count / WIDTH, rest = p->count % WIDTH;
  for (size_t v = 0; v < whole; v++) {
    partial sum = split(load(rows[0], v * WIDTH, t), t);
    UNROLL
    for (int k = 1; k < count; k++)
      sum = add_plainly(sum, load(rows[k], v * WIDTH, t), t);
    sum = is_first ? sum : merge_plainly(sum, sums[v], t);
    sums[v].sum = sum.sum;
    if (t == ULPSUM_F64)
      sums[v].excess = sum.excess;
  }
  if (is_first)
    sums[whole] = no_values();
  for (int k = 0; rest && k < count; k++)
    sums[whole] = add_plainly(sums[whole], load_partly(offset_by(rows[k], whole * WIDTH, t), rest, t), t);
}

// `sums` has room for one vector more than the panel has whole ones. Only those of doubles get an excess.
INLINE bool sum_columns_if_unflagged(partial *sums, const panel *p, ulpsum_type t) {
  clear_inexact();
  __asm__ volatile("" : "+r"(p) : : "memory"); // nothing is added earlier
  const size_t odd_rows = (p->n - 1) % ROWS_AT_ONCE + 1;
  UNROLL
  for (int rows = 1; rows <= ROWS_AT_ONCE; rows++)
    if (odd_rows == (size_t)rows)
      add_rows(sums, p, 0, rows, true, t);
  for (size_t row = odd_rows; row < p->n; row += ROWS_AT_ONCE)
    add_rows(sums, p, row, ROWS_AT_ONCE, false, t);
  __asm__ volatile("" : : "r"(sums) : "memory"); // all added before the flag is read
  const bool has_rounded = inexact_is_raised();
  raise_inexact(); // the caller's may have been raised
  truth are_finite = ~(truth){0};
  for (size_t v = 0; v < ceil_div(p->count, WIDTH); v++)
    are_finite &= absolute(sums[v].sum) < (t == ULPSUM_F64 ? SAFE_SIZE : INFINITY);
  return !has_rounded && all_of(are_finite);
}
