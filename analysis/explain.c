#include "analysis/explain.h"

#include <stdio.h>
#include <stdlib.h>

#include "analysis/orders.h"

const char *sum_verdict_name(sum_verdict verdict) {
  return (const char *[]){"correct", "reproduced", "impossible", "plausible", "suspicious"}[verdict];
}

// Every value that prints as the claim does lies within this of given.value.
static double print_margin(const judgement *j) {
  return j->given.printed.digits && isfinite(j->given.value)
             ? half_digit(j->given.printed) + ulp_at(j->given.value, ULPSUM_F64) / 2
             : 0;
}

// "0" or "7" could stand for too much to count as a match, though the proof must still allow for it.
static double match_margin(const judgement *j) {
  return j->given.printed.digits >= (j->given.printed.integer ? 3 : 2) && j->given.value != 0
             ? print_margin(j)
             : 0;
}

static bool prints_alike(const judgement *j, double v) {
  return is_same(v, j->value) || fabs(v - j->given.value) <= match_margin(j);
}

static double lowest(const judgement *j) { return fmin(j->value, j->given.value - print_margin(j)); }
static double highest(const judgement *j) { return fmax(j->value, j->given.value + print_margin(j)); }

static void forget_orders(judgement *j) {
  while (j->order_count)
    free(j->orders[--j->order_count]);
  j->stalled_type = ULPSUM_DEFAULT;
}

typedef struct {
  const table *values;
  explanation *e;
  ulpsum_status status;
} inquiry;

// Orders that give the very value displace those that only print like it.
static bool note_match(inquiry *q, judgement *j, double sum, const char *name, const char *suffix) {
  const bool strict = is_same(sum, j->value);
  if (j->verdict == CORRECT || !prints_alike(j, sum) || (!strict && j->order_count && !j->as_printed))
    return false;
  if (strict && j->as_printed)
    forget_orders(j);
  j->as_printed = !strict;
  char **grown = realloc(j->orders, (j->order_count + 1) * sizeof *grown);
  j->orders = grown ? grown : j->orders;
  if (grown && asprintf(&grown[j->order_count], "%s%s", name, suffix) >= 0)
    j->order_count++;
  else
    q->status = ULPSUM_NO_MEMORY;
  return true;
}

// A sum has stalled if it stood still over values that add up to several of its last places.
static void note_stall(const inquiry *q, judgement *j, const order_result *order) {
  const bool backwards = order->kind == BACKWARD_LOOP;
  const size_t n = q->values->n;
  size_t at;
  loop_sum(q->values, order->accumulator, backwards, &at);
  double ignored = 0;
  for (size_t k = at; k < n; k++)
    ignored += table_value(q->values, backwards ? n - 1 - k : k);
  if (fabs(ignored) > 4 * ulp_at(order->sum, order->accumulator) && isfinite(order->sum))
    j->stalled_type = order->accumulator, j->stalled_at = at;
}

static void visit_order(void *context, const order_result *order) {
  inquiry *q = context;
  explanation *e = q->e;
  const ulpsum_type input = q->values->type;
  // Sorting can make errors far larger than any usual order's, and those would excuse bugs.
  if (order->accumulator == e->type && order->kind != SORTED_LOOP && isfinite(order->sum))
    e->worst_error = fmax(e->worst_error, fabs(error_of(&e->facts, order->sum)));
  for (judgement *j = e->results; j < e->results + e->result_count; j++) {
    const double stored = order->accumulator > input ? round_to(order->sum, input) : order->sum;
    const bool when_narrowed = is_same(stored, j->value) && !is_same(order->sum, j->value);
    const bool matched = when_narrowed
                             ? note_match(q, j, stored, order->name, ", then narrowed to the input's type")
                             : note_match(q, j, order->sum, order->name, "");
    j->usual_order |= matched && order->accumulator >= MIN(input, ULPSUM_F32);
    if (matched && (order->kind == FORWARD_LOOP || order->kind == BACKWARD_LOOP) && !j->stalled_type)
      note_stall(q, j, order);
  }
}

// Whether an accumulator of that type could give a result that is still open.
static bool is_worth_trying(const explanation *e, ulpsum_type accumulator) {
  for (const judgement *j = e->results; j < e->results + e->result_count; j++) {
    const bool fits = isnan(j->value) || ceil_to(lowest(j), accumulator) <= highest(j);
    const double reach =
        any_order_bound(&e->facts, accumulator) + print_margin(j) + ulp_at(j->value, e->facts.type);
    const bool too_far =
        accumulator > e->type && isfinite(j->value) && fabs(error_of(&e->facts, j->value)) > reach;
    if (j->verdict != CORRECT && fits && !too_far)
      return true;
  }
  return false;
}

