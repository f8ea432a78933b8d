// Adds rows of terms to a strip's stacks, with a lane for each result.
#pragma once

#include "kernels/api/terms.h"
#include "kernels/cpu/exact/panels.h"
#include "python/core/stacks/strip.h"

// A few rows are first tried on a few levels, which stay in registers.
enum { ROWS_AT_ONCE = 4, SUM_LEVELS = 2, PRODUCT_LEVELS = 3 };

// The rounding error of a smaller product could underflow.
#define LEAST_PRODUCT 0x1p-900

// Adds the exact products in the chosen lanes, whatever their size. A +0 stands in for each that is added.
static __attribute__((noinline)) real add_extremes(strip *s, int total, size_t v, real x, real y,
                                                   truth chosen) {
  real rest = x * y;
  for (size_t l = 0; l < WIDTH; l++) {
    if (!chosen[l] || !isfinite(x[l]) || !isfinite(y[l]))
      continue;
    int x_exponent, y_exponent;
    const double a = frexp(x[l], &x_exponent), b = frexp(y[l], &y_exponent);
    add_scaled(s, total, v * WIDTH + l, a * b, x_exponent + y_exponent);
    add_scaled(s, total, v * WIDTH + l, fma(a, b, -a * b), x_exponent + y_exponent);
    rest[l] = 0;
  }
  return rest;
}

INLINE void add_values(strip *s, size_t v, real x, bool are_doubles) {
  const truth is_extreme = absolute(x) >= SAFE_SIZE;
  if (are_doubles && any_of(is_extreme))
    x = add_extremes(s, SUM_TOTAL, v, x, splat(1), is_extreme);
  add_to_stack(s, SUM_TOTAL, 0, v, x);
}

INLINE truth is_extreme_product(real x, real y) {
  const truth is_tiny = (absolute(x * y) < LEAST_PRODUCT) & (x != 0) & (y != 0);
  return is_tiny | (absolute(x * y) >= SAFE_SIZE);
}

INLINE void add_products(strip *s, size_t v, real x, real y, bool are_doubles) {
  real product = x * y;
  if (are_doubles) {
    const truth is_extreme = is_extreme_product(x, y);
    const real lost = fused(x, y, -product);
    if (any_of(is_extreme))
      product = add_extremes(s, PRODUCT_TOTAL, v, x, y, is_extreme);
    add_to_stack(s, PRODUCT_TOTAL, 0, v, pick(~is_extreme & (absolute(lost) > 0), lost, splat(-0.0)));
  }
  add_to_stack(s, PRODUCT_TOTAL, 0, v, product);
}

INLINE recipe of_type(recipe how, ulpsum_type t) {
  how.type = t;
  return how;
}

// Without weights, x is its own. A term that does not count becomes -0.
INLINE lane_terms read_terms(const panel *p, size_t i, bool together, recipe how) {
  lane_terms t = {load_across(p, THE_VALUES, i, together, how.type), splat(0), {0}};
  if (how.skips_nan)
    t.is_out = is_nan(t.x);
  if (how.has_mask)
    t.is_out |= is_masked(p, i);
  t.x = pick(t.is_out, splat(-0.0), t.x);
  t.weight =
      has_weights(how.kind) ? pick(t.is_out, splat(0), load_any(p, THE_WEIGHTS, i, how.weight_type)) : t.x;
  return t;
}

INLINE bool has_doubles(recipe how) { return common_type(how.type, how.weight_type) == ULPSUM_F64; }

INLINE int sum_levels(terms kind, bool are_doubles) {
  return !has_sum(kind) ? 0 : are_doubles ? SUM_LEVELS : 1;
}

// The panel's results are those of vector v.
static __attribute__((noinline)) void add_carefully(strip *s, size_t v, const panel *p, const recipe *how) {
  for (size_t i = 0; i < p->n; i++) {
    lane_terms t = {0};
    WITH_TYPE(how->type, t = read_terms(p, i, false, of_type(*how, TYPE)));
    if (any_of(t.is_out))
      add_to_stack(s, COUNT_TOTAL, 0, v, pick(t.is_out, splat(-1), splat(0)));
    if (has_sum(how->kind))
      add_values(s, v, t.weight, has_doubles(*how));
    if (has_products(how->kind))
      add_products(s, v, t.x, t.weight, has_doubles(*how));
  }
}

// Returns the lanes in which something is left over, or is not finite.
INLINE truth add_to_levels(real *held, int count, real x) {
  UNROLL
  for (int d = 0; d < count; d++) {
    const partial added = two_sum(held[d], x);
    held[d] = added.sum;
    x = -added.excess;
  }
  return x != 0;
}

