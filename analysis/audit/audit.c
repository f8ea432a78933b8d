#include "analysis/audit/tests.h"

static bool has_culprit(const wrong_sum *w) {
  return w->varies || w->changes_input || w->drops_fractions || w->from_zeros != 0 || w->before != 0 ||
         w->after != 0 || w->multiplies_outside || w->run_count;
}

static ulpsum_status describe(prober *p, audit *a) {
  enum { QUICK_ENOUGH = 1 << 20, LONG_ORDER = 4096, SHORT_ORDER = 256 };
  a->keeps_old_result = keeps_old_result(p);
  a->bits = accumulator_bits(p);
  count_answers(p, a);
  const size_t countable = (size_t)1 << MIN(type_precision(p->type), 30);
  reveal_order(p, MIN(a->longest < QUICK_ENOUGH ? SHORT_ORDER : LONG_ORDER, countable), &a->order);
  const ulpsum_status status = measure_errors(p, a);
  a->is_complete = !is_refused(p);
  if (a->is_complete)
    try_special_values(p, a);
  return status;
}

ulpsum_status run_audit(const subject *s, audit *out) {
  *out = (audit){.type = s->type};
  prober p;
  if (!open_prober(&p, s))
    return ULPSUM_NO_MEMORY;
  ulpsum_status status = ULPSUM_OK;
  try_lengths(&p, out);
  wrong_sum *w = &out->wrong;
  if (w->is_found && !has_culprit(w))
    find_culprits(&p, w);
  if (w->is_found && !has_culprit(w))
    out->bits = accumulator_bits(&p);
  if (!w->is_found && !is_refused(&p))
    status = describe(&p, out);
  out->refused = p.refused;
  close_prober(&p);
  return status;
}
