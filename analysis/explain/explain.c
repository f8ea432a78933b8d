// Decides how to read each result: as a sum or a mean, and in which type.
#include "analysis/explain/explain.h"

#include <stdlib.h>
#include <strings.h>

#include "analysis/explain/judge.h"
#include "analysis/explain/matches.h"

const char *sum_verdict_name(sum_verdict verdict) {
  return (const char *[]){"correct", "reproduced", "impossible", "plausible", "suspicious"}[verdict];
}

const char *statistic_name(statistic of) { return of == OF_MEAN ? "mean" : "sum"; }

statistic parse_statistic(const char *text) {
  return !strcasecmp(text, "sum") ? OF_SUM : !strcasecmp(text, "mean") ? OF_MEAN : OF_EITHER;
}

// How well a reading accounts for a result. A match to the bit counts for more than a match as printed.
static int merit(const judgement *j) {
  if (is_fault(j))
    return 0;
  return j->verdict == PLAUSIBLE ? 1 : j->as_printed ? 2 : 3;
}

enum { FULL_MERIT = 3 };

static judgement keep_one(judgement first, judgement second, bool keep_second) {
  free_orders(keep_second ? &first : &second);
  return keep_second ? second : first;
}

// NumPy prints a 16-bit value with the fewest digits that tell it from its neighbours: 49950.0 for 49952.
static judgement judge_in_best_type(inquiry *q, claim given, statistic of) {
  const ulpsum_type input = q->values->type;
  const judgement plain = judge(q, given, of);
  const double nearest = round_to(given.value, input);
  if (merit(&plain) == FULL_MERIT || given.type || input >= ULPSUM_F32 || nearest == given.value ||
      !could_be(given.value, given.printed, input))
    return plain;
  const judgement narrow = judge(q, (claim){.value = nearest, .type = input}, of);
  return keep_one(plain, narrow, merit(&narrow) > merit(&plain));
}

static bool is_near(double value, double truth) { return fabs(value - truth) <= fabs(truth) / 10; }

// A result is a sum, unless it fits the mean and is a poor sum.
static judgement judge_as_either(inquiry *q, claim given) {
  const sum_facts *f = &q->e->facts[OF_MEAN];
  judgement as_sum = judge_in_best_type(q, given, OF_SUM);
  if (merit(&as_sum) > 1 || f->n < 2 || given.value == 0 || !isfinite(given.value))
    return as_sum;
  const judgement as_mean = judge_in_best_type(q, given, OF_MEAN);
  const bool is_near_mean = is_near(given.value, f->truth);
  const bool is_matched = merit(&as_mean) > 1 && (is_near_mean || as_mean.stalled_type);
  const bool fits = is_matched || (is_fault(&as_sum) && (is_near_mean || as_mean.is_over_less));
  const bool is_small_slip = as_sum.slip && as_sum.slipped <= f->n / 2;
  as_sum.is_also_mean = is_small_slip && is_matched;
  return keep_one(as_sum, as_mean, fits && !is_small_slip);
}

// Beside results that are means, and none that is a sum, one that fits neither is a wrong mean.
static void judge_strays_as_means(inquiry *q) {
  judgement *results = q->e->results, *end = results + q->e->result_count;
  size_t fitting[OF_MEAN + 1] = {0};
  for (const judgement *j = results; j < end; j++)
    fitting[j->of] += !is_fault(j) || j->slip;
  for (judgement *j = results; j < end && fitting[OF_MEAN] && !fitting[OF_SUM]; j++)
    if (j->of == OF_SUM)
      *j = keep_one(*j, judge_in_best_type(q, j->given, OF_MEAN), true);
}

static ulpsum_status run_methods(const table *values, explanation *e) {
  const sum_facts *f = &e->facts[e->of];
  e->exact = rounded_truth(f, e->type);
  for (ulpsum_method m = 0; ulpsum_method_name(m); m++) {
    uint64_t bits = 0;
    const ulpsum_status status =
        ulpsum_sum(values->data, values->n, values->type, &(ulpsum_options){.method = m}, &bits);
    if (status)
      return status;
    const double quotient = load_value(&bits, 0, e->type) / (double)f->divisor;
    e->by_method[m] = m == ULPSUM_EXACT ? e->exact : narrowed(quotient, e->type);
  }
  return ULPSUM_OK;
}

typedef struct {
  statistic asked;
  const claim *claims;
  size_t count;
} question;

static ulpsum_status explain_as(const table *values, ulpsum_type arithmetic, question asking,
                                explanation *e) {
  *e = (explanation){.asked = asking.asked,
                     .arithmetic = arithmetic,
                     .of = asking.asked ? asking.asked : OF_SUM,
                     .type = default_accumulator(values->type)};
  e->facts[OF_SUM] = find_facts(values);
  e->facts[OF_MEAN] = divided_by(&e->facts[OF_SUM], values->n);
  const ulpsum_status status = run_methods(values, e);
  if (status || !(e->results = calloc(MAX(asking.count, 1), sizeof *e->results)))
    return status ? status : ULPSUM_NO_MEMORY;
  inquiry q = {.values = values, .e = e, .known = {.values = values}};
  for (const claim *c = asking.claims; c < asking.claims + asking.count; c++)
    e->results[e->result_count++] = e->asked ? judge_in_best_type(&q, *c, e->asked) : judge_as_either(&q, *c);
  if (!e->asked)
    judge_strays_as_means(&q);
  free_catalogue(&q.known);
  return q.known.status;
}

static size_t matches(const explanation *e) {
  size_t total = 0;
  for (const judgement *j = e->results; j < e->results + e->result_count; j++)
    total += (size_t)MAX(merit(j) - 1, 0);
  return total;
}

ulpsum_status explain(const table *values, statistic asked, const claim *claims, size_t count,
                      explanation *out) {
  const question asking = {asked, claims, count};
  bool could_be_f32 = values->type_is_guess && values->as_f32;
  for (size_t i = 0; i < values->n && could_be_f32; i++)
    could_be_f32 = could_be(table_value(values, i), values->printed[i], ULPSUM_F32);
  const print_format format = find_print_format(values->printed, values->n);
  if (!could_be_f32 || !format.has_fractions || format.digits < 6)
    return explain_as(values, could_be_f32 ? ULPSUM_F32 : values->type, asking, out);

  // The text looks like printed f32. Still, if the results fit it better as f64, that is what it is.
  const table single = {
      .data = values->as_f32, .type = ULPSUM_F32, .n = values->n, .printed = values->printed};
  ulpsum_status status = explain_as(&single, ULPSUM_F32, asking, out);
  out->judged_as_f32 = true;
  if (status || matches(out) == (FULL_MERIT - 1) * count)
    return status;
  explanation wide;
  status = explain_as(values, ULPSUM_F32, asking, &wide);
  const bool better = !status && matches(&wide) > matches(out);
  free_explanation(better ? out : &wide);
  *out = better ? wide : *out;
  return status;
}

void free_explanation(explanation *e) {
  for (size_t r = 0; r < e->result_count; r++)
    free_orders(&e->results[r]);
  free(e->results);
}

bool finds_fault(const explanation *e) {
  for (size_t r = 0; r < e->result_count; r++)
    if (is_fault(&e->results[r]))
      return true;
  return false;
}

const char *sign_name(const judgement *j) {
  static const char *const slips[] = {NULL, "dropped tail", "dropped head", "doubled tail", "doubled head"};
  return j->is_over_less ? "n - 1" : j->slip || !j->stalled_type ? slips[j->slip] : "stalled";
}
