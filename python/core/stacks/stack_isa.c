// Makes stacks from the terms of a reduction, or from other stacks.
#include "kernels/cpu/exact/panels.h"
#include "kernels/cpu/exact/tallies.h"
#include "python/core/stacks/strip.h"

// From this length, a result whose values lie near each other is quicker to add up alone, in digits.
enum { LONG_ROW = 192 };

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

INLINE void add_products(strip *s, size_t v, real x, real y, bool are_doubles) {
  real product = x * y;
  if (are_doubles) {
    const truth is_tiny = (absolute(product) < LEAST_PRODUCT) & (x != 0) & (y != 0);
    const truth is_extreme = is_tiny | (absolute(product) >= SAFE_SIZE);
    const real lost = fused(x, y, -product);
    if (any_of(is_extreme))
      product = add_extremes(s, PRODUCT_TOTAL, v, x, y, is_extreme);
    add_to_stack(s, PRODUCT_TOTAL, 0, v, pick(~is_extreme & (absolute(lost) > 0), lost, splat(-0.0)));
  }
  add_to_stack(s, PRODUCT_TOTAL, 0, v, product);
}

// Adds the first term of each of the panel's results, which are those of vector v.
INLINE void add_vector(strip *s, size_t v, const panel *p, bool together, recipe how) {
  const bool are_doubles = common_type(how.type, how.weight_type) == ULPSUM_F64;
  real x = load_across(p, THE_VALUES, 0, together, how.type);
  real factor = has_weights(how.kind) ? load_any(p, THE_WEIGHTS, 0, how.weight_type) : x;
  truth is_out = how.skips_nan ? is_nan(x) : (truth){0};
  if (how.has_mask)
    is_out |= is_masked(p, 0);
  if ((how.skips_nan || how.has_mask) && any_of(is_out)) {
    x = pick(is_out, splat(-0.0), x);
    factor = has_weights(how.kind) ? pick(is_out, splat(0), factor) : x;
    add_to_stack(s, COUNT_TOTAL, 0, v, pick(is_out, splat(-1), splat(0)));
  }
  if (has_sum(how.kind))
    add_values(s, v, factor, are_doubles);
  if (has_products(how.kind))
    add_products(s, v, x, factor, are_doubles);
}

// Adds one term to each result. `next` is where the next such row's values are.
INLINE void add_row(strip *s, const reduction *r, position at, const char *next, recipe how) {
  const axis across = r->kept.loop[0];
  const bool together = lies_together(r, THE_VALUES, &across);
  panel p = {.apart = across.stride, .count = s->count};
  for (int k = 0; k < OPERAND_COUNT; k++)
    p.first[k] = r->first[k] ? r->first[k] + at.bytes[k] : (const char *)s; // an absent one has no stride
  for (size_t v = 0;; v++) {
    __builtin_prefetch(next + v * WIDTH * type_bytes(how.type));
    if (together && p.count >= WIDTH)
      add_vector(s, v, &p, true, how);
    else
      add_vector(s, v, &p, false, how);
    if (p.count <= WIDTH)
      return;
    p.count -= WIDTH;
    UNROLL
    for (int k = 0; k < OPERAND_COUNT; k++)
      p.first[k] += WIDTH * across.stride[k];
  }
}

INLINE recipe of_type(recipe how, ulpsum_type t) {
  how.type = t;
  return how;
}

static void add_rows(strip *s, const reduction *r, group g) {
  for (size_t i = g.begin; i < g.end; i++) {
    const position at = locate(g.origin, &r->summed, i, 0);
    const char *next = r->first[THE_VALUES] + advance(at, r->summed.loop, i + 1 < g.end).bytes[THE_VALUES];
    if (is_plain(r)) {
      WITH_TYPE(r->type, add_row(s, r, at, next, plain_recipe(TYPE)));
    } else {
      const recipe how = {r->finish.needs, true, r->skips_nan, r->first[THE_MASK], r->type, r->weight_type};
      WITH_TYPE(r->type, add_row(s, r, at, next, of_type(how, TYPE)));
    }
  }
}

