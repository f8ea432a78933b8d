// Estimates WIDTH results at once from a short run of their values.
#pragma once

#include "kernels/cpu/lanes.h"

#include "algorithms/estimate.h"

INLINE estimate take_value(estimate e, real x, ulpsum_type t) {
  return (estimate){estimate_step(e.p, x, t), larger(absolute(x), e.largest), smaller_size(x, e.smallest)};
}

INLINE estimate first_value(real x) {
  return (estimate){{x, splat(0)}, absolute(x), smaller_size(x, splat(INFINITY))};
}

// Results that lie `apart` bytes from each other, of which `count` exist, over n > 0 values each.
typedef struct {
  const char *x;
  ptrdiff_t apart, stride;
  size_t count, n;
} panel;

// Lanes run across the results, which are neighbours in memory if `together`.
INLINE estimate estimate_across(panel p, bool together, ulpsum_type t) {
  estimate e = first_value(together ? load(p.x, 0, t) : load_strided(p.x, p.apart, p.count, t));
  for (size_t i = 1; i < p.n; i++) {
    p.x += p.stride;
    e = take_value(e, together ? load(p.x, 0, t) : load_strided(p.x, p.apart, p.count, t), t);
  }
  return e;
}

// Lanes run along one result's n > 0 contiguous values.
INLINE estimate estimate_row(const char *x, size_t n, route way, ulpsum_type t) {
  enum { STEP = 2 * WIDTH };
  const size_t whole = (n - 1) / WIDTH * WIDTH;
  estimate e = first_value(load_last(x, n, t));
  size_t i = 0;
  for (; i + STEP <= whole; i += STEP) {
    if (way == FAR_IN_STREAMS)
      prefetch(offset_by(x, i, t), STEP * type_bytes(t));
    const real a = load(x, i, t), b = load(x, i + WIDTH, t);
    const partial before = e.p;
    e = take_value(take_value(e, a, t), b, t);
    if (t != ULPSUM_F64) // a shorter chain
      e.p = plain_step(before, a + b);
  }
  return i < whole ? take_value(e, load(x, i, t), t) : e;
}

INLINE estimate pick_estimate(truth t, estimate yes, estimate no) {
  return (estimate){{pick(t, yes.p.sum, no.p.sum), pick(t, yes.p.excess, no.p.excess)},
                    pick(t, yes.largest, no.largest),
                    pick(t, yes.smallest, no.smallest)};
}

INLINE estimate swap_estimate(estimate e, int d) {
  return (estimate){{swap_lanes(e.p.sum, d), swap_lanes(e.p.excess, d)},
                    swap_lanes(e.largest, d),
                    swap_lanes(e.smallest, d)};
}

// Merges each row's lanes while transposing, so that lane l ends with the whole of row l.
INLINE estimate estimate_along(panel p, route way, ulpsum_type t) {
  estimate row[WIDTH];
  for (size_t r = 0; r < WIDTH; r++)
    row[r] = r < p.count ? estimate_row(p.x + (ptrdiff_t)r * p.apart, p.n, way, t) : empty_estimate();
  UNROLL
  for (int level = 1; level <= __builtin_ctz(WIDTH); level++) {
    const int d = WIDTH >> level;
    const truth upper = (lane_numbers() & d) != 0;
    UNROLL
    for (int r = 0; r < d; r++) {
      const estimate other = swap_estimate(pick_estimate(upper, row[r], row[r + d]), d);
      row[r] = merge_estimates(pick_estimate(upper, row[r + d], row[r]), other, t == ULPSUM_F64);
    }
  }
  return row[0];
}
