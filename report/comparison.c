#include "report/report.h"

typedef struct {
  FILE *out;
  const comparison *c;
  const finding *f;
  const table *a, *b;
  table named; // A, with whichever side's column names
  diff_style style;
} writing;

static int agreeing_digits(difference d) {
  const double relative = fabs(d.a - d.b) / fmax(fabs(d.a), fabs(d.b));
  return relative < 1 ? (int)-log10(relative) : 0;
}

static bool is_finite_pair(difference d) { return isfinite(d.a) && isfinite(d.b); }

// "B", or "B's column 2".
static phrase side_in_words(const writing *w, int side) {
  if (w->f->column == ALL_COLUMNS)
    return phrased("%c", "AB"[side]);
  return phrased("%c's column %s", "AB"[side], column_in_words(&w->named, w->f->column).text);
}

static phrase ratio_in_words(double n, double factor) {
  return factor > 1 ? phrased("%.0f/%.0f", n, n - 1) : phrased("%.0f/%.0f", n - 1, n);
}

static phrase factor_in_words(const fit *f) {
  const double factor = 1 + f->amount;
  const int digits = (int)fmin(17, 4 + fmax(0, ceil(-log10(fabs(f->amount)))));
  const miscount m = find_miscount(f);
  const phrase plain =
      m.plain > 0 ? phrased(", which is %s", ratio_in_words(m.plain, factor).text) : (phrase){""};
  if (m.root == 0)
    return phrased("%.*g%s", digits, factor, plain.text);
  return phrased("%.*g%s the square root of %s", digits, factor,
                 m.plain > 0 ? phrased("%s or", plain.text).text : ", which is",
                 ratio_in_words(m.root, factor).text);
}

static phrase systematic_in_words(const writing *w) {
  const fit *f = &w->f->common;
  const char *closeness = f->quality == CLOSE_FIT ? "" : ", on the whole,";
  if (f->is_offset)
    return phrased("%s is%s A %s a common offset of %.4g", side_in_words(w, 1).text, closeness,
                   f->amount > 0 ? "plus" : "minus", fabs(f->amount));
  return phrased("%s is%s A times a common factor of %s", side_in_words(w, 1).text, closeness,
                 factor_in_words(f).text);
}

static phrase unexplained_in_words(const writing *w) {
  const difference worst = w->c->worst[0];
  if (!is_finite_pair(worst))
    return phrased("one side has an infinity or a NaN that the other lacks");
  const int digits = agreeing_digits(worst);
  const char *where = w->c->n > 1 ? "at worst " : "";
  const phrase agreement =
      digits ? phrased("%sonly %d digit%s agree%s", where, digits, plural(digits), digits == 1 ? "s" : "")
             : phrased("%sno digits agree", where);
  return phrased("%s, which is more of a gap than rounding in %s usually leaves", agreement.text,
                 grade_name(w->f->arithmetic));
}

static phrase verdict_in_words(const writing *w) {
  const comparison *c = w->c;
  const finding *f = w->f;
  switch (f->verdict) {
  case IDENTICAL:
    return phrased("the same %zu value%s%s", c->n, plural((double)c->n),
                   c->zero_signs ? ", but for the signs of zeros" : "");
  case PRINTING:
    return phrased("%s was printed with %d digits, and the two agree to the digits printed",
                   f->side ? "B" : "A", f->digits);
  case PRECISION:
    return phrased("%s holds %s values, and the two agree to that precision", side_in_words(w, f->side).text,
                   grade_name(f->arithmetic));
  case ROUNDING:
    return phrased(
        "%s small enough to be rounding in %s, as is usual when a long sum is added in another order",
        c->differing == 1 ? "the gap is" : "every gap is", grade_name(f->arithmetic));
  case TRUNCATION:
    return phrased("integers differ by exactly one, as when a value next to a whole number is cast");
  case SYSTEMATIC: return systematic_in_words(w);
  default: return unexplained_in_words(w);
  }
}

static void report_histogram(const writing *w) {
  static const char *const ranges[ULP_RANGES] = {"up to 1",    "2 to 4",     "5 to 64",
                                                 "65 to 4096", "up to 2^20", "more"};
  const size_t *counts = w->c->gaps.histogram;
  fprintf(w->out, "\n  ulps of %s\n", ulpsum_type_name(w->c->ulp_type));
  for (size_t r = 0; r < ULP_RANGES; r++)
    if (counts[r])
      fprintf(w->out, "  %-12s%10zu  %.*s\n", ranges[r], counts[r],
              (int)ceil_div(30 * counts[r], w->c->differing), "##############################");
}