static void search_orders(inquiry *q) {
  explanation *e = q->e;
  bool open = false;
  for (size_t r = 0; r < e->result_count; r++)
    open |= e->results[r].verdict != CORRECT;
  // The input's own accumulator comes first, and is always tried for the sake of worst_error.
  ulpsum_status status = open ? try_orders(q->values, e->type, visit_order, q) : ULPSUM_OK;
  for (ulpsum_type t = ULPSUM_F64; t >= ULPSUM_F16 && !status; t--)
    if (t != e->type && is_worth_trying(e, t))
      status = try_orders(q->values, t, visit_order, q);
  bool unmatched = false;
  for (size_t r = 0; r < e->result_count; r++)
    unmatched |= e->results[r].verdict != CORRECT && !e->results[r].order_count;
  if (unmatched && !status)
    status = try_sorted(q->values, e->type, visit_order, q);
  q->status = status ? status : q->status;
}

// A result for f32 values is taken as f32, unless no f32 value prints so.
static void take_claim(const explanation *e, judgement *j, claim given) {
  const bool single = e->type == ULPSUM_F32 && (could_be(given.value, given.printed, ULPSUM_F32) ||
                                                round_to(given.value, ULPSUM_F32) == given.value);
  *j = (judgement){.given = given, .verdict = SUSPICIOUS};
  j->type = given.type ? given.type : single ? ULPSUM_F32 : ULPSUM_F64;
  j->value = j->type == ULPSUM_F32 && !given.type ? given.as_f32 : given.value;
  const ulpsum_type types[] = {j->type, e->facts.type};
  for (size_t t = 0; t < LENGTH(types) && j->verdict != CORRECT; t++)
    if (is_same(j->value, rounded_sum(&e->facts, types[t])))
      j->verdict = CORRECT, j->type = types[t];
}

// A 16-bit result may come from a 16-bit tree, whose partial sums grow like a random walk's.
static double usual_error(const explanation *e, const judgement *j) {
  const sum_facts *f = &e->facts;
  const double walk = (f->positive + f->negative) / sqrt((double)MAX(f->n, 1)) * ceil_log2(f->n);
  const double tree = j->type == f->type && f->type < ULPSUM_F32 ? ldexp(walk, -type_precision(f->type)) : 0;
  return 4 * fmax(fmax(e->worst_error, tree), ulp_at(f->sum, j->type)) + f->likely_lost;
}

// A result that no order gives to the bit may still be the true sum, narrowed or printed short.
static void allow_for_output(const sum_facts *f, judgement *j) {
  const bool as_f32 = j->value == rounded_sum(f, ULPSUM_F32) && isnormal(j->value);
  if (as_f32 || prints_alike(j, rounded_sum(f, j->type)) || prints_alike(j, rounded_sum(f, f->type)) ||
      prints_alike(j, f->sum)) {
    forget_orders(j);
    j->verdict = CORRECT, j->as_printed = !as_f32, j->type = as_f32 ? ULPSUM_F32 : j->type;
  }
}

static void look_for_slip(const inquiry *q, judgement *j) {
  const explanation *e = q->e;
  const double by_rounding = every_order_is_exact(&e->facts, e->type) ? 0 : usual_error(e, j) / 2;
  const double by_printing = j->given.printed.integer ? 0 : print_margin(j);
  j->slip = find_slip(q->values, error_of(&e->facts, j->value), by_rounding + by_printing, &j->slipped);
}

// Few bits match by chance. So for wider input, this counts only if no slip fits as well.
static void allow_for_16_bit_output(inquiry *q, judgement *j) {
  const sum_facts *f = &q->e->facts;
  for (ulpsum_type t = ULPSUM_F16; t <= ULPSUM_BF16 && (!j->slip || f->type < ULPSUM_F32); t++)
    if (j->value == rounded_sum(f, t) && isnormal(j->value))
      note_match(q, j, j->value, "the true sum rounded to ", ulpsum_type_name(t));
}

static void grade(const explanation *e, judgement *j) {
  const double error = fabs(error_of(&e->facts, j->value)), usual = usual_error(e, j);
  j->verdict = j->order_count                                                  ? REPRODUCED
               : !is_possible(&e->facts, e->arithmetic, lowest(j), highest(j)) ? IMPOSSIBLE
               : error <= usual + match_margin(j)                              ? PLAUSIBLE
                                                                               : SUSPICIOUS;
  j->as_printed |= j->verdict == PLAUSIBLE && error > usual;
  j->overflowed &= j->verdict != IMPOSSIBLE;
  j->slip = j->verdict == PLAUSIBLE ? NO_SLIP : j->slip;
}

