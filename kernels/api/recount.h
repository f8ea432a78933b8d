// The full pass for one result, in one thread, with digits of its own.
#pragma once

#include "algorithms/exact/from_digits.h"
#include "algorithms/exact/products.h"
#include "kernels/api/terms.h"

typedef struct {
  exact_totals totals;
  ulpsum_type type; // which holds every term
  int64_t *spare;
} recount;

// The room that any recount needs. All but those of products of doubles do with ULPSUM_DIGITS.
enum { RECOUNT_DIGITS = ULPSUM_DIGITS + PRODUCT_DIGITS + SPARE_DIGITS };
static_assert(4 * NARROW_DIGITS + QUOTIENT_DIGITS <= ULPSUM_DIGITS, "narrow products must fit");

INLINE ulpsum_type recount_type(const reduction *r) {
  return r->grouping.adds_to_results ? common_type(r->type, r->finish.result) : term_type(r);
}

INLINE bool recounts_in_few_digits(const reduction *r) {
  return recount_type(r) != ULPSUM_F64 || !has_products(r->finish.needs);
}

INLINE recount start_recount(const reduction *r, int64_t *digit) {
  const digits sum = digits_for(recount_type(r), digit);
  const digits products = {digit + sum.length, has_products(r->finish.needs) ? 2 * sum.length : 0,
                           2 * sum.least};
  for (int i = 0; i < sum.length + products.length; i++)
    digit[i] = 0;
  const recount c = {{sum, products, 0, 0, 0}, recount_type(r), products.digit + products.length};
  return c;
}

// Adds the term, or takes it off again. Precondition: it counts. Sets the SEEN_ flags to its own.
INLINE void deposit_term(recount *c, const reduction *r, raw_term t, bool takes_off) {
  const terms kind = r->finish.needs;
  const uint64_t x = convert_bits(t.x, r->type, c->type);
  const uint64_t factor = has_weights(kind) ? convert_bits(t.weight, r->weight_type, c->type) : x;
  const uint64_t signed_factor = factor ^ (takes_off ? sign_bit(c->type) : 0);
  exact_totals *totals = &c->totals;
  if (has_sum(kind))
    deposit_value(totals->sum, signed_factor, c->type);
  if (has_products(kind))
    deposit_product(totals->products, x, signed_factor, c->type);
  totals->sum_seen = has_sum(kind) ? classify(factor, c->type) : 0;
  totals->products_seen = has_products(kind) ? classify_product(x, factor, c->type) : 0;
  totals->count += takes_off ? -1 : 1;
}

INLINE void recount_term(recount *c, const reduction *r, raw_term t) {
  if (!term_counts(r, t))
    return;
  const exact_totals before = c->totals;
  deposit_term(c, r, t, false);
  c->totals.sum_seen |= before.sum_seen;
  c->totals.products_seen |= before.products_seen;
  if (c->totals.count % DEPOSITS_BETWEEN_CARRIES == 0) {
    carry(c->totals.sum);
    carry(c->totals.products);
  }
}

// For a grouping that adds to its results.
INLINE void deposit_old_result(exact_totals *totals, const void *results, size_t index, ulpsum_type type) {
  totals->sum_seen |= deposit_value(totals->sum, load_bits(results, index, type), type);
  totals->count++;
}

INLINE void recount_group(const reduction *r, group g, void *results, int64_t *digit) {
  recount c = start_recount(r, digit);
  for (size_t j = g.begin; j < g.end; j++)
    recount_term(&c, r, load_term(r, member_at(r, g.origin, j)));
  if (r->grouping.adds_to_results)
    deposit_old_result(&c.totals, results, g.origin.result, r->finish.result);
  store_bits(results, g.origin.result, r->finish.result, round_statistic(c.totals, r->finish, c.spare));
}
