// Adds up terms in one chain of doubles, and encloses the result. A GPU thread has one chain, and a CPU has
// one in each lane.
//
// A *precise* chain keeps every rounding error in its tail. Other chains are for values of f32 or less, on
// their way to such a result. They add plainly in the tail, which is banked in the head now and then.
#pragma once

#include "algorithms/exact/from_enclosures.h"

typedef struct {
  real head, tail;
  real size; // the sum of the terms' sizes
} running_total;

typedef struct {
  running_total sum, products;
} running;

INLINE running start_running(void) {
  const running_total none = {splat(-0.0), splat(-0.0), splat(0)};
  const running r = {none, none};
  return r;
}

INLINE running_total add_value(running_total t, real x, bool precise) {
  const partial p = two_sum(t.head, x);
  const running_total next = {precise ? p.sum : t.head, precise ? t.tail - p.excess : t.tail + x,
                              t.size + absolute(x)};
  return next;
}

INLINE running_total add_product(running_total t, real a, real b, bool precise) {
  if (precise) {
    t = add_value(t, a * b, true);
    t.tail -= fused(-a, b, a * b);
    return t;
  }
  t.tail = fused(a, b, t.tail);
  t.size = fused(absolute(a), absolute(b), t.size);
  return t;
}

// The sum takes a, and the products a times b.
INLINE running add_terms(running r, real a, real b, terms kind, bool precise) {
  if (has_sum(kind))
    r.sum = add_value(r.sum, a, precise);
  if (has_products(kind))
    r.products = add_product(r.products, a, b, precise);
  return r;
}

// A variance is the same for values less a shift, and cancels less. Other terms ignore the shift.
INLINE running take_terms(running r, real x, real weight, real shift, terms kind, bool precise) {
  const partial moved = two_sum(x, -shift);
  const real b = kind == MOMENTS ? moved.sum : x;
  r = add_terms(r, has_weights(kind) ? weight : b, b, kind, precise);
  if (kind == MOMENTS && precise) { // what the shifted value lost
    r.sum.tail -= moved.excess;
    r.products.tail = fused(-2 * moved.sum, moved.excess, r.products.tail);
  }
  return r;
}

// For a chain that is not precise, after each batch of terms.
INLINE running_total bank(running_total t, bool is_first) {
  const partial p = two_sum(t.head, t.tail);
  const running_total banked = {is_first ? t.tail : p.sum, is_first ? splat(-0.0) : -p.excess, t.size};
  return banked;
}

// Squares are their own sizes, and bound those of their n values. That saves keeping either. Only a precise
// chain's can have underflowed.
INLINE running sized_by_squares(running r, double n, bool precise) {
  r.products.size = precise ? r.products.head : r.products.head + r.products.tail;
  r.sum.size = square_root(n * (r.products.size + (precise ? LOST_TO_UNDERFLOW : 0)));
  return r;
}

// The error is at most this times the size, after so many terms in a precise chain, or in a batch of another.
INLINE double growth_after(size_t steps, bool precise) {
  const double roundings = ((double)steps + 4) * UNIT_ROUNDOFF;
  return precise ? 16 * roundings * roundings : 2 * roundings;
}

// Every rounding error is a multiple of the terms' `quantum`, so a smaller bound proves that there was none.
INLINE enclosure enclose_total(running_total t, real error, real quantum) {
  const enclosure known = make_enclosure(t.head, t.tail, pick(error < quantum, splat(0), error));
  return pick_enclosure(t.size > SAFE_SIZE, make_enclosure(splat(0), splat(0), splat(INFINITY)), known);
}

// No value, weight or shift but 0 is under `smallest`, and each has at most `bits` significant bits. Only
// products of doubles can underflow.
INLINE enclosed_totals enclose_running(running r, terms kind, double growth, real smallest, int bits,
                                       bool may_underflow) {
  enclosed_totals t = no_totals();
  const real quantum = smallest * (1.0 / (double)((uint64_t)1 << bits));
  const real underflow =
      pick(smallest > 1 / MODERATE, splat(0), splat(may_underflow ? LOST_TO_UNDERFLOW : 0));
  if (has_sum(kind))
    t.sum = enclose_total(r.sum, growth * r.sum.size, quantum);
  if (has_products(kind))
    t.products = enclose_total(r.products, growth * r.products.size + underflow, quantum * quantum);
  return t;
}
