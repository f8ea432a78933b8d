// The two loops that sweep a stretch of terms, with lanes along them. docs/exact.md derives their bounds.
#pragma once

#include "kernels/cpu/exact/sweep.h"

// A vector of terms: `a` goes to the sum, and a times b to the products.
typedef struct {
  real a, b;
  truth is_out;
} factors;

INLINE factors factors_of(stretch in, real x, real weights) {
  const truth is_out = in.skipped ? is_nan(x) : (truth){0};
  const real moved = in.kind == MOMENTS ? x - in.shift : in.skipped ? pick(is_out, splat(-0.0), x) : x;
  return (factors){has_weights(in.kind) ? weights : moved, moved, is_out};
}

INLINE factors terms_at(stretch in, size_t i) {
  return factors_of(in, load(in.x, i, in.type),
                    has_weights(in.kind) ? load(in.weights, i, in.type) : splat(0));
}

// The last 1 to WIDTH, with terms that change no sum in the other lanes.
INLINE factors last_terms(stretch in) {
  const real x = load_last(in.x, in.n, in.type);
  const int64_t present = (int64_t)((in.n - 1) % WIDTH + 1);
  const truth is_padding = in.n < WIDTH ? lane_numbers() >= present : lane_numbers() < WIDTH - present;
  return factors_of(in, in.kind == MOMENTS ? pick(is_padding, splat(in.shift), x) : x,
                    has_weights(in.kind) ? pick(is_padding, splat(0), load_last(in.weights, in.n, in.type))
                                         : splat(0));
}

// For a walk in steps of STEP that has reached term i.
INLINE void prefetch_terms(stretch in, size_t i) {
  const size_t bytes = STEP * type_bytes(in.type), at = i * type_bytes(in.type);
  if (has_weights(in.kind))
    prefetch_pair(in.sources[0] + at, in.sources[1] + at, bytes, in.way);
  else
    prefetch_blocks(in.sources[0] + at, bytes, in.way);
}

// A chain is a `running`. With two totals in each, half as many fill the registers.
INLINE int chain_count(terms kind) {
  return has_sum(kind) && has_products(kind) ? MAX_CHAINS / 2 : MAX_CHAINS;
}

typedef running chain_step(running c, factors f, terms kind, const running *start);

typedef struct {
  chain_step *step;
  const running *start;
  terms kind;
  truth skipped;
} walker;

INLINE void take_step(walker *w, running *chain, factors f) {
  *chain = w->step(*chain, f, w->kind, w->start);
  w->skipped -= f.is_out;
}

INLINE void walk_terms(running c[MAX_CHAINS], stretch in, chain_step *step, const running *start) {
  const size_t chains = (size_t)chain_count(in.kind);
  walker w = {step, start, in.kind, {0}};
  UNROLL
  for (size_t k = 0; k < chains; k++)
    c[k] = *start;
  size_t i = 0;
  for (; i + STEP < in.n; i += STEP) {
    prefetch_terms(in, i);
    UNROLL
    for (size_t k = 0; k < MAX_CHAINS; k++)
      take_step(&w, &c[k % chains], terms_at(in, i + k * WIDTH));
  }
  for (; i + WIDTH < in.n; i += WIDTH)
    take_step(&w, &c[1], terms_at(in, i));
  take_step(&w, &c[0], last_terms(in));
  if (in.skipped)
    *in.skipped = lane_total(__builtin_convertvector(w.skipped, real));
}

// The relative error of adding n terms plainly in those chains, then across the chains and the lanes, and of
// shifting and squaring them first.
INLINE double chained_error(stretch in) {
  enum { OTHER_ROUNDINGS = 12 };
  return UNIT_ROUNDOFF * (double)(int)(in.n / (size_t)(chain_count(in.kind) * WIDTH) + OTHER_ROUNDINGS);
}

// Every lane gets the plain sum of a field, over all lanes and chains.
#define ACROSS(c, kind, field)                                                                               \
  lane_total(chain_count(kind) == 2 ? (c)[0].field + (c)[1].field                                            \
                                    : ((c)[0].field + (c)[1].field) + ((c)[2].field + (c)[3].field))

INLINE running plain_sweep_step(running c, factors f, terms kind, const running *start) {
  (void)start;
  return add_terms(c, f.a, f.b, kind, false);
}