static void judge(inquiry *q, judgement *j) {
  const sum_facts *f = &q->e->facts;
  const bool matched_to_the_bit = j->order_count && !j->as_printed;
  if (j->verdict != CORRECT && !matched_to_the_bit)
    allow_for_output(f, j);
  const bool in_doubt = j->verdict != CORRECT && !j->usual_order;
  if (in_doubt && f->type < ULPSUM_F32 && round_to(j->value, f->type) == j->value)
    j->type = f->type;
  if (in_doubt && (!j->stalled_type || f->type >= ULPSUM_F32))
    look_for_slip(q, j);
  if (j->verdict != CORRECT && !matched_to_the_bit)
    allow_for_16_bit_output(q, j);
  j->ulps = fabs(ulps_of(f, j->value, j->type));
  j->overflowed = !isfinite(j->value) && !f->has_nan && !f->has_infinity && !f->has_minus_infinity;
  if (j->verdict != CORRECT)
    grade(q->e, j);
}

static ulpsum_status explain_as(const table *values, ulpsum_type arithmetic, const claim *claims,
                                size_t count, explanation *e) {
  *e = (explanation){
      .facts = find_facts(values), .arithmetic = arithmetic, .type = default_accumulator(values->type)};
  e->exact = rounded_sum(&e->facts, e->type);
  inquiry q = {values, e, ULPSUM_OK};
  for (ulpsum_method m = 0; ulpsum_method_name(m) && !q.status; m++) {
    uint64_t bits = 0;
    q.status = ulpsum_sum(values->data, values->n, values->type, &(ulpsum_options){.method = m}, &bits);
    e->method_sum[m] = load_value(&bits, 0, e->type);
  }
  if (q.status || !(e->results = calloc(MAX(count, 1), sizeof *e->results)))
    return q.status ? q.status : ULPSUM_NO_MEMORY;
  for (; e->result_count < count; e->result_count++)
    take_claim(e, &e->results[e->result_count], claims[e->result_count]);
  search_orders(&q);
  for (size_t r = 0; r < count; r++)
    judge(&q, &e->results[r]);
  return q.status;
}

// A match to the bit counts for more than a match as printed.
static int matches(const explanation *e) {
  int count = 0;
  for (const judgement *j = e->results; j < e->results + e->result_count; j++)
    count += j->verdict > REPRODUCED ? 0 : j->as_printed ? 1 : 2;
  return count;
}

ulpsum_status explain(const table *values, const claim *claims, size_t count, explanation *out) {
  bool could_be_f32 = values->type_is_guess && values->as_f32;
  for (size_t i = 0; i < values->n && could_be_f32; i++)
    could_be_f32 = could_be(table_value(values, i), values->printed[i], ULPSUM_F32);
  const print_format format = find_print_format(values->printed, values->n, 1);
  if (!could_be_f32 || !format.has_fractions || format.digits < 6)
    return explain_as(values, could_be_f32 ? ULPSUM_F32 : values->type, claims, count, out);

  // The text looks like printed f32. Still, if the results fit it better as f64, that is what it is.
  const table single = {
      .data = values->as_f32, .type = ULPSUM_F32, .n = values->n, .printed = values->printed};
  ulpsum_status status = explain_as(&single, ULPSUM_F32, claims, count, out);
  out->judged_as_f32 = true;
  if (status || matches(out) == 2 * (int)count)
    return status;
  explanation wide;
  status = explain_as(values, ULPSUM_F32, claims, count, &wide);
  const bool better = !status && matches(&wide) > matches(out);
  free_explanation(better ? out : &wide);
  *out = better ? wide : *out;
  return status;
}

void free_explanation(explanation *e) {
  for (size_t r = 0; r < e->result_count; r++) {
    forget_orders(&e->results[r]);
    free(e->results[r].orders);
  }
  free(e->results);
}

bool finds_fault(const explanation *e) {
  for (size_t r = 0; r < e->result_count; r++)
    if (e->results[r].verdict == IMPOSSIBLE || e->results[r].verdict == SUSPICIOUS)
      return true;
  return false;
}

const char *sign_name(const judgement *j) {
  static const char *const slips[] = {NULL, "dropped tail", "dropped head", "doubled tail", "doubled head"};
  return j->slip || !j->stalled_type ? slips[j->slip] : "stalled";
}
