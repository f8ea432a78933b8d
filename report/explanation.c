#include "report/report.h"

#include <stdlib.h>

enum { ORDERS_SHOWN = 3 };
#define HEAVY_CANCELLATION 1e4

static void report_orders(FILE *out, const judgement *j) {
  if (j->by_chance) {
    say(out, 2,
        "Rounding explains it: %zu of the known orders give%s it. But hundreds were tried, so a match this "
        "close is likely chance, and does not tell which order was used.",
        j->order_count, j->order_count == 1 ? "s" : "");
    return;
  }
  say(out, 2,
      "%s:", j->as_printed ? "These orders give a value that prints so" : "These very bits come from");
  for (size_t k = 0; k < MIN(j->order_count, ORDERS_SHOWN); k++)
    say(out, 4, "%s", j->orders[k]);
  if (j->order_count > ORDERS_SHOWN)
    say(out, 4, "and %zu more", j->order_count - ORDERS_SHOWN);
}

static void report_proof(FILE *out, const explanation *e, const judgement *j) {
  const sum_facts *f = &e->facts[j->of];
  const char *type = ulpsum_type_name(e->arithmetic);
  if (!isfinite(f->truth) && (f->has_nan || f->has_infinity || f->has_minus_infinity))
    say(out, 2, "The values include %s, which no order can turn into this.",
        f->has_nan ? "a NaN" : "an infinity");
  else if (every_order_is_exact(f, e->arithmetic))
    say(out, 2, "Every order is exact on this data, in %s or wider, so this is a bug.", type);
  else if (!isfinite(j->value))
    say(out, 2, "No order in %s or wider can overflow so on this data: this is a bug.", type);
  else
    say(out, 2, "It is off by %s, and no order in %s or wider can be off by more than %s%s: this is a bug.",
        roughly(fabs(error_of(f, j->value))).text, type, roughly(any_order_bound(f, e->arithmetic)).text,
        f->lost > 0 ? ", even allowing for the digits that the text has lost" : "");
}

// People doubt a right answer when it is less tidy than the decimal sum.
static void report_correct(FILE *out, const explanation *e, const judgement *j) {
  char tidy[32];
  snprintf(tidy, sizeof tidy, "%.*g", j->type == ULPSUM_F64 ? 12 : 4, j->value);
  const double gap = j->value - round_to(strtod(tidy, NULL), j->type);
  if (e->facts[j->of].lost > 0 && gap != 0 && fabs(gap) <= 2 * ulp_at(j->value, j->type))
    say(out, 2,
        "It is right, although %s looks tidier: the decimal inputs are stored in binary, on balance slightly "
        "%s.",
        tidy, gap > 0 ? "high" : "low");
}

static void report_signs(FILE *out, const explanation *e, const judgement *j) {
  static const char *const slips[] = {[DROPPED_TAIL] = "without the last",
                                      [DROPPED_HEAD] = "without the first",
                                      [DOUBLED_TAIL] = "with a second copy of the last",
                                      [DOUBLED_HEAD] = "with a second copy of the first"};
  if (j->stalled_type)
    say(out, 2,
        "The %s accumulator stopped growing after %zu of the %zu values: each of the rest was too small to "
        "change it.",
        ulpsum_type_name(j->stalled_type), j->stalled_at, e->facts[j->of].n);
  if (j->overflowed)
    say(out, 2, "The values are all finite, so this is an overflow.");
  if (j->slip)
    say(out, 2, "It is the sum %s %zu value%s%s: check the loop's bounds and the last block.", slips[j->slip],
        j->slipped, plural((double)j->slipped), j->of == OF_MEAN ? ", over n" : "");
  if (j->is_over_less)
    say(out, 2, "It is the sum over n - 1, which is %zu, and not over n: check the count.",
        e->facts[j->of].n - 1);
}

static const char *asking_for(statistic of, interface used) {
  if (used == IN_COMMAND)
    return of == OF_MEAN ? "give --of mean" : "give --of sum";
  return of == OF_MEAN ? "pass of=\"mean\"" : "pass of=\"sum\"";
}

static void report_verdict(FILE *out, const explanation *e, const judgement *j, const char *label) {
  const char *type = ulpsum_type_name(j->type), *of = statistic_name(j->of);
  const phrase opening =
      phrased("%.300s is %s%s", label, sum_verdict_name(j->verdict), j->of != e->of ? " as the mean" : "");
  if (j->verdict == CORRECT && j->as_printed)
    say(out, 0,
        "%s as far as it was printed: taken to stand for every value that prints so, it includes the true "
        "%s, rounded.",
        opening.text, of);
  else if (j->verdict == CORRECT)
    say(out, 0, "%s: it is the true %s, rounded once to %s.", opening.text, of, type);
  else if (!isfinite(j->ulps))
    say(out, 0, "%s.", opening.text);
  else
    say(out, 0, "%s: it is %s ulps of %s too %s.", opening.text, roughly(j->ulps).text, type,
        error_of(&e->facts[j->of], j->value) > 0 ? "high" : "low");
  if (j->as_printed && j->verdict != CORRECT)
    say(out, 2, "It was taken to stand for every value that prints so.");
}