// The plain totals are in the heads, beside their sizes.
INLINE running plain_sweep(stretch in) {
  running c[MAX_CHAINS], all = start_running();
  walk_terms(c, in, plain_sweep_step, &all);
  if (has_products(in.kind)) {
    all.products.head = ACROSS(c, in.kind, products.tail);
    all.products.size = has_weights(in.kind) ? ACROSS(c, in.kind, products.size) : all.products.head;
  }
  if (has_sum(in.kind)) {
    all.sum.head = ACROSS(c, in.kind, sum.tail);
    all.sum.size = ACROSS(c, in.kind, sum.size);
  }
  return in.kind == MOMENTS && in.type != ULPSUM_F64 ? sized_by_squares(all, (double)(int)in.n, false) : all;
}

// An anchored chain is one fold. While its head stays in one binade its move is exact, and a second addition
// finds what it missed. In place of a size, it gathers the bits in which the head has differed from its
// start.
INLINE running_total anchored_add(running_total c, real a, real b, bool is_product, real start) {
  const real head = is_product ? fused(a, b, c.head) : c.head + a;
  const real missed = is_product ? fused(a, b, c.head - head) : (c.head - head) + a;
  return (running_total){head, c.tail + missed, (real)((words64)c.size | ((words64)head ^ (words64)start))};
}

INLINE running anchored_step(running c, factors f, terms kind, const running *start) {
  if (has_sum(kind))
    c.sum = anchored_add(c.sum, f.a, f.a, false, start->sum.head);
  if (has_products(kind))
    c.products = anchored_add(c.products, f.a, f.b, true, start->products.head);
  return c;
}

enum { ROOM = 48 }; // a lane may move by 2^ROOM last places
_Static_assert(STEP <= 1 << (53 - ROOM), "the moves of all lanes must add up exactly");
#define MOST_REACH 0x1p950
#define LEAST_REACH 0x1p-900 // so that the error covers any underflow

// The last place of an anchor whose lanes can move by twice that far.
INLINE double anchor_unit(double distance) {
  const double binade = bits_double(double_bits(MAX(distance, LEAST_REACH)) & infinity_bits(ULPSUM_F64));
  return binade * (4.0 / (double)(1ull << ROOM));
}

INLINE running_total anchor_at(double unit) {
  return (running_total){splat(unit * (double)(implicit_bit(ULPSUM_F64) + (1ull << ROOM))), splat(0),
                         splat(0)};
}

// Sets *t if no chain strays too far, which none does within the reach.
INLINE bool anchored_sweep(stretch in, reach far, enclosed_totals *t) {
  const double sum_unit = anchor_unit(far.sum), products_unit = anchor_unit(far.products);
  const running start = {anchor_at(sum_unit), anchor_at(products_unit)};
  running c[MAX_CHAINS];
  walk_terms(c, in, anchored_step, &start);
  words64 strayed = {0};
  UNROLL
  for (int k = 0; k < chain_count(in.kind); k++) {
    c[k].sum.head -= start.sum.head;
    c[k].products.head -= start.products.head;
    strayed |= (words64)c[k].sum.size | (words64)c[k].products.size;
  }
  if (!all_of(strayed >> (ROOM + 1) == 0))
    return false;
  const double error_in_units = chained_error(in) * (double)(int)in.n;
  if (has_sum(in.kind))
    t->sum = make_enclosure(ACROSS(c, in.kind, sum.head), ACROSS(c, in.kind, sum.tail),
                            splat(error_in_units * sum_unit));
  if (has_products(in.kind))
    t->products = make_enclosure(ACROSS(c, in.kind, products.head), ACROSS(c, in.kind, products.tail),
                                 splat(error_in_units * products_unit));
  return true;
}

INLINE stretch known_to_be(stretch in, terms kind, ulpsum_type type, real *skipped) {
  in.skipped = skipped;
  in.kind = kind;
  in.type = type;
  return in;
}

// Precondition: no product has underflowed.
INLINE enclosed_totals enclose_plainly(running all, stretch in) {
  return enclose_running(all, in.kind, chained_error(in), splat(0), 0, false);
}

INLINE bool is_lost(reach far) { return !(far.sum < MOST_REACH && far.products < MOST_REACH); }
INLINE bool is_usable(reach far) { return !is_lost(far) && far.sum + far.products > 0; }

// A plain sweep of the first few terms suggests how far the chains will go over all n.
INLINE stretch first_terms(stretch in) {
  in.n = MIN(in.n, (size_t)2 * WIDTH);
  return in;
}

INLINE reach reach_from(running sample, size_t n) {
  enum { MARGIN = 16 };
  const double scale = (double)(int)(n / WIDTH + MARGIN);
  return (reach){sample.sum.size[0] * scale, sample.products.size[0] * scale};
}
