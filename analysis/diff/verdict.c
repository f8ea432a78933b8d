#include "analysis/diff/verdict.h"

// Gaps are over their scales.
typedef struct {
  double noise;    // their root mean square
  double usual;    // nine in ten stay under this
  double worst;    // of all, not only of the sample
  size_t distinct; // values that differ, up to MANY
  fit common;
} evidence;

enum { MANY = 64, FEW_ROWS = 4 };

static evidence weigh(const examination *e) {
  const sample *drawn = &e->found.drawn;
  evidence v = {.worst = e->worst.relative, .distinct = MAX(distinct_values(drawn, MANY), 1)};
  if (!drawn->count)
    return v;
  double relative[SAMPLE_SIZE], squares = 0;
  for (size_t i = 0; i < drawn->count; i++) {
    relative[i] = drawn->picks[i].relative;
    squares += relative[i] * relative[i];
  }
  v.noise = sqrt(squares / (double)drawn->count);
  v.usual = quantile(relative, drawn->count, 0.9);
  if (isfinite(e->largest_gap))
    v.common = find_fit(drawn, e->pair.columns == 1 || e->pair.n / e->pair.columns < FEW_ROWS);
  // What printing can have caused is no sign of a factor.
  const bool outgrows_printing = !e->signs.has_digits || v.noise > v.common.effect / 4;
  if (!outgrows_printing || !follows(&v.common, e->worst.a, e->worst.b, e->worst.scale))
    v.common.quality = NO_FIT;
  return v;
}

// The few gaps of a short array can all be unlucky.
static double noise_limit(const evidence *v, grade g) {
  const limits *l = limits_of(g);
  const double luck = v->distinct < MANY ? 1 / sqrt((double)v->distinct) : 0;
  return (l->noise + (l->lone - l->noise) * luck) * epsilon_of(g);
}

static double outlier_limit(const examination *e, const evidence *v, grade g) {
  const limits *l = limits_of(g);
  const double by_spread = l->spread * fmin(v->usual, noise_limit(v, g));
  return fmax(fmax(l->outlier * epsilon_of(g), by_spread), e->found.drawn.count < 4 ? noise_limit(v, g) : 0);
}

// Each of these is over 1 where rounding in that arithmetic does not explain the gaps.
static double scatter_excess(const examination *e, const evidence *v, grade g) {
  return fmax(v->noise / noise_limit(v, g), v->worst / outlier_limit(e, v, g));
}

static double common_excess(const evidence *v, grade g) {
  return v->common.quality ? v->common.effect / (limits_of(g)->common * epsilon_of(g)) : 0;
}

static void suspect(finding *f, const char *cause) { f->suspects[f->suspect_count++] = cause; }

// A narrower arithmetic leaves noise on most values, and never the very same factor on many.
static void suspect_narrower(const examination *e, const evidence *v, finding *f) {
  static const grade likeliest_first[] = {GRADE_F32, GRADE_TF32, GRADE_BF16, GRADE_F16};
  for (size_t k = 0; k < LENGTH(likeliest_first); k++) {
    const grade g = likeliest_first[k];
    const double epsilon = epsilon_of(g);
    const bool is_too_even =
        v->common.quality == CLOSE_FIT && v->distinct >= 16 && v->common.scatter < epsilon / 32;
    const bool is_too_quiet = v->usual < epsilon / (f->narrower ? 16 : 256);
    if (coarser(g, e->arithmetic) == e->arithmetic || is_too_even || is_too_quiet ||
        scatter_excess(e, v, g) > 1 || common_excess(v, g) > 1)
      continue;
    f->narrower = f->narrower ? f->narrower : g;
    suspect(f, grade_name(g));
  }
}

static void name_suspects(const examination *e, const evidence *v, finding *f) {
  suspect_narrower(e, v, f);
  if (f->verdict == SYSTEMATIC && is_miscount(&v->common))
    suspect(f, "n - 1");
  f->has_overflow = !isinf(e->worst.a) != !isinf(e->worst.b) && !isnan(e->worst.a - e->worst.b);
  if (f->has_overflow)
    suspect(f, "overflow");
}

// A cast loses a whole unit of values that lie next to a whole number: of a few, or always on one side.
static bool is_truncation(const examination *e, ulpsum_type stored) {
  const sample *drawn = &e->found.drawn;
  size_t larger[2] = {0, 0};
  for (const pick *p = drawn->picks; p < drawn->picks + drawn->count; p++) {
    larger[0] += p->a > p->b;
    larger[1] += p->b > p->a;
  }
  const bool is_likely = !larger[0] || !larger[1] || 4 * (larger[0] + larger[1]) <= e->pair.n;
  return e->largest_gap == 1 && ulp_at(fmax(e->found.largest, 1), stored) < 0.25 && is_likely;
}

static diff_verdict first_that_holds(const examination *e, const evidence *v) {
  enum { NARROWING_EPSILONS = 8 };
  const side_signs *signs = &e->signs;
  const ulpsum_type stored = MIN(e->pair.sides[0]->t->type, e->pair.sides[1]->t->type);
  const bool integers = signs->integers && e->worst.a == trunc(e->worst.a) && e->worst.b == trunc(e->worst.b);
  // These are exact, so nothing was rounded.
  const bool are_counts =
      integers && e->arithmetic == GRADE_F64 && e->found.largest < 0x1p53 && signs->shorter < 0;
  const bool is_common = common_excess(v, e->arithmetic) > 1 || (are_counts && v->common.quality);
  const bool is_noise = scatter_excess(e, v, e->arithmetic) <= 1 && !are_counts;
  const bool is_narrowing =
      signs->narrower >= 0 && v->worst <= NARROWING_EPSILONS * epsilon_of((grade)signs->carried);
  if (is_common && v->common.quality == CLOSE_FIT)
    return SYSTEMATIC;
  if (integers && is_truncation(e, stored) && !(is_narrowing && e->found.largest > 0x1p24))
    return TRUNCATION;
  if (signs->shorter >= 0 && v->worst <= epsilon_of((grade)stored))
    return PRINTING;
  if (!is_noise)
    return UNEXPLAINED;
  if (is_common)
    return SYSTEMATIC;
  return is_narrowing ? PRECISION : ROUNDING;
}

finding reach_verdict(const examination *e, double *limit) {
  const evidence v = weigh(e);
  const grade g = e->arithmetic;
  finding f = {.verdict = first_that_holds(e, &v), .arithmetic = g, .common = v.common};
  f.side = f.verdict == PRINTING ? e->signs.shorter : MAX(e->signs.narrower, 0);
  f.digits = e->signs.format[f.side].digits;
  const double excess = fmax(scatter_excess(e, &v, g), common_excess(&v, g));
  f.is_close_call = excess > 1.0 / 3 && excess < 3;
  if (f.verdict > TRUNCATION)
    name_suspects(e, &v, &f);
  if (f.verdict == PRECISION)
    f.arithmetic = (grade)e->signs.carried;
  const bool has_outliers = v.usual <= noise_limit(&v, g) && v.worst > outlier_limit(e, &v, g);
  const bool is_exact = f.verdict == TRUNCATION || scatter_excess(e, &v, g) <= 1;
  *limit = is_exact ? 0 : has_outliers ? outlier_limit(e, &v, g) : noise_limit(&v, g);
  return f;
}
