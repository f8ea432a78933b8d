#include "analysis/explain/matches.h"

#include <stdio.h>
#include <stdlib.h>

double print_margin(const judgement *j) {
  return j->given.printed.digits && isfinite(j->given.value)
             ? half_digit(j->given.printed) + ulp_at(j->given.value, ULPSUM_F64) / 2
             : 0;
}

double match_margin(const judgement *j) {
  return j->given.printed.digits >= (j->given.printed.integer ? 3 : 2) && j->given.value != 0
             ? print_margin(j)
             : 0;
}

bool prints_alike(const judgement *j, double v) {
  return is_same(v, j->value) || fabs(v - j->given.value) <= match_margin(j);
}

void free_orders(judgement *j) {
  while (j->order_count)
    free(j->orders[--j->order_count]);
  free(j->orders);
  j->orders = NULL;
  j->stalled_type = ULPSUM_DEFAULT;
  j->by_chance = false;
}

// Orders that give the very value displace those that only print like it.
bool note_match(inquiry *q, judgement *j, double v, const char *name, const char *suffix) {
  const bool strict = is_same(v, j->value);
  if (!prints_alike(j, v) || (!strict && j->order_count && !j->as_printed))
    return false;
  if (strict && j->as_printed)
    free_orders(j);
  j->as_printed = !strict;
  char **grown = realloc(j->orders, (j->order_count + 1) * sizeof *grown);
  j->orders = grown ? grown : j->orders;
  if (grown && asprintf(&grown[j->order_count], "%s%s", name, suffix) >= 0)
    j->order_count++;
  else
    q->known.status = ULPSUM_NO_MEMORY;
  return true;
}

// What a program makes of a sum: it divides, or multiplies by the reciprocal, in the accumulator's type or a
// wider one. Of those this is the nearest to the result.
static double finished(const sum_facts *f, const judgement *j, double sum, ulpsum_type accumulator) {
  const double divisor = (double)f->divisor;
  const ulpsum_type wide = MAX(accumulator, ULPSUM_F32);
  const double ways[] = {narrowed(sum / narrowed(divisor, wide), wide),
                         narrowed(sum * narrowed(1 / divisor, wide), wide), narrowed(sum / divisor, wide),
                         narrowed(sum / divisor, accumulator), sum / divisor};
  double nearest = ways[0];
  for (size_t w = 1; w < LENGTH(ways); w++)
    nearest = fabs(ways[w] - j->value) < fabs(nearest - j->value) ? ways[w] : nearest;
  return nearest;
}

// A sum has stalled if it stood still over values that add up to several of its last places.
static bool has_stalled(const table *values, const order_result *order, ulpsum_type accumulator) {
  double ignored = 0;
  for (size_t k = order->stalled_at; k < values->n; k++)
    ignored += table_value(values, order->kind == BACKWARD_LOOP ? values->n - 1 - k : k);
  return fabs(ignored) > 4 * ulp_at(order->sum, accumulator) && isfinite(order->sum);
}

// How many steps of the grid that sums lie on, within `reach` of this one, are taken by other known sums.
// Cancellation makes that grid coarser than the type's, and the closest two sums show by how much.
static size_t taken_nearby(const order_list *known, double sum, int reach, double least_step) {
  double step = INFINITY;
  for (size_t k = 1; k < known->distinct_count; k++)
    step = fmin(step, known->distinct[k] - known->distinct[k - 1]);
  size_t count = 0;
  for (size_t k = 0; k < known->distinct_count; k++)
    count += known->distinct[k] != sum && fabs(known->distinct[k] - sum) <= reach * fmax(step, least_step);
  return count;
}

// A few values have few orders, and a plain loop is likely enough to be believed further into the crowd.
static bool is_evidence(const inquiry *q, const judgement *j, const order_list *known,
                        const order_result *order) {
  enum { FEW_VALUES = 16, NEAR_ULPS = 4, REACH = 8 };
  const sum_facts *f = &q->e->facts[j->of];
  if (f->n <= FEW_VALUES || j->stalled_type || !isfinite(j->value))
    return true;
  const double blur = j->as_printed ? 2 * match_margin(j) : 0;
  const double step = fmax(ulp_at(j->value, MIN(j->type, known->accumulator)), blur);
  const double steps_off = fabs(error_of(f, j->value)) / step;
  if (steps_off <= NEAR_ULPS)
    return false;
  return (order->kind == FORWARD_LOOP && steps_off > REACH) ||
         taken_nearby(known, order->sum, REACH, step * (double)f->divisor) < 2;
}

static void match_list(inquiry *q, judgement *j, const order_list *known) {
  const ulpsum_type input = q->values->type, accumulator = known->accumulator;
  for (const order_result *order = known->results; order < known->results + known->count; order++) {
    const double v = finished(&q->e->facts[j->of], j, order->sum, accumulator);
    const double stored = accumulator > input ? round_to(v, input) : v;
    const bool when_narrowed = is_same(stored, j->value) && !is_same(v, j->value);
    if (!note_match(q, j, when_narrowed ? stored : v, order->name,
                    when_narrowed ? ", then narrowed to the input's type" : ""))
      continue;
    j->usual_order |= accumulator >= MIN(input, ULPSUM_F32);
    const bool is_loop = order->kind == FORWARD_LOOP || order->kind == BACKWARD_LOOP;
    if (is_loop && !j->stalled_type && has_stalled(q->values, order, accumulator)) {
      j->stalled_type = accumulator;
      j->stalled_at = order->stalled_at;
    }
    j->by_chance = (j->by_chance || j->order_count == 1) && !is_evidence(q, j, known, order);
  }
}

// Whether an accumulator of that type could give the result.
static bool is_worth_trying(const explanation *e, const judgement *j, ulpsum_type accumulator) {
  const sum_facts *f = &e->facts[j->of];
  const double nearest_sum = round_to(j->value * (double)f->divisor, accumulator);
  const bool fits = isnan(j->value) || ceil_to(lowest(j), accumulator) <= highest(j) ||
                    prints_alike(j, finished(f, j, nearest_sum, accumulator));
  const double reach = any_order_bound(f, accumulator) + print_margin(j) + ulp_at(j->value, f->type);
  const bool too_far = accumulator > e->type && isfinite(j->value) && fabs(error_of(f, j->value)) > reach;
  return fits && !too_far;
}

void match_orders(inquiry *q, judgement *j) {
  explanation *e = q->e;
  const order_list *own = known_orders(&q->known, e->type);
  for (size_t k = 0; k < own->distinct_count; k++)
    e->worst_error = fmax(e->worst_error, fabs(error_of(&e->facts[OF_SUM], own->distinct[k])));
  match_list(q, j, own);
  for (ulpsum_type t = ULPSUM_F64; t >= ULPSUM_F16; t--)
    if (t != e->type && is_worth_trying(e, j, t))
      match_list(q, j, known_orders(&q->known, t));
  if (!j->order_count && is_possible(&e->facts[j->of], e->type, lowest(j), highest(j)))
    match_list(q, j, sorted_orders(&q->known));
}
