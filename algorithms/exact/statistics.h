// Each statistic as a formula on two exact totals: S, a sum of values, and P, a sum of products.
#pragma once

#include "algorithms/formats.h"

// What is added up, for values x and weights w.
typedef enum {
  VALUES,   // S = sum of x
  SQUARES,  // P = sum of x x
  MOMENTS,  // both of those
  PRODUCTS, // P = sum of x w
  WEIGHTED  // that, and S = sum of w
} terms;

INLINE bool has_sum(terms t) { return t != SQUARES && t != PRODUCTS; }
INLINE bool has_products(terms t) { return t != VALUES; }
INLINE bool has_weights(terms t) { return t == PRODUCTS || t == WEIGHTED; }

// The parts of a formula, for n values.
typedef enum {
  JUST_ONE,
  THE_COUNT,    // n
  THE_SUM,      // S
  THE_PRODUCTS, // P
  THE_SCATTER,  // n P - S S
  THE_PAIRS     // n (n - ddof)
} quantity;

// The result is above / below, or its square root, rounded once.
typedef struct {
  terms needs;
  quantity above, below;
  bool is_root;
  int ddof;
  ulpsum_type result;
} formula;

typedef struct {
  const char *name; // null past the last
  terms needs;
  quantity above, below;
  bool is_root;
} statistic_definition;

static inline statistic_definition statistic_row(ulpsum_statistic statistic) {
  static const statistic_definition rows[] = {
      // in the order of ulpsum_statistic
      {"sum", VALUES, THE_SUM, JUST_ONE, false},       {"mean", VALUES, THE_SUM, THE_COUNT, false},
      {"var", MOMENTS, THE_SCATTER, THE_PAIRS, false}, {"std", MOMENTS, THE_SCATTER, THE_PAIRS, true},
      {"norm", SQUARES, THE_PRODUCTS, JUST_ONE, true}, {NULL, VALUES, JUST_ONE, JUST_ONE, false}};
  return rows[MIN((size_t)statistic, LENGTH(rows) - 1)];
}

INLINE formula sum_formula(quantity below, ulpsum_type result) {
  const formula f = {VALUES, THE_SUM, below, false, 0, result};
  return f;
}

INLINE formula dot_formula(ulpsum_type result) {
  const formula f = {PRODUCTS, THE_PRODUCTS, JUST_ONE, false, 0, result};
  return f;
}

// With weights, each value becomes a product, and the count becomes the sum of the weights.
static inline ulpsum_status make_formula(ulpsum_statistic statistic, bool is_weighted, int ddof,
                                         ulpsum_type result, formula *f) {
  const statistic_definition row = statistic_row(statistic);
  const bool is_mean = row.below == THE_COUNT;
  const formula plain = {row.needs, row.above, row.below, row.is_root, ddof, result};
  const formula weighted = {
      is_mean ? WEIGHTED : PRODUCTS, THE_PRODUCTS, is_mean ? THE_SUM : JUST_ONE, false, 0, result};
  *f = is_weighted ? weighted : plain;
  if (!row.name)
    return ULPSUM_BAD_STATISTIC;
  if (is_weighted && row.needs != VALUES)
    return ULPSUM_BAD_WEIGHTS;
  return ddof < 0 ? ULPSUM_BAD_DDOF : ULPSUM_OK;
}

// A formula has no value for this many values or fewer. -1 if it has one even for none.
INLINE int too_few(formula f) { return f.below == THE_PAIRS ? f.ddof : f.below == JUST_ONE ? -1 : 0; }