INLINE void move_levels(real *held, stack *in, size_t v, int count, bool is_back) {
  UNROLL
  for (int d = 0; d < count; d++)
    *(is_back ? &in->level[d][v] : &held[d]) = is_back ? held[d] : in->level[d][v];
}

// Returns false, and changes nothing, unless those few levels hold all of the panel.
INLINE bool try_few_levels(strip *s, size_t v, const panel *p, bool together, recipe how) {
  stack *sums = &s->stacks[SUM_TOTAL][MAX_SCALE], *products = &s->stacks[PRODUCT_TOTAL][MAX_SCALE];
  real sum[SUM_LEVELS] = {0}, product[PRODUCT_LEVELS] = {0}, skipped = splat(0);
  move_levels(sum, sums, v, sum_levels(how.kind, has_doubles(how)), false);
  move_levels(product, products, v, has_products(how.kind) ? PRODUCT_LEVELS : 0, false);
  truth fails = {0};
  for (size_t i = 0; i < p->n; i++) {
    const lane_terms t = read_terms(p, i, together, how);
    skipped += pick(t.is_out, splat(1), splat(0));
    if (has_sum(how.kind))
      fails |= has_doubles(how) ? add_to_levels(sum, SUM_LEVELS, t.weight) | (absolute(t.weight) >= SAFE_SIZE)
                                : add_to_levels(sum, 1, t.weight);
    if (has_products(how.kind))
      fails |= add_to_levels(product, PRODUCT_LEVELS, t.x * t.weight);
    if (has_products(how.kind) && has_doubles(how)) // the sign of a zero stays with the first level
      fails |= is_extreme_product(t.x, t.weight) |
               add_to_levels(product + 1, PRODUCT_LEVELS - 1, -fused(-t.x, t.weight, t.x * t.weight));
  }
  if (any_of(fails))
    return false;
  move_levels(sum, sums, v, sum_levels(how.kind, has_doubles(how)), true);
  move_levels(product, products, v, has_products(how.kind) ? PRODUCT_LEVELS : 0, true);
  if ((how.skips_nan || how.has_mask) && any_of(skipped != 0))
    add_to_stack(s, COUNT_TOTAL, 0, v, -skipped);
  return true;
}

// The panel is as wide as the strip.
INLINE void add_panel(strip *s, panel p, bool together, const recipe *given, recipe how) {
  for (size_t v = 0;; v++) {
    UNROLL
    for (size_t i = 0; i < ROWS_AT_ONCE; i++)
      __builtin_prefetch(term_in(&p, THE_VALUES, ROWS_AT_ONCE + i), 0, 2);
    const panel one = p; // so that p itself stays in registers
    if (!(together && p.count >= WIDTH ? try_few_levels(s, v, &p, true, how)
                                       : try_few_levels(s, v, &p, false, how)))
      add_carefully(s, v, &one, given);
    if (p.count <= WIDTH)
      return;
    p.count -= WIDTH;
    UNROLL
    for (int k = 0; k < OPERAND_COUNT; k++)
      p.first[k] += WIDTH * p.apart[k];
  }
}

static void add_any_panel(strip *s, const reduction *r, panel p) {
  const recipe how = {r->finish.needs, true, r->skips_nan, r->first[THE_MASK], r->type, r->weight_type};
  const bool together = lies_together(r, THE_VALUES, r->kept.loop);
  if (is_plain(r)) {
    WITH_TYPE(r->type, add_panel(s, p, together, &how, plain_recipe(TYPE)));
  } else {
    WITH_TYPE(r->type, add_panel(s, p, together, &how, of_type(how, TYPE)));
  }
}

static void add_rows(strip *s, const reduction *r, group g) {
  const axis *inner = &r->summed.loop[0];
  for (int d = 0; d < sum_levels(r->finish.needs, term_type(r) == ULPSUM_F64); d++)
    deepen(&s->stacks[SUM_TOTAL][MAX_SCALE], s->count);
  for (int d = 0; has_products(r->finish.needs) && d < PRODUCT_LEVELS; d++)
    deepen(&s->stacks[PRODUCT_TOTAL][MAX_SCALE], s->count);
  while (g.begin < g.end) {
    const position at = locate(g.origin, &r->summed, g.begin, 0);
    const size_t left = MIN(g.end - g.begin, inner->length - g.begin % inner->length);
    panel p = {.apart = r->kept.loop[0].stride, .count = s->count, .n = MIN(left, ROWS_AT_ONCE)};
    for (int k = 0; k < OPERAND_COUNT; k++) {
      p.first[k] = r->first[k] ? r->first[k] + at.bytes[k] : (const char *)s; // an absent one has no stride
      p.stride[k] = inner->stride[k];
    }
    add_any_panel(s, r, p);
    g.begin += p.n;
  }
}
