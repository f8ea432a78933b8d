// A sum or a dot product in floating point, with a bound on its error. docs/exact.md derives the bounds.
#pragma once

#include "kernels/cpu/lanes.h"

#include "algorithms/partial.h"

enum { CHAINS = 4, STEP = CHAINS * WIDTH };

// 0 < n <= 2^16 values of x, or their products with those of y.
typedef struct {
  const void *x, *y;
  size_t n;
  bool are_products;
  route way;
  ulpsum_type type;
} terms;

// A vector of terms, not yet multiplied.
typedef struct {
  real a, b;
  bool is_product;
} factors;

INLINE real rounded_term(factors f) { return f.is_product ? f.a * f.b : f.a; }
INLINE real add_term(real sum, factors f) { return f.is_product ? fused(f.a, f.b, sum) : sum + f.a; }

INLINE factors terms_at(terms in, size_t i) {
  return (factors){load(in.x, i, in.type), in.are_products ? load(in.y, i, in.type) : splat(1),
                   in.are_products};
}

// For a walk in steps of STEP that has reached term i.
INLINE void prefetch_terms(terms in, size_t i) {
  if (in.are_products) // sums come here only if short
    prefetch_pair(offset_by(in.x, i, in.type), offset_by(in.y, i, in.type), STEP * type_bytes(in.type),
                  in.way);
}

INLINE factors last_terms(terms in) {
  return (factors){load_last(in.x, in.n, in.type),
                   in.are_products ? load_last(in.y, in.n, in.type) : splat(1), in.are_products};
}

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

typedef chain chain_step(chain c, factors f, real start);

// Takes the terms into CHAINS chains, which each begin with a sum of `start`.
INLINE void walk_terms(chain c[CHAINS], terms in, chain_step *step, real start) {
  UNROLL
  for (int k = 0; k < CHAINS; k++)
    c[k] = (chain){{start, splat(0)}, splat(0)};
  size_t i = 0;
  for (; i + STEP < in.n; i += STEP) {
    prefetch_terms(in, i);
    UNROLL
    for (size_t k = 0; k < CHAINS; k++)
      c[k] = step(c[k], terms_at(in, i + k * WIDTH), start);
  }
  UNROLL
  for (size_t k = 1; k < CHAINS; k++)
    if (i + k * WIDTH < in.n)
      c[k] = step(c[k], terms_at(in, i + (k - 1) * WIDTH), start);
  c[0] = step(c[0], last_terms(in), start);
}

// The relative error of adding n terms plainly in those chains, and then across them. With room to spare.
INLINE double chained_error(size_t n) { return 0x1p-53 * (double)(int)(n / STEP + 10); }

#define ACROSS(c, field) lane_total(((c)[0].field + (c)[1].field) + ((c)[2].field + (c)[3].field))

INLINE chain sizing_step(chain c, factors f, real start) {
  return (void)start, (chain){plain_step(c.p, rounded_term(f)), c.extra + absolute(rounded_term(f))};
}

// The plain sum of the terms, and of their sizes.
INLINE chain sum_and_size(terms in) {
  chain c[CHAINS];
  walk_terms(c, in, sizing_step, splat(0));
  return (chain){{ACROSS(c, p.sum), splat(0)}, ACROSS(c, extra)};
}

// While the sum stays in one binade its move is exact, and a second addition finds what it missed.
// `extra` gathers the bits in which it has differed from its start.
INLINE chain anchored_step(chain c, factors f, real start) {
  const real sum = add_term(c.p.sum, f);
  return (chain){{sum, c.p.excess - add_term(c.p.sum - sum, f)},
                 (real)((words64)c.extra | ((words64)sum ^ (words64)start))};
}

// Succeeds if no chain's sum strays by more than `reach`, and perhaps if one does.
INLINE rough_sum anchored_sum(terms in, double reach) {
  enum { ROOM = 48 }; // a lane may move by 2^ROOM last places
  _Static_assert(STEP <= 1 << (53 - ROOM), "the moves of all lanes must add up exactly");
  if (!(reach < 0x1p1015))
    return (rough_sum){.error = INFINITY};
  const double binade = bits_double(double_bits(MAX(reach, 0x1p-900)) & infinity_bits(ULPSUM_F64));
  const double unit = binade * (4.0 / (double)(1ull << ROOM));
  const real start = splat(unit * (0x1p52 + (double)(1ull << ROOM)));
  chain c[CHAINS];
  walk_terms(c, in, anchored_step, start);
  words64 strayed = {0};
  UNROLL
  for (int k = 0; k < CHAINS; k++)
    c[k].p.sum -= start, strayed |= (words64)c[k].extra;
  return (rough_sum){{ACROSS(c, p.sum), ACROSS(c, p.excess)},
                     all_of(strayed >> (ROOM + 1) == 0) ? chained_error(in.n) * (double)(int)in.n * unit
                                                        : INFINITY};
}

// Narrow values and their products are exact as doubles, so unless the result is to be `precise` as a
// double, a plain sum of them is enough. *reach starts at 0, and is kept from block to block.
INLINE rough_sum sum_roughly(terms in, bool precise, double *reach) {
  if (in.type != ULPSUM_F64 && !precise) {
    const chain all = sum_and_size(in);
    return (rough_sum){all.p, chained_error(in.n) * all.extra[0]};
  }
  // The first terms suggest how far the chains will go. If they mislead, all are sized up.
  terms first = in;
  first.n = MIN(in.n, (size_t)2 * WIDTH), first.way = NEAR;
  if (!(*reach > 0 && *reach < INFINITY))
    *reach = sum_and_size(first).extra[0] * (double)(int)(in.n / WIDTH + 16);
  for (bool sized_up = false;; sized_up = true) {
    const rough_sum s = anchored_sum(in, *reach);
    if (s.error < INFINITY || sized_up)
      return s;
    first.n = in.n;
    *reach = sum_and_size(first).extra[0];
  }
}
