// A statistic from stacks: certified from their enclosures, or else found in digits.
#include "algorithms/exact/from_digits.h"
#include "algorithms/exact/from_enclosures.h"
#include "python/core/stacks/levels.h"

// Returns the value's SEEN_ flags. A scaled value may have zeros below the least digit, but nothing else.
static unsigned deposit_scaled(digits d, double value, int scale) {
  if (isfinite(value) && value != 0) {
    const term t = decompose(double_bits(value), ULPSUM_F64);
    const int exponent = t.exponent + scale * SCALE_BITS;
    const int zeros = MAX(d.least - exponent, 0);
    deposit(d, t.mantissa >> zeros, exponent + zeros);
  }
  return classify(double_bits(value), ULPSUM_F64);
}

static __attribute__((noinline)) uint64_t round_in_digits(level_list given, size_t i, uint64_t count,
                                                          formula f) {
  int64_t sum[ULPSUM_DIGITS] = {0}, products[PRODUCT_DIGITS] = {0};
  exact_totals t = {sum_digits(sum), product_digits(products), 0, 0, count};
  for (const stack_level *l = given.levels; l < given.levels + given.count; l++)
    if (l->total == SUM_TOTAL)
      t.sum_seen |= deposit_scaled(t.sum, load_value(l->values, i, l->type), l->scale);
    else if (l->total == PRODUCT_TOTAL)
      t.products_seen |= deposit_scaled(t.products, load_value(l->values, i, l->type), l->scale);
  return round_statistic(t, f, (int64_t[SPARE_DIGITS]){0});
}

INLINE enclosure with_level(enclosure e, real x, int scale) {
  return scale ? make_enclosure(e.head, e.tail, pick(x == 0, e.error, splat(INFINITY)))
               : enclose_addition(e, x);
}

INLINE enclosed_totals enclose_levels(level_list given, size_t first, size_t lanes) {
  enclosed_totals t = no_totals();
  for (const stack_level *l = given.levels; l < given.levels + given.count; l++) {
    const real x = load_level(l, first, lanes);
    if (l->total == SUM_TOTAL)
      t.sum = with_level(t.sum, x, l->scale);
    else if (l->total == PRODUCT_TOTAL)
      t.products = with_level(t.products, x, l->scale);
    else
      t.skipped -= x;
  }
  return t;
}

static void round_stacks(level_list given, uint64_t count, formula f, void *results) {
  for (size_t first = 0; first < given.results; first += WIDTH) {
    const size_t lanes = MIN(given.results - first, WIDTH);
    const enclosed_totals t = enclose_levels(given, first, lanes);
    truth sure;
    const real result = certify_statistic(t, (double)count, f, &sure);
    for (size_t l = 0; l < lanes; l++)
      if (sure[l])
        store_one(results, first + l, f.result, result[l]);
      else
        store_bits(results, first + l, f.result,
                   round_in_digits(given, first + l, count - (uint64_t)(int64_t)t.skipped[l], f));
  }
}

const stack_rounders FOR_ISA(stack_rounders) = {round_stacks};