static void report_worst(const writing *w) {
  const comparison *c = w->c;
  phrase places[WORST_PLACES];
  int width = 26;
  for (size_t k = 0; k < c->worst_count; k++) {
    const bool is_complex = w->a->is_complex || w->b->is_complex;
    const char *part = !is_complex ? "" : c->worst[k].imaginary ? ", imaginary" : ", real";
    places[k] = phrased("%s%s", place_in_words(&w->named, c->worst[k].index).text, part);
    width = MAX(width, (int)strlen(places[k].text) + 1);
  }
  fprintf(w->out, "\n  %-*s %-24s %s\n", width, "worst places", "A", "B");
  for (size_t k = 0; k < c->worst_count; k++)
    fprintf(w->out, "  %-*s %-24s %s\n", width, places[k].text, shortest(c->worst[k].a, w->a->type).text,
            shortest(c->worst[k].b, w->b->type).text);
  fputc('\n', w->out);
}

static void report_array(const writing *w) {
  const comparison *c = w->c;
  say(w->out, 0, "%zu of %zu values differ%s.", c->differing, c->n, c->differing == 1 ? "s" : "");
  if (w->f->verdict != TRUNCATION)
    say(w->out, 0, "The largest gap is %s ulps of %s, at %s.", roughly(c->largest.ulps).text,
        ulpsum_type_name(c->ulp_type), place_in_words(&w->named, c->largest.index).text);
  if (c->beyond.count && w->f->verdict == UNEXPLAINED)
    say(w->out, 0, "%zu of them %s too far apart for rounding, %s.", c->beyond.count,
        c->beyond.count == 1 ? "is" : "are", region_in_words(&c->beyond, &w->named).text);
  const size_t larger = MAX(c->gaps.a_larger, c->gaps.b_larger), either = c->gaps.a_larger + c->gaps.b_larger;
  if (either >= 3 && (larger == either || 2 * (double)larger - (double)either > 4 * sqrt((double)either)))
    say(w->out, 0, "The gaps lean one way: %c is the larger in %zu of %zu.",
        larger == c->gaps.a_larger ? 'A' : 'B', larger, either);
  if (c->differing > WORST_PLACES)
    report_histogram(w);
  report_worst(w);
}

// A plain loop over n values of one sign is off by about sqrt(n) / 5 epsilons.
static void report_lone_gap(const writing *w) {
  const difference d = w->c->worst[0];
  const char *arithmetic = grade_name(w->f->arithmetic);
  say(w->out, 0, "They are %s ulps of %s apart.", roughly(w->c->largest.ulps).text,
      ulpsum_type_name(w->c->ulp_type));
  if (!is_finite_pair(d) || (w->f->verdict != ROUNDING && w->f->verdict != UNEXPLAINED))
    return;
  const double gap = fabs(d.a - d.b), terms = gap / epsilon_of(w->f->arithmetic);
  const double epsilons = terms / fmax(fabs(d.a), fabs(d.b)), loop = 25 * epsilons * epsilons;
  if (epsilons <= 2 || !isfinite(terms))
    return;
  if (!agreeing_digits(d)) {
    const double in_f32 = gap / epsilon_of(GRADE_F32);
    const phrase also =
        w->a->type_is_guess ? phrased(", or %s in f32", roughly(in_f32).text) : phrased("%s", "");
    say(w->out, 0,
        "There is no telling without the inputs' scale: where terms cancel, one rounding leaves this gap if "
        "they are of size %s in %s%s.",
        roughly(terms).text, arithmetic, also.text);
    return;
  }
  const phrase or_loop = loop < 1e10
                             ? phrased(", or from a plain loop over some %s values", roughly(loop).text)
                             : phrased("%s", "");
  say(w->out, 0, "In %s such a gap would come from terms that cancel, of size %s%s.", arithmetic,
      roughly(terms).text, or_loop.text);
}

