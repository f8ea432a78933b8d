#include "report/report.h"

typedef struct {
  char text[200];
} phrase;

static const char *column_name(const table *a, const table *b, const comparison *c, size_t column,
                               word *spare) {
  char **names = a->column_names ? a->column_names : b->column_names;
  if (names && c->columns > 1 && (a->column_names ? a : b)->shape[1] == c->columns)
    return names[column];
  snprintf(spare->text, sizeof spare->text, "%zu", column + 1);
  return spare->text;
}

// Rows and columns count from 1.
static phrase place_of(const table *a, const table *b, const comparison *c, size_t index) {
  phrase p;
  word spare;
  snprintf(p.text, sizeof p.text, c->columns > 1 ? "row %zu, column %s" : "row %zu", index / c->columns + 1,
           column_name(a, b, c, index % c->columns, &spare));
  return p;
}

static int agreeing_digits(difference d) {
  const double relative = fabs(d.a - d.b) / fmax(fabs(d.a), fabs(d.b));
  return relative < 1 ? (int)-log10(relative) : 0;
}

static void report_verdict(FILE *out, const comparison *c, const table *a, const table *b) {
  const column_finding *f = &c->decided;
  const char *verdict = diff_verdict_name(f->verdict), *carried = ulpsum_type_name(f->carried);
  const difference worst = c->worst[0];
  word spare;
  phrase side;
  snprintf(side.text, sizeof side.text, c->columns > 1 ? "%c's column %s" : "%c", "AB"[f->side],
           column_name(a, b, c, f->column, &spare));
  const bool finite = isfinite(worst.a) && isfinite(worst.b);
  const int digits = agreeing_digits(worst);
  switch (f->verdict) {
  case IDENTICAL:
    say(out, 0, "%s: the same %zu value%s%s.", verdict, c->n, plural((double)c->n),
        c->zero_signs ? ", but for the signs of zeros" : "");
    break;
  case PRINTING:
    say(out, 0, "%s: %c was printed with %d digits, and the two agree to the digits printed.", verdict,
        "AB"[f->side], f -> digits);
    break;
  case PRECISION:
    say(out, 0, "%s: %s holds %s values, and the two agree to that precision.", verdict, side.text, carried);
    break;
  case ROUNDING:
    say(out, 0,
        "%s: %s small enough to be rounding in %s, as is usual when a long sum is added in another order.",
        verdict, c->differing == 1 ? "the gap is" : "every gap is", carried);
    break;
  case TRUNCATION:
    say(out, 0, "%s: integers differ by exactly one, as when a value next to a whole number is cast.",
        verdict);
    break;
  case UNEXPLAINED:
    if (finite && !digits)
      say(out, 0, "%s: %sno digits agree, which rounding alone cannot do.", verdict,
          c->n > 1 ? "at worst " : "");
    else if (finite)
      say(out, 0, "%s: %s%d digit%s agree%s, too few for rounding in %s alone.", verdict,
          c->n > 1 ? "at worst only " : "only ", digits, plural(digits), digits == 1 ? "s" : "", carried);
    else
      say(out, 0, "%s: one side has an infinity or a NaN that the other lacks.", verdict);
  }
}

static void report_histogram(FILE *out, const comparison *c) {
  static const char *const ranges[ULP_RANGES] = {"up to 1",    "2 to 4",     "5 to 64",
                                                 "65 to 4096", "up to 2^20", "more"};
  fprintf(out, "\n  ulps of %s\n", ulpsum_type_name(c->ulp_type));
  for (size_t r = 0; r < ULP_RANGES; r++)
    if (c->histogram[r])
      fprintf(out, "  %-12s%10zu  %.*s\n", ranges[r], c->histogram[r],
              (int)ceil_div(30 * c->histogram[r], c->differing), "##############################");
}

static void report_evidence(FILE *out, const comparison *c, const table *a, const table *b) {
  const char *type = ulpsum_type_name(c->ulp_type);
  if (c->n == 1) {
    say(out, 0, "They are %s ulps of %s apart.", roughly(c->largest.ulps).text, type);
    return;
  }
  say(out, 0, "%zu of %zu values differ%s.", c->differing, c->n, c->differing == 1 ? "s" : "");
  if (c->decided.verdict != TRUNCATION)
    say(out, 0, "The largest gap is %s ulps of %s, at %s.", roughly(c->largest.ulps).text, type,
        place_of(a, b, c, c->largest.index).text);
  if (c->decided.verdict == UNEXPLAINED)
    say(out, 0, "%zu of them %s too far apart for rounding.", c->beyond_rounding,
        c->beyond_rounding == 1 ? "is" : "are");
  const size_t larger = MAX(c->a_larger, c->b_larger), signed_gaps = c->a_larger + c->b_larger;
  if (signed_gaps >= 3 &&
      (larger == signed_gaps || 2 * (double)larger - (double)signed_gaps > 4 * sqrt((double)signed_gaps)))
    say(out, 0, "The gaps lean one way: %c is the larger in %zu of %zu.", larger == c->a_larger ? 'A' : 'B',
        larger, signed_gaps);
  if (c->differing > WORST_PLACES)
    report_histogram(out, c);
  fprintf(out, "\n  %-26s %-24s %s\n", "worst places", "A", "B");
  for (const difference *d = c->worst; d < c->worst + c->worst_count; d++)
    fprintf(out, "  %-26s %-24s %s\n", place_of(a, b, c, d->index).text, shortest(d->a, a->type).text,
            shortest(d->b, b->type).text);
  fputc('\n', out);
}

static const char *confidence(const comparison *c) {
  if (c->decided.verdict == UNEXPLAINED)
    return c->worst[0].excess > 100 ? "Fairly sure" : "Not sure, as it is a near thing";
  if (c->decided.verdict == ROUNDING)
    return c->worst[0].excess < 0.01 ? "Fairly sure" : "Likely";
  return c->differing >= 3 ? "Fairly sure" : "Likely";
}

void report_comparison(FILE *out, const comparison *c, const table *a, const table *b) {
  static const char *const next[] = {
      [PRINTING] = "print all the digits: %.17g for f64 and %.9g for f32, or setprecision(17) in C++.",
      [PRECISION] = "compute and store both sides in the same type.",
      [ROUNDING] = "for a sum, `ulpsum explain` on its inputs can tell which side is nearer.",
      [TRUNCATION] =
          "round before the cast, or use integer arithmetic; and check for fast division (--use_fast_math).",
      [UNEXPLAINED] =
          "look for a bug, such as a wrong index or a race. To tell one from an unstable computation, run "
          "one side twice, with its inputs nudged by one ulp: if it moves as far, it is unstable."};
  report_verdict(out, c, a, b);
  if (c->decided.verdict == IDENTICAL)
    return;
  report_evidence(out, c, a, b);
  say(out, 0, "%s: without the inputs, this is a judgement and not a proof.", confidence(c));
  say(out, 0, "Next: %s", next[c->decided.verdict]);
}
