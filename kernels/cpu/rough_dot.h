// A dot product in floating point, with a bound on its error. docs/exact.md derives the bounds.
#pragma once

#include "kernels/cpu/lanes.h"

#include "algorithms/partial.h"

enum { CHAINS = 4, STEP = CHAINS * WIDTH };

// The true value is within `error` of p, in every lane. The error is infinite or NaN if nothing is known.
typedef struct {
  partial p;
  double error;
} rough_sum;

// One chain of additions. What `extra` holds depends on the step.
typedef struct {
  partial p;
  real extra;
} chain;

typedef chain product_step(chain c, real a, real b, real start);

// Takes n > 0 products into CHAINS chains, which each begin with a sum of `start`.
INLINE void walk_products(chain c[CHAINS], const void *x, const void *y, size_t n, bool far,
                          product_step *step, real start, ulpsum_type t) {
  UNROLL
  for (int k = 0; k < CHAINS; k++)
    c[k] = (chain){{start, splat(0)}, splat(0)};
  size_t i = 0;
  for (; i + STEP < n; i += STEP) {
    if (far)
      prefetch(offset_by(x, i, t), STEP * type_bytes(t)), prefetch(offset_by(y, i, t), STEP * type_bytes(t));
    UNROLL
    for (size_t k = 0; k < CHAINS; k++)
      c[k] = step(c[k], load(x, i + k * WIDTH, t), load(y, i + k * WIDTH, t), start);
  }
  UNROLL
  for (size_t k = 1; k < CHAINS; k++)
    if (i + k * WIDTH < n)
      c[k] = step(c[k], load(x, i + (k - 1) * WIDTH, t), load(y, i + (k - 1) * WIDTH, t), start);
  c[0] = step(c[0], load_last(x, n, t), load_last(y, n, t), start);
}

// The relative error of adding n terms plainly in those chains, and then across them. With room to spare.
INLINE double chained_error(size_t n) { return 0x1p-53 * (double)(int)(n / STEP + 10); }

#define ACROSS(c, field) lane_total(((c)[0].field + (c)[1].field) + ((c)[2].field + (c)[3].field))

INLINE chain plain_product_step(chain c, real a, real b, real start) {
  return (void)start, (chain){plain_step(c.p, a * b), c.extra + absolute(a * b)};
}

// The plain sum of the products, and of their sizes.
INLINE chain plain_dot(const void *x, const void *y, size_t n, bool far, ulpsum_type t) {
  chain c[CHAINS];
  walk_products(c, x, y, n, far, plain_product_step, splat(0), t);
  return (chain){{ACROSS(c, p.sum), splat(0)}, ACROSS(c, extra)};
}

// While the sum stays in one binade its move is exact, and a second fused() finds what it missed.
// `extra` gathers the bits in which it has differed from its start.
INLINE chain anchored_step(chain c, real a, real b, real start) {
  const real sum = fused(a, b, c.p.sum);
  return (chain){{sum, c.p.excess - fused(a, b, c.p.sum - sum)},
                 (real)((words64)c.extra | ((words64)sum ^ (words64)start))};
}

// Succeeds if no chain's sum strays by more than `reach`, and perhaps if one does.
INLINE rough_sum anchored_dot(const void *x, const void *y, size_t n, bool far, double reach, ulpsum_type t) {
  enum { ROOM = 48 }; // a lane may move by 2^ROOM last places
  _Static_assert(STEP <= 1 << (53 - ROOM), "the moves of all lanes must add up exactly");
  if (!(reach < 0x1p1000))
    return (rough_sum){.error = INFINITY};
  const double binade = bits_double(double_bits(MAX(reach, 0x1p-900)) & infinity_bits(ULPSUM_F64));
  const double unit = binade * (4.0 / (double)(1ull << ROOM));
  const real start = splat(unit * (0x1p52 + (double)(1ull << ROOM)));
  chain c[CHAINS];
  walk_products(c, x, y, n, far, anchored_step, start, t);
  words64 strayed = {0};
  UNROLL
  for (int k = 0; k < CHAINS; k++)
    c[k].p.sum -= start, strayed |= (words64)c[k].extra;
  return (rough_sum){{ACROSS(c, p.sum), ACROSS(c, p.excess)},
                     all_of(strayed >> (ROOM + 1) == 0) ? chained_error(n) * (double)(int)n * unit
                                                        : INFINITY};
}

static __attribute__((noinline)) double size_of_products(const void *x, const void *y, size_t n,
                                                         ulpsum_type type) {
  WITH_TYPE(type, return plain_dot(x, y, n, false, TYPE).extra[0]);
}

// For 0 < n <= 2^16 products. Products of narrow values are exact, so unless the result is to be `precise`
// as a double, a plain sum of them is enough. *reach starts at 0, and is kept from block to block.
INLINE rough_sum rough_dot(const void *x, const void *y, size_t n, bool far, bool precise, double *reach,
                           ulpsum_type t) {
  if (t != ULPSUM_F64 && !precise) {
    const chain all = plain_dot(x, y, n, far, t);
    return (rough_sum){all.p, chained_error(n) * all.extra[0]};
  }
  // The first products suggest how far the chains will go. If they mislead, all are sized up.
  if (!(*reach > 0 && *reach < INFINITY))
    *reach = plain_dot(x, y, MIN(n, (size_t)2 * WIDTH), false, t).extra[0] * (double)(int)(n / WIDTH + 16);
  for (bool sized_up = false;; sized_up = true) {
    const rough_sum s = anchored_dot(x, y, n, far, *reach, t);
    if (s.error < INFINITY || sized_up)
      return s;
    *reach = size_of_products(x, y, n, t);
  }
}
