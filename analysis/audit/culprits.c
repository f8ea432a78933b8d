// A sum is linear, so with zeros everywhere else it tells how often it counts the values of a range.
#include "analysis/audit/tests.h"

typedef struct {
  prober *p;
  wrong_sum *w;
  size_t calls_left;
} hunt;

static void note_run(wrong_sum *w, miscounted run) {
  *(run.times == 0 ? &w->lost : &w->repeated) += run.count;
  miscounted *last = w->run_count ? &w->runs[w->run_count - 1] : NULL;
  if (last && last->times == run.times && last->first + last->count == run.first)
    last->count += run.count;
  else if (w->run_count < MAX_MISCOUNTED)
    w->runs[w->run_count++] = run;
}

// How often the values count, if that is the same for all of them, and otherwise NaN. Two draws must agree.
static double times_counted(hunt *h, size_t first, size_t count) {
  double times[2];
  for (int draw = 0; draw < 2; draw++) {
    double wanted;
    while ((wanted = set_exact_values(h->p, first, count, 1)) == 0)
      set_values(h->p, (ptrdiff_t)first, count, 0);
    times[draw] = call(h->p) / wanted;
    set_values(h->p, (ptrdiff_t)first, count, 0);
  }
  h->calls_left -= MIN(h->calls_left, 2);
  return times[0] == times[1] && times[0] >= 0 && times[0] == trunc(times[0]) ? times[0] : NAN;
}

static void search_range(hunt *h, size_t first, size_t count) {
  if (!h->calls_left || is_refused(h->p)) {
    h->w->is_cut_short = true;
    return;
  }
  const double times = times_counted(h, first, count);
  if (isnan(times) && count > 1) {
    search_range(h, first, count / 2);
    search_range(h, first + count / 2, count - count / 2);
  } else if (times != 1 && !isnan(times)) {
    note_run(h->w, (miscounted){first, count, times});
  }
}

static double with_margin(prober *p, ptrdiff_t first, size_t count) {
  set_values(p, first, count, 1);
  const double got = call(p);
  set_values(p, first, count, 0);
  return got;
}

static bool drops_fractions(prober *p) {
  make_array(p, 2, 1);
  const bool counts = call(p) == 2;
  make_array(p, 2, 1.25);
  return counts && call(p) == 2;
}

void find_culprits(prober *p, wrong_sum *w) {
  enum { MOST_CALLS = 4000, MOST_VALUES = 1 << 30 };
  w->drops_fractions = drops_fractions(p);
  make_array(p, w->n, 0);
  const bool reads_outside = isnan(call(p));
  set_values(p, -MARGIN_BEFORE, MARGIN_BEFORE + w->n + MARGIN_AFTER, 0);
  const double from_zeros = call(p);
  if (is_refused(p) || (w->from_zeros = from_zeros) != 0)
    return;
  const double before = with_margin(p, -MARGIN_BEFORE, MARGIN_BEFORE);
  const double after = with_margin(p, (ptrdiff_t)w->n, MARGIN_AFTER);
  if (is_refused(p))
    return;
  w->before = before;
  w->after = after;
  w->multiplies_outside = reads_outside && before == 0 && after == 0;
  search_range(&(hunt){p, w, MIN(MOST_CALLS, MOST_VALUES / w->n)}, 0, w->n);
}
