#include "analysis/explain/judge.h"

#include "analysis/explain/matches.h"

// A result for f32 values is taken as f32, unless no f32 value prints so.
static judgement take_claim(const explanation *e, claim given, statistic of) {
  const sum_facts *f = &e->facts[of];
  const bool single = e->type == ULPSUM_F32 && (could_be(given.value, given.printed, ULPSUM_F32) ||
                                                round_to(given.value, ULPSUM_F32) == given.value);
  judgement j = {.given = given, .of = of, .verdict = SUSPICIOUS};
  j.type = given.type ? given.type : single ? ULPSUM_F32 : ULPSUM_F64;
  j.value = j.type == ULPSUM_F32 && !given.type ? given.as_f32 : given.value;
  const ulpsum_type types[] = {j.type, f->type};
  for (size_t t = 0; t < LENGTH(types) && j.verdict != CORRECT; t++)
    if (is_same(j.value, rounded_truth(f, types[t]))) {
      j.verdict = CORRECT;
      j.type = types[t];
    }
  return j;
}

// A 16-bit result may come from a 16-bit tree, whose partial sums grow like a random walk's. A loop that
// stalls can lose nearly everything, which must not excuse every other result.
static double usual_error(const explanation *e, const judgement *j) {
  const sum_facts *f = &e->facts[j->of];
  const double sizes = f->positive + f->negative;
  const double walk = sizes / sqrt((double)MAX(f->n, 1)) * ceil_log2(f->n);
  const double tree = j->type == f->type && f->type < ULPSUM_F32 ? ldexp(walk, -type_precision(f->type)) : 0;
  const double of_sum = fmin(4 * fmax(e->worst_error, tree), sizes / 4), divisor = (double)f->divisor;
  return fmax(of_sum / divisor, 4 * ulp_at(f->truth, j->type)) + f->likely_lost / divisor;
}

// A result that no order gives to the bit may still be the true one, narrowed or printed short.
static void allow_for_output(const sum_facts *f, judgement *j) {
  const bool as_f32 = j->value == rounded_truth(f, ULPSUM_F32) && isnormal(j->value);
  if (!as_f32 && !prints_alike(j, rounded_truth(f, j->type)) && !prints_alike(j, rounded_truth(f, f->type)) &&
      !prints_alike(j, f->truth))
    return;
  free_orders(j);
  j->verdict = CORRECT;
  j->as_printed = !as_f32;
  j->type = as_f32 ? ULPSUM_F32 : j->type;
}

// How far a result with one definite fault may lie from what that fault alone gives.
static double slip_tolerance(const explanation *e, const judgement *j) {
  const double by_rounding = every_order_is_exact(&e->facts[j->of], e->type) ? 0 : usual_error(e, j) / 2;
  return by_rounding + (j->given.printed.integer ? 0 : print_margin(j));
}

static void look_for_slip(const inquiry *q, judgement *j) {
  const sum_facts *f = &q->e->facts[j->of];
  const double divisor = (double)f->divisor;
  j->slip =
      find_slip(q->values, error_of(f, j->value) * divisor, slip_tolerance(q->e, j) * divisor, &j->slipped);
}

// Few bits match by chance. So for wider input, this counts only if no slip fits as well.
static void allow_for_16_bit_output(inquiry *q, judgement *j) {
  const sum_facts *f = &q->e->facts[j->of];
  const char *name = j->of == OF_MEAN ? "the true mean rounded to " : "the true sum rounded to ";
  for (ulpsum_type t = ULPSUM_F16; t <= ULPSUM_BF16 && (!j->slip || f->type < ULPSUM_F32); t++)
    if (j->value == rounded_truth(f, t) && isnormal(j->value)) {
      note_match(q, j, j->value, name, ulpsum_type_name(t));
      j->by_chance = false;
    }
}

// Where rounding could explain the error too, the result must be all but exactly the sum over n - 1.
static bool is_over_less(const explanation *e, const judgement *j) {
  const sum_facts *f = &e->facts[OF_MEAN];
  if (j->of != OF_MEAN || f->n < 2 || !isfinite(j->value))
    return false;
  const sum_facts less = divided_by(f, f->n - 1);
  const double error = fabs(error_of(f, j->value)), miss = fabs(error_of(&less, j->value));
  const double close = 1.5 * ulp_at(less.truth, j->type) + match_margin(j);
  return is_fault(j) ? miss <= fmin(slip_tolerance(e, j), error / 4) : miss <= close && error > 20 * close;
}

static void give_verdict(const explanation *e, judgement *j) {
  const sum_facts *f = &e->facts[j->of];
  const double error = fabs(error_of(f, j->value)), usual = usual_error(e, j);
  const bool loses_nearly_all = fabs(j->value) < fabs(f->truth) / 10;
  j->verdict = j->order_count                                          ? REPRODUCED
               : !is_possible(f, e->arithmetic, lowest(j), highest(j)) ? IMPOSSIBLE
               : error <= usual + match_margin(j) && !loses_nearly_all ? PLAUSIBLE
                                                                       : SUSPICIOUS;
  j->is_over_less = j->verdict != REPRODUCED && is_over_less(e, j);
  if (j->is_over_less && j->verdict == PLAUSIBLE)
    j->verdict = SUSPICIOUS;
  j->as_printed |= j->verdict == PLAUSIBLE && error > usual;
  j->overflowed &= j->verdict != IMPOSSIBLE;
  j->slip = j->verdict == PLAUSIBLE || j->is_over_less ? NO_SLIP : j->slip;
}

judgement judge(inquiry *q, claim given, statistic of) {
  const sum_facts *f = &q->e->facts[of];
  judgement j = take_claim(q->e, given, of);
  if (j.verdict != CORRECT)
    match_orders(q, &j);
  const bool matched_to_the_bit = j.order_count && !j.as_printed;
  if (j.verdict != CORRECT && !matched_to_the_bit)
    allow_for_output(f, &j);
  const bool in_doubt = j.verdict != CORRECT && !j.usual_order;
  if (in_doubt && f->type < ULPSUM_F32 && round_to(j.value, f->type) == j.value)
    j.type = f->type;
  if (in_doubt && (!j.stalled_type || f->type >= ULPSUM_F32))
    look_for_slip(q, &j);
  if (j.verdict != CORRECT && !matched_to_the_bit)
    allow_for_16_bit_output(q, &j);
  j.ulps = fabs(ulps_of(f, j.value, j.type));
  j.overflowed = !isfinite(j.value) && !f->has_nan && !f->has_infinity && !f->has_minus_infinity;
  if (j.verdict != CORRECT)
    give_verdict(q->e, &j);
  return j;
}