static void report_unmatched(FILE *out, const explanation *e, const judgement *j) {
  const sum_facts *f = &e->facts[j->of];
  const double divisor = (double)f->divisor, worst = e->worst_error / divisor;
  const word reach = roughly(worst / ulp_at(f->truth, j->type));
  if (j->verdict == PLAUSIBLE)
    say(out, 2, "No known order gives it. Their errors here reach %s ulps, so rounding can explain it.",
        reach.text);
  else
    say(out, 2,
        "No known order gives it%s. Their errors here reach %s ulps. A bug is likely, though that "
        "cannot be proved.",
        fabs(j->value) < fabs(f->truth) / 10 ? ", and it has lost nearly everything" : "", reach.text);
  if (f->likely_lost > e->worst_error)
    say(out, 2, "The digits that the text has lost can add about %s to that.",
        roughly(f->likely_lost / divisor).text);
}

static void report_result(FILE *out, const explanation *e, const judgement *j, const char *label) {
  report_verdict(out, e, j, label);
  if (j->verdict == CORRECT)
    report_correct(out, e, j);
  else if (j->verdict == REPRODUCED)
    report_orders(out, j);
  else if (j->verdict == IMPOSSIBLE)
    report_proof(out, e, j);
  else
    report_unmatched(out, e, j);
  report_signs(out, e, j);
}

static void report_facts(FILE *out, const explanation *e, bool also_mean) {
  const sum_facts *f = &e->facts[e->of];
  const double condition = condition_number(f);
  say(out, 0, "The true %s of the %zu %s value%s rounds to %s. Its condition number is %s.",
      statistic_name(e->of), f->n, ulpsum_type_name(f->type), plural((double)f->n),
      shortest(e->exact, e->type).text, roughly(condition).text);
  if (also_mean)
    say(out, 0, "Their true mean rounds to %s.",
        shortest(rounded_truth(&e->facts[OF_MEAN], e->type), e->type).text);
  if (e->judged_as_f32)
    say(out, 0, "The text looks like printed f32, so it was judged as f32. Give --type to settle that.");
  if (condition > HEAVY_CANCELLATION)
    say(out, 0,
        "Cancellation: the values are far larger than their sum, so small roundings become large errors.");
  fprintf(out, "\n  %-12s%-26s%s\n", "method", statistic_name(e->of), "error in ulps");
  for (ulpsum_method m = 0; ulpsum_method_name(m); m++)
    fprintf(out, "  %-12s%-26s%s\n", ulpsum_method_name(m), shortest(e->by_method[m], e->type).text,
            roughly(fabs(ulps_of(f, e->by_method[m], e->type))).text);
}

// Null if there is no one such result, or the results are not all of one statistic.
static const judgement *nearest_result(const explanation *e) {
  const judgement *nearest = NULL;
  double best = INFINITY;
  for (const judgement *j = e->results; j < e->results + e->result_count; j++) {
    const double error = fabs(error_of(&e->facts[j->of], j->value));
    if (j->of != e->results[0].of)
      return NULL;
    nearest = error < best ? j : error == best ? NULL : nearest;
    best = fmin(best, error);
  }
  return e->result_count > 1 ? nearest : NULL;
}

static void report_next_step(FILE *out, const explanation *e) {
  size_t inexact = 0, only_narrow = 0;
  for (const judgement *j = e->results; j < e->results + e->result_count; j++) {
    inexact += j->verdict != CORRECT;
    only_narrow += j->verdict == REPRODUCED && !j->usual_order && e->facts[j->of].type >= ULPSUM_F32;
  }
  fputs(inexact ? "\n" : "", out);
  if (finds_fault(e))
    say(out, 0,
        "Next: check that the program summed these very values, and look for wrong indices, races and "
        "uninitialised memory.");
  else if (only_narrow)
    say(out, 0,
        "Next: only f16 or bf16 arithmetic explains this. If the program uses neither, look for a bug.");
  else if (inexact)
    say(out, 0,
        "Next: this is rounding, not a bug. For one right answer on every device, sum with the exact "
        "method.");
}

static phrase label_of(const explanation *e, const judgement *j, const char *const *labels) {
  return phrased("%s", labels ? labels[j - e->results] : shortest(j->value, j->type).text);
}

void report_explanation(FILE *out, const explanation *e, const char *const *labels, interface used) {
  bool noticed_mean = false;
  for (const judgement *j = e->results; j < e->results + e->result_count; j++) {
    report_result(out, e, j, label_of(e, j, labels).text);
    if (j->is_also_mean)
      say(out, 2, "It is also the mean. If that is what it should be, %s.", asking_for(OF_MEAN, used));
    noticed_mean |= j->of != e->of;
  }
  const judgement *nearest = nearest_result(e);
  if (nearest)
    say(out, 0, "The nearest to the true %s is %s.", statistic_name(nearest->of),
        label_of(e, nearest, labels).text);
  if (noticed_mean)
    say(out, 0, "What fits the mean, and not the sum, was taken for a mean. To judge it as a sum, %s.",
        asking_for(OF_SUM, used));
  fputs(e->result_count ? "\n" : "", out);
  report_facts(out, e, noticed_mean);
  report_next_step(out, e);
}
