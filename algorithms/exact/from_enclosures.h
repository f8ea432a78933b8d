// A statistic from totals that are known only within their errors. Where that cannot prove the result, the
// totals are found exactly, for from_digits.h.
#pragma once

#include "algorithms/exact/enclosure.h"
#include "algorithms/exact/statistics.h"

// A head is NaN only if the exact total is.
typedef struct {
  enclosure sum, products;
  real skipped; // values that do not count
} enclosed_totals;

INLINE enclosed_totals no_totals(void) {
  const enclosed_totals t = {exactly(splat(-0.0)), exactly(splat(-0.0)), splat(0)};
  return t;
}

INLINE enclosed_totals merge_totals(enclosed_totals a, enclosed_totals b, terms kind) {
  if (has_sum(kind))
    a.sum = enclose_sum(a.sum, b.sum);
  if (has_products(kind))
    a.products = enclose_sum(a.products, b.products);
  a.skipped += b.skipped;
  return a;
}

// Normalised.
INLINE enclosure enclose_quantity(quantity q, enclosed_totals t, real count, int ddof) {
  if (q == THE_SUM || q == THE_PRODUCTS)
    return normalised(q == THE_SUM ? t.sum : t.products);
  if (q == THE_COUNT)
    return exactly(count);
  if (q == THE_PAIRS) {
    const real others = count - (double)ddof, pairs = count * others;
    return make_enclosure(pairs, fused(count, others, -pairs), splat(0));
  }
  const enclosure sum = normalised(t.sum), square = enclose_product(sum, sum);
  const enclosure scaled = enclose_product(normalised(t.products), exactly(count));
  const enclosure scatter = enclose_sum(scaled, make_enclosure(-square.head, -square.tail, square.error));
  return pick_enclosure((count == 1) & (sum.error < INFINITY), exactly(splat(0)), normalised(scatter));
}

// For a result narrower than a double, the whole formula can mostly be worked out in plain doubles. That
// cannot settle a tie. Precondition: there are enough values.
INLINE enclosure enclose_coarsely(enclosed_totals t, real count, formula f) {
  const real sum = t.sum.head + t.sum.tail;
  const real products = t.products.head + t.products.tail;
  real value = f.above == THE_SUM ? sum : products;
  real error = f.above == THE_SUM ? t.sum.error : t.products.error;
  if (f.above == THE_SCATTER) {
    value = fused(-sum, sum, count * products);
    error = count * error + (2 * absolute(sum) + t.sum.error) * t.sum.error +
            FEW_ROUNDINGS * fused(sum, sum, count * products);
  }
  if (f.below == THE_SUM) {
    const real inverse = 1 / sum;
    const real inherited = 2 * (error + absolute(value * inverse) * t.sum.error) * absolute(inverse);
    const truth is_safe = is_moderate(sum) & is_moderate(value) & (4 * t.sum.error < absolute(sum));
    error = error_unless(error + t.sum.error == 0, is_safe, inherited, splat(0));
    value *= inverse;
  } else if (f.below != JUST_ONE) {
    const real inverse = 1 / (f.below == THE_COUNT ? count : count * (count - (double)f.ddof));
    value *= inverse;
    error *= inverse;
  }
  if (f.is_root) {
    const real root = square_root(value);
    error = pick(error == 0, splat(0), pick(4 * error <= value, error / root, splat(INFINITY)));
    value = root;
  }
  return make_enclosure(value, splat(-0.0), error + FEW_ROUNDINGS * absolute(value));
}

// For n values, skipped ones included. Returns the correctly rounded result, as a double, in the lanes where
// *sure is true.
INLINE real certify_statistic(enclosed_totals t, double n, formula f, truth *sure) {
  const real count = n - t.skipped;
  *sure = (t.sum.error == 0) & (t.sum.tail == 0) & (count > 0);
  if (f.above == THE_SUM && f.below == JUST_ONE && all_of(*sure))
    return rounded_to(t.sum.head, f.result);

  if (f.result != ULPSUM_F64) {
    const real coarse = certify(enclose_coarsely(t, count, f), f.result, sure);
    *sure &= count > (double)MAX(too_few(f), 0);
    if (all_of(*sure))
      return coarse;
  }

  enclosure e = enclose_quantity(f.above, t, count, f.ddof);
  if (f.below != JUST_ONE)
    e = normalised(enclose_quotient(e, enclose_quantity(f.below, t, count, f.ddof)));
  if (f.is_root)
    e = normalised(enclose_root(e));
  const real result = certify(e, f.result, sure);

  const truth has_none = is_nan(t.sum.head) | is_nan(t.products.head) | (count <= (double)too_few(f));
  *sure |= has_none | (count == 0);
  return pick(has_none, splat(NAN), pick(count == 0, splat(0), result));
}
