#include "report/audit.h"

static void add(findings *f, phrase text) {
  if (f->count < MAX_FINDINGS)
    f->all[f->count++] = text;
}

static phrase runs_in_words(const wrong_sum *w, bool lost) {
  phrase all = {""};
  size_t listed = 0;
  for (const miscounted *run = w->runs; run < w->runs + w->run_count; run++) {
    if ((run->times == 0) != lost)
      continue;
    all = phrased("%s%sx[%zu]", all.text, listed ? ", " : "", run->first);
    if (run->count > 1)
      all = phrased("%s to x[%zu]", all.text, run->first + run->count - 1);
    if (run->times > 2)
      all = phrased("%s (%.0f times)", all.text, run->times);
    listed += run->count;
  }
  const size_t total = lost ? w->lost : w->repeated;
  return phrased("%s%zu value%s %s %s%s%s%s.", w->is_cut_short ? "At least " : "", total,
                 plural((double)total), total == 1 ? "was" : "were", lost ? "lost" : "doubled",
                 listed ? ": " : "", all.text, listed && listed < total ? " and others" : "");
}

static void list_culprits(findings *f, const wrong_sum *w) {
  if (w->varies)
    add(f, phrased(
               "Repeated runs on those same values differ. Order alone would not do that, so this is a race, "
               "or memory that was never set or is left over from an earlier call."));
  if (w->drops_fractions)
    add(f, phrased("It drops fractions: the accumulator, or a cast, is an integer."));
  if (w->from_zeros != 0)
    add(f, phrased("It makes %s of nothing but zeros: check what the accumulator starts from.",
                   shortest(w->from_zeros, ULPSUM_F64).text));
  if (w->lost)
    add(f, runs_in_words(w, true));
  if (w->repeated)
    add(f, runs_in_words(w, false));
  if (w->after != 0)
    add(f, phrased("It reads past the end, and adds %g value%s from there.", w->after, plural(w->after)));
  if (w->before != 0)
    add(f,
        phrased("It reads before the start, and adds %g value%s from there.", w->before, plural(w->before)));
  if (w->multiplies_outside)
    add(f, phrased("It reads past the end or before the start. Multiplying by 0 does not undo that, as the "
                   "memory there may hold a NaN."));
}

static void list_faults(findings *f, const audit *a) {
  const wrong_sum *w = &a->wrong;
  if (w->changes_input)
    add(f, phrased("It writes to its input, at a length of %zu.", w->n));
  else if (w->is_found)
    add(f, phrased("The shortest failing length found is %zu. It gave %s for %s, on values that every order "
                   "adds exactly, so this is a bug.",
                   w->n, shortest(w->got, ULPSUM_F64).text, shortest(w->wanted, ULPSUM_F64).text));
  list_culprits(f, w);
  if (*a->refused.why)
    add(f,
        phrased("It failed on %zu value%s: %s", a->refused.n, plural((double)a->refused.n), a->refused.why));
  if (a->keeps_old_result)
    add(f, phrased("It adds to what *result held before: set that to 0 first."));
  if (is_too_narrow(a))
    add(f, phrased("Its accumulator has a precision of only %d bits, and %s has %d: look for a narrower "
                   "variable or cast.",
                   a->bits, ulpsum_type_name(a->type), type_precision(a->type)));
  else if (a->beyond_bound)
    add(f, phrased("On %zu uniform values it is further off than any order of additions can be.",
                   a->beyond_bound));
}

static phrase accumulator_in_words(const audit *a) {
  if (a->bits == UNLIMITED_BITS && a->type == ULPSUM_F16)
    return phrased("Its accumulator is wider than f32.");
  if (a->bits == UNLIMITED_BITS)
    return phrased("Its accumulator lost no bits in any test of its precision.");
  for (ulpsum_type t = ULPSUM_F16; t <= ULPSUM_F64; t++)
    if (a->bits == type_precision(t))
      return phrased("Its accumulator has a precision of %d bits, as %s has.", a->bits, ulpsum_type_name(t));
  return phrased("Its accumulator has a precision of %d bits.", a->bits);
}

static phrase reaction_in_words(const char *input, const reaction *r, double usual) {
  if (*r->refused.why)
    return phrased("With %s it fails: %s", input, r->refused.why);
  if (is_same(r->got, usual))
    return phrased("%s", "");
  if (r->got == OLD_RESULT)
    return phrased("With %s it leaves *result as it was.", input);
  return phrased("With %s it gives %s, where IEEE addition gives %s.", input,
                 shortest(r->got, ULPSUM_F64).text, shortest(usual, ULPSUM_F64).text);
}

static void list_special_values(findings *f, const audit *a) {
  add(f, phrased("%s", a->flushes ? "It flushes subnormal numbers to zero." : "It keeps subnormal numbers."));
  const phrase reactions[] = {reaction_in_words("an infinity", &a->to_infinity, INFINITY),
                              reaction_in_words("infinities of both signs", &a->to_both_infinities, NAN),
                              reaction_in_words("a NaN", &a->to_nan, NAN),
                              reaction_in_words("no values", &a->to_nothing, 0)};
  const size_t before = f->count;
  for (size_t r = 0; r < LENGTH(reactions); r++)
    if (*reactions[r].text)
      add(f, reactions[r]);
  if (f->count == before)
    add(f, phrased("Infinities and NaN come out as in IEEE addition, and no values give 0."));
}

findings list_findings(const audit *a) {
  findings f = {.count = 0};
  list_faults(&f, a);
  if (!a->is_complete)
    return f;
  add(&f, phrased("It is right at %zu lengths from 1 to %zu, on values that every order adds exactly.",
                  a->lengths, a->longest));
  if (a->answers > 1)
    add(&f,
        phrased(
            "%d runs on values that round gave %d different answers. Those on exact values all agreed, so "
            "only the order changes from run to run.",
            a->runs, a->answers));
  else
    add(&f, phrased("%d runs on values that round all gave the same bits.", a->runs));
  if (!is_too_narrow(a))
    add(&f, accumulator_in_words(a));
  list_special_values(&f, a);
  add(&f, order_in_words(&a->order));
  return f;
}

static void report_errors(FILE *out, const audit *a) {
  fprintf(out, "\nError in ulps of %s on uniform values (medians):\n\n  %-12s", ulpsum_type_name(a->type),
          "values");
  for (size_t row = 0; row < a->error_count; row++)
    fprintf(out, "%10zu", a->errors[row].n);
  fprintf(out, "\n  %-12s", "yours");
  for (size_t row = 0; row < a->error_count; row++)
    fprintf(out, "%10s", roughly(a->errors[row].ulps).text);
  for (ulpsum_method m = 0; ulpsum_method_name(m); m++) {
    fprintf(out, "\n  %-12s", ulpsum_method_name(m));
    for (size_t row = 0; row < a->error_count; row++)
      fprintf(out, "%10s", roughly(a->errors[row].by_method[m]).text);
  }
  fputc('\n', out);
}

void report_audit(FILE *out, const audit *a, const char *name) {
  say(out, 0, "%.200s %s its audit on %s values.", name, passes(a) ? "passes" : "fails",
      ulpsum_type_name(a->type));
  const findings f = list_findings(a);
  for (size_t k = 0; k < f.count; k++)
    say(out, 2, "%s", f.all[k].text);
  if (!a->is_complete)
    return;
  if (a->order.is_drawn) {
    fprintf(out, "\nIts order on %d values:\n\n", DRAWN_VALUES);
    draw_order(out, &a->order);
  }
  report_errors(out, a);
}
