// The public accumulator of squares or products, and its vector. docs/vector.md is the format's definition.
#pragma once

#include "algorithms/exact/accumulator.h"
#include "algorithms/exact/from_digits.h"

// `terms` is MOMENTS or WEIGHTED, or 0 while there are no values. The products are carried between calls.
INLINE bool moments_take(const ulpsum_moments *total, unsigned kind) {
  return !total->terms || !kind || total->terms == kind;
}

INLINE exact_totals moments_totals(ulpsum_moments *m) {
  const exact_totals t = {sum_digits(m->sum.digit), product_digits(m->digit), m->sum.seen, m->seen,
                          m->sum.count};
  return t;
}

INLINE ulpsum_status moments_merge(ulpsum_moments *total, const ulpsum_moments *other) {
  if (!moments_take(total, other->terms))
    return ULPSUM_OTHER_TERMS;
  total->terms |= other->terms;
  total->seen |= other->seen;
  for (int i = 0; i < PRODUCT_DIGITS; i++)
    total->digit[i] += other->digit[i];
  carry(product_digits(total->digit));
  accumulator_merge(&total->sum, &other->sum);
  return ULPSUM_OK;
}

// A version 1 vector under another tag; how many parts hold each kind of terms; then the products.
enum { VECTOR_SQUARED = ULPSUM_VECTOR_LENGTH, VECTOR_WEIGHTED, VECTOR_PRODUCTS };
#define VECTOR_TAG_V2 (VECTOR_TAG_V1 + 1)
static_assert(VECTOR_PRODUCTS + SEEN_KINDS + PRODUCT_DIGITS == ULPSUM_MOMENTS_LENGTH,
              "the layout is published");

INLINE void moments_export(const ulpsum_moments *total, int64_t *vector) {
  accumulator_export(&total->sum, VECTOR_TAG_V2, vector);
  vector[VECTOR_SQUARED] = total->terms == MOMENTS;
  vector[VECTOR_WEIGHTED] = total->terms == WEIGHTED;
  export_total(total->digit, PRODUCT_DIGITS, total->seen, vector + VECTOR_PRODUCTS);
}

// Whether that many values could have such a sum and such squares: n P - S S is never negative.
INLINE bool are_moments(ulpsum_moments m) {
  const exact_totals t = moments_totals(&m);
  if ((m.sum.seen | m.seen) & SEEN_NONFINITE)
    return true;
  const extent in_products = carry(t.products);
  if (!is_zero(in_products) && is_negative(t.products, in_products))
    return false;
  const extent in_scatter = make_scatter(t);
  return is_zero(in_scatter) || !is_negative(t.products, in_scatter);
}

INLINE ulpsum_status moments_import(ulpsum_moments *total, const int64_t *vector) {
  enum { REACHED_DIGITS = (2 * DOUBLE_BITS + COUNT_BITS) / DIGIT_BITS + 1 }; // by any sum of products
  ulpsum_moments found;
  if (accumulator_import(&found.sum, VECTOR_TAG_V2, vector))
    return ULPSUM_BAD_VECTOR;
  const int64_t filled = MIN(vector[VECTOR_PARTS], vector[VECTOR_VALUES]);
  const int64_t squared = vector[VECTOR_SQUARED], weighted = vector[VECTOR_WEIGHTED];
  if (MIN(squared, weighted) < 0 || MAX(squared, weighted) > filled || (filled && !squared && !weighted) ||
      !total_is_valid(vector + VECTOR_PRODUCTS, PRODUCT_DIGITS, filled, 0))
    return ULPSUM_BAD_VECTOR;
  if (squared && weighted)
    return ULPSUM_OTHER_TERMS;
  found.terms = squared ? MOMENTS : weighted ? WEIGHTED : 0;
  found.seen = import_total(product_digits(found.digit), vector + VECTOR_PRODUCTS);
  if (carry(product_digits(found.digit)).high > REACHED_DIGITS || (squared && !are_moments(found)))
    return ULPSUM_BAD_VECTOR;
  *total = found;
  return ULPSUM_OK;
}
