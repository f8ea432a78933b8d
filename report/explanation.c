#include "report/report.h"

#include <stdlib.h>

enum { ORDERS_SHOWN = 3 };
#define HEAVY_CANCELLATION 1e4

static void report_orders(FILE *out, const judgement *j) {
  say(out, 2,
      "%s:", j->as_printed ? "These orders give a value that prints so" : "These very bits come from");
  for (size_t k = 0; k < MIN(j->order_count, ORDERS_SHOWN); k++)
    say(out, 4, "%s", j->orders[k]);
  if (j->order_count > ORDERS_SHOWN)
    say(out, 4, "and %zu more", j->order_count - ORDERS_SHOWN);
}

static void report_proof(FILE *out, const explanation *e, const judgement *j) {
  const sum_facts *f = &e->facts;
  const char *type = ulpsum_type_name(e->arithmetic);
  if (!isfinite(f->sum) && (f->has_nan || f->has_infinity || f->has_minus_infinity))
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
  if (e->facts.lost > 0 && gap != 0 && fabs(gap) <= 2 * ulp_at(j->value, j->type))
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
        ulpsum_type_name(j->stalled_type), j->stalled_at, e->facts.n);
  if (j->overflowed)
    say(out, 2, "The values are all finite, so this is an overflow.");
  if (j->slip)
    say(out, 2, "It is the sum %s %zu value%s: check the loop's bounds and the last block.", slips[j->slip],
        j->slipped, plural((double)j->slipped));
}

static void report_result(FILE *out, const explanation *e, const judgement *j, const char *label) {
  const char *verdict = sum_verdict_name(j->verdict), *type = ulpsum_type_name(j->type);
  if (j->verdict == CORRECT && j->as_printed)
    say(out, 0,
        "%s is correct as far as it was printed: taken to stand for every value that prints so, it "
        "includes the true sum, rounded.",
        label);
  else if (j->verdict == CORRECT)
    say(out, 0, "%s is correct: it is the true sum, rounded once to %s.", label, type);
  else if (!isfinite(j->ulps))
    say(out, 0, "%s is %s.", label, verdict);
  else
    say(out, 0, "%s is %s: it is %s ulps of %s too %s.", label, verdict, roughly(j->ulps).text, type,
        error_of(&e->facts, j->value) > 0 ? "high" : "low");
  if (j->as_printed && j->verdict != CORRECT)
    say(out, 2, "It was taken to stand for every value that prints so.");
  if (j->verdict == CORRECT)
    report_correct(out, e, j);
  else if (j->verdict == REPRODUCED)
    report_orders(out, j);
  else if (j->verdict == IMPOSSIBLE)
    report_proof(out, e, j);
  else
    say(out, 2, "No known order gives it. Their errors here reach %s ulps, so %s.",
        roughly(e->worst_error / ulp_at(e->facts.sum, j->type)).text,
        j->verdict == PLAUSIBLE ? "rounding can explain it"
                                : "a bug is likely, though that cannot be proved");
  if (j->verdict >= PLAUSIBLE && e->facts.likely_lost > e->worst_error)
    say(out, 2, "The digits that the text has lost can add about %s to that.",
        roughly(e->facts.likely_lost).text);
  report_signs(out, e, j);
}

static void report_facts(FILE *out, const explanation *e) {
  const sum_facts *f = &e->facts;
  const double condition = condition_number(f);
  say(out, 0, "The true sum of the %zu %s value%s rounds to %s. Its condition number is %s.", f->n,
      ulpsum_type_name(f->type), plural((double)f->n), shortest(e->exact, e->type).text,
      roughly(condition).text);
  if (e->judged_as_f32)
    say(out, 0, "The text looks like printed f32, so it was judged as f32. Give --type to settle that.");
  if (condition > HEAVY_CANCELLATION)
    say(out, 0,
        "Cancellation: the values are far larger than their sum, so small roundings become large errors.");
  fprintf(out, "\n  %-12s%-26s%s\n", "method", "result", "error in ulps");
  for (ulpsum_method m = 0; ulpsum_method_name(m); m++)
    fprintf(out, "  %-12s%-26s%s\n", ulpsum_method_name(m), shortest(e->method_sum[m], e->type).text,
            roughly(fabs(ulps_of(f, e->method_sum[m], e->type))).text);
}

void report_explanation(FILE *out, const explanation *e, const char *const *labels) {
  size_t nearest = 0, inexact = 0, only_narrow = 0;
  bool tied = false;
  for (size_t r = 0; r < e->result_count; r++) {
    const judgement *j = &e->results[r];
    report_result(out, e, j, labels ? labels[r] : shortest(j->value, j->type).text);
    const double mine = fabs(error_of(&e->facts, j->value)),
                 best = fabs(error_of(&e->facts, e->results[nearest].value));
    tied = mine == best ? r > 0 : tied && mine > best;
    nearest = mine < best ? r : nearest;
    inexact += j->verdict != CORRECT;
    only_narrow += j->verdict == REPRODUCED && !j->usual_order && e->facts.type >= ULPSUM_F32;
  }
  if (e->result_count > 1 && !tied)
    say(out, 0, "The nearest to the true sum is %s.",
        labels ? labels[nearest] : shortest(e->results[nearest].value, e->results[nearest].type).text);
  fputs(e->result_count ? "\n" : "", out);
  report_facts(out, e);
  fputs(finds_fault(e) || inexact ? "\n" : "", out);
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