static void report_nearness(const writing *w) {
  const nearness *r = &w->c->reference;
  if (!r->is_known)
    return;
  const phrase errors =
      phrased("A's relative error is %s and B's is %s", roughly(r->error[0]).text, roughly(r->error[1]).text);
  if (r->side < 0)
    say(w->out, 0, "Neither is nearer to the reference: %s.", errors.text);
  else if (w->c->n == 1)
    say(w->out, 0, "%s is nearer to the reference: %s.", r->side ? "B" : "A", errors.text);
  else
    say(w->out, 0,
        "%s is nearer to the reference: %s, in root mean square. It is the nearer at %zu of the %zu "
        "values that differ.",
        r->side ? "B" : "A", errors.text, r->nearer[r->side], w->c->differing);
}

static void report_suspects(const writing *w) {
  static const char *const where_used[] = {
      [GRADE_F32] = "a float variable or constant in f64 code",
      [GRADE_TF32] = "TF32, which GPUs use for f32 convolutions in PyTorch and for products in JAX",
      [GRADE_BF16] = "autocast or mixed precision",
      [GRADE_F16] = "autocast or mixed precision"};
  const finding *f = w->f;
  if (f->narrower)
    say(w->out, 0,
        w->style.used == IN_COMMAND ? "Suspect %s: the gaps are the size of its rounding. Look for %s. To "
                                      "accept that, give --precision %s."
                                    : "Suspect %s: the gaps are the size of its rounding. Look for %s. To "
                                      "accept that, pass precision=\"%s\".",
        grade_name(f->narrower), where_used[f->narrower], grade_name(f->narrower));
  for (size_t k = 1; f->narrower && k < f->suspect_count; k++)
    if (parse_grade(f->suspects[k]) == GRADE_BF16)
      say(w->out, 0, "A part of the work done in bf16, as under autocast, would fit too.");
  if (f->verdict == SYSTEMATIC && is_miscount(&f->common))
    say(w->out, 0, "Suspect a division by n - 1 on one side and by n on the other.");
  if (f->has_overflow)
    say(w->out, 0, "Suspect an overflow.");
}

static const char *confidence(const writing *w) {
  const bool accuses = w->f->verdict > TRUNCATION;
  if (accuses && (w->f->is_close_call || w->c->n == 1 || w->f->narrower))
    return "Not sure that it is a bug";
  return w->f->is_close_call || (!accuses && w->c->differing < 3) ? "Likely" : "Fairly sure";
}

static const char *next_step(const writing *w) {
  static const char *const steps[] = {
      [PRINTING] = "print all the digits: %.17g for f64 and %.9g for f32, or setprecision(17) in C++.",
      [PRECISION] = "compute and store both sides in the same type.",
      [ROUNDING] = "for a sum or a mean, `ulpsum explain` on its inputs can tell which side is nearer.",
      [TRUNCATION] =
          "round before the cast, or use integer arithmetic; and check for fast division (--use_fast_math).",
      [SYSTEMATIC] = "look for a wrong constant, divisor or count, or a dropped term. A very long loop that "
                     "loses its small terms can do this too: try a wider accumulator.",
      [UNEXPLAINED] =
          "look for a bug, such as a wrong index or a race. To tell one from an unstable computation, run "
          "one side twice, with its inputs nudged by one ulp: if it moves as far, it is unstable."};
  if (w->f->verdict == UNEXPLAINED && w->c->n == 1)
    return "for a sum or a mean, run `ulpsum explain` on its inputs. Otherwise nudge the inputs by one ulp: "
           "if the result moves as far, the computation is unstable, and if not, look for a bug.";
  return steps[MIN(w->f->verdict, UNEXPLAINED)];
}

void report_comparison(FILE *out, const comparison *c, const table *a, const table *b, diff_style style) {
  writing w = {out, c, &c->decided, a, b, *a, style};
  if (!a->column_names && b->column_names && a->dims == b->dims)
    w.named.column_names = b->column_names;
  say(out, 0, "%s: %s.", diff_verdict_name(c->decided.verdict), verdict_in_words(&w).text);
  if (c->differing)
    (c->n == 1 ? report_lone_gap : report_array)(&w);
  report_nearness(&w);
  if (c->differing) {
    report_suspects(&w);
    say(out, 0, "%s: without the inputs, this is a judgement and not a proof.", confidence(&w));
    say(out, 0, "Next: %s", next_step(&w));
  }
  if (!isnan(style.options.max_ulps))
    say(out, 0, "The largest gap is %s the limit of %g ulps.", c->ok ? "within" : "over",
        style.options.max_ulps);
}
