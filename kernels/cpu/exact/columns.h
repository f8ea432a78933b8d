// Sums a panel whose results are neighbours by plain additions, if the inexact flag says that none rounded.
#pragma once

#include "kernels/cpu/exact/panels.h"
#include "kernels/cpu/exact/plain.h"

// Rows are read a few at a time, so that each is one stream and their cache lines do not push each other out.
enum { FLAGGED_ROWS = 64, ROWS_AT_ONCE = 4 };

// Clearing and reading the flag takes as long as adding so many values.
enum { MIN_FLAGGED_VALUES = 2048 };

INLINE void add_rows(partial *sums, const panel *p, const char *first, int rows, bool is_first,
                     ulpsum_type t) {
  const ptrdiff_t stride = p->stride[THE_VALUES];
  const size_t whole = p->count / WIDTH, rest = p->count % WIDTH;
  for (size_t v = 0; v < whole; v++) {
    partial sum = split(load(first, v * WIDTH, t), t);
    UNROLL
    for (int row = 1; row < rows; row++)
      sum = add_plainly(sum, load(first + row * stride, v * WIDTH, t), t);
    sum = is_first ? sum : merge_plainly(sum, sums[v], t);
    sums[v].sum = sum.sum;
    if (t == ULPSUM_F64)
      sums[v].excess = sum.excess;
  }
  if (is_first)
    sums[whole] = no_values();
  for (int row = 0; rest && row < rows; row++)
    sums[whole] =
        add_plainly(sums[whole], load_partly(offset_by(first + row * stride, whole * WIDTH, t), rest, t), t);
}

// `sums` has room for one vector more than the panel has whole ones. Only those of doubles get an excess.
INLINE bool sum_columns_if_unflagged(partial *sums, const panel *p, ulpsum_type t) {
  const char *x = p->first[THE_VALUES];
  const ptrdiff_t stride = p->stride[THE_VALUES];
  clear_inexact();
  __asm__ volatile("" : "+r"(x) : : "memory"); // nothing is added earlier
  const size_t odd_rows = (p->n - 1) % ROWS_AT_ONCE + 1;
  UNROLL
  for (int rows = 1; rows <= ROWS_AT_ONCE; rows++)
    if (odd_rows == (size_t)rows)
      add_rows(sums, p, x, rows, true, t);
  for (size_t row = odd_rows; row < p->n; row += ROWS_AT_ONCE)
    add_rows(sums, p, x + (ptrdiff_t)row * stride, ROWS_AT_ONCE, false, t);
  __asm__ volatile("" : : "r"(sums) : "memory"); // all added before the flag is read
  const bool has_rounded = inexact_is_raised();
  raise_inexact(); // the caller's may have been raised
  truth are_finite = ~(truth){0};
  for (size_t v = 0; v < ceil_div(p->count, WIDTH); v++)
    are_finite &= absolute(sums[v].sum) < (t == ULPSUM_F64 ? 0x1p960 : INFINITY); // as enclose_total() needs
  return !has_rounded && all_of(are_finite);
}