// Two digits together would not fit a double.
static void add_tally(strip *s, int total, size_t i, tally found) {
  const double special = sums_to_nan(found.seen) ? NAN : found.seen & SEEN_INFINITY ? INFINITY : -INFINITY;
  add_scaled(s, total, i, found.seen & SEEN_NONFINITE ? special : found.seen & SEEN_PLUS ? 0.0 : -0.0, 0);
  const extent used = carry(found.sum);
  for (int d = used.low; d < used.high; d++)
    if (found.sum.digit[d])
      add_scaled(s, total, i, (double)found.sum.digit[d], found.sum.least + d * DIGIT_BITS);
}

static void add_each_alone(strip *s, const reduction *r, group g) {
  reduction one = *r;
  if (r->grouping.kind) {
    one.summed.count = one.summed.loop[0].length = g.end - g.begin;
    g.origin = member_at(r, g.origin, g.begin);
  }
  for (size_t i = 0; i < s->count; i++) {
    int64_t sum[ULPSUM_DIGITS] = {0}, products[PRODUCT_DIGITS] = {0};
    tallies found = {.sum = {sum_digits(sum)}, .products = {product_digits(products)}};
    ulps_add_exactly(&found, &one, advance(g.origin, r->kept.loop, i));
    if (has_sum(r->finish.needs))
      add_tally(s, SUM_TOTAL, i, found.sum);
    if (has_products(r->finish.needs))
      add_tally(s, PRODUCT_TOTAL, i, found.products);
    if (found.skipped)
      add_scaled(s, COUNT_TOTAL, i, -(double)found.skipped, 0);
  }
}

static bool stack_strip(strip *s, const reduction *r, position first) {
  const bool are_rows = r->kept.count == 1 || stride_rank(r->summed.loop) < stride_rank(r->kept.loop);
  for (size_t number = 0; number < r->outputs; number++) {
    const group g = r->grouping.kind ? group_at(r, first, number) : (group){first, 0, r->summed.count};
    if (are_rows && g.end - g.begin >= LONG_ROW)
      add_each_alone(s, r, g);
    else
      add_rows(s, r, g);
    if (!empty_strip(s, g.origin.result, r->kept.loop[0].step))
      return false;
  }
  return true;
}

static bool stack_terms(const reduction *r, level_source source) {
  const axis *across = &r->kept.loop[0];
  strip *s = new_strip(source);
  bool is_done = s;
  for (size_t run = 0; is_done && run * across->length < r->kept.count; run++)
    for (size_t first = 0; is_done && first < across->length; first += STRIP) {
      s->count = MIN(across->length - first, STRIP);
      is_done = stack_strip(s, r, advance(locate(the_origin(), &r->kept, run, 1), across, first));
    }
  free(s);
  return is_done;
}

static void add_level(strip *s, level given, size_t first) {
  const double *x = given.values + first;
  const size_t whole = s->count / WIDTH, rest = s->count % WIDTH;
  for (size_t v = 0; v < whole; v++)
    add_to_stack(s, given.total, given.scale, v, load(x, v * WIDTH, ULPSUM_F64));
  if (rest)
    add_to_stack(s, given.total, given.scale, whole, load_partly(x + whole * WIDTH, rest, ULPSUM_F64));
}

static bool merge_stacks(level_list given, level_source source) {
  strip *s = new_strip(source);
  bool is_done = s;
  for (size_t first = 0; is_done && first < given.results; first += STRIP) {
    s->count = MIN(given.results - first, STRIP);
    for (size_t k = 0; k < given.count; k++)
      add_level(s, given.levels[k], first);
    is_done = empty_strip(s, first, 1);
  }
  free(s);
  return is_done;
}

const stackers FOR_ISA(stackers) = {stack_terms, merge_stacks};
