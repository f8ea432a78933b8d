// Makes stacks from the terms of a reduction, or from other stacks.
#include "kernels/cpu/exact/tallies.h"
#include "python/core/stacks/levels.h"
#include "python/core/stacks/rows.h"

// From this length, a result whose values lie near each other is quicker to add up alone, in digits.
enum { LONG_ROW = 192 };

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

static void add_level(strip *s, stack_level given, size_t first) {
  const size_t count = s->count;
  for (size_t i = 0; i < count; i += WIDTH)
    add_to_stack(s, given.total, given.scale, i / WIDTH,
                 load_level(&given, first + i, MIN(count - i, WIDTH)));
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
