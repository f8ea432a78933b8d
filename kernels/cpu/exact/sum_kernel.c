// The exact sum's inner loop, compiled once per instruction set. Plain additions take what they can
// without rounding, and blocks.h takes the rest.
#include "kernels/cpu/exact/blocks.h"
#include "kernels/cpu/exact/plain.h"

// After each failure in a row, plain additions wait four times as long, up to this many laps.
enum { MAX_PAUSE = 1024 };

INLINE void deposit_partial(tally *total, partial p) {
  const uint64_t sum = double_bits(p.sum[0]);
  deposit_value(total->sum, sum, ULPSUM_F64);
  if (p.excess[0] != 0)
    deposit_value(total->sum, double_bits(-p.excess[0]), ULPSUM_F64);
  total->seen |= sum == sign_bit(ULPSUM_F64) ? 0 : SEEN_PLUS;
}

// Adds laps until one rounds, and returns how many values they held.
INLINE size_t add_unrounded(tally *total, const char *x, size_t n, route way, ulpsum_type t) {
  const size_t lap = LAP / type_bytes(t);
  size_t done = 0;
  clear_inexact();
  do {
    const size_t count = n - done < lap + lap / 4 ? n - done : lap;
    partial p;
    if (!sum_if_unflagged(offset_by(x, done, t), count, way, t, &p))
      break;
    note_path(PATH_UNFLAGGED);
    deposit_partial(total, p);
    done += count;
  } while (done < n && looks_compact(offset_by(x, done, t), t));
  raise_inexact(); // the caller's may have been raised
  return done;
}

INLINE void add_values(tally *total, bins *table, const char *x, size_t n, ulpsum_type t) {
  const route way = route_for(n * type_bytes(t));
  partial p;
  if (n > 1 && n <= MAX_WATCHED && sum_if_compact(x, n, t, &p)) { // two deposits
    note_path(PATH_COMPACT);
    deposit_partial(total, p);
    return;
  }
  for (size_t pause = 1; n;) {
    const size_t done = suits_flag(x, n, t) ? add_unrounded(total, x, n, way, t) : 0;
    pause = done ? 1 : MIN(4 * pause, MAX_PAUSE);
    const size_t count = MIN(n - done, pause * LAP / type_bytes(t));
    if (count)
      add_blocks(total, table, offset_by(x, done, t), count, way, t);
    x = offset_by(x, done + count, t);
    n -= done + count;
  }
}

sum_kernel FOR_ISA(ulps_sum);

void FOR_ISA(ulps_sum)(tally *total, const void *x, size_t n, ulpsum_type type) {
  bins storage, *table = n >= MIN_BINNED_VALUES ? &storage : NULL;
  storage.in_use = false;
  WITH_TYPE(type, add_values(total, table, x, n, TYPE));
  empty_bins(&storage, total->sum);
}
