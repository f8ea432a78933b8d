// The full pass for windows. Digits slide from one unsure window to the next, so the time stays linear.
#include "algorithms/exact/enclosure.h"
#include "kernels/api/recount.h"
#include "kernels/cpu/grouped.h"

// The exact totals of terms [begin, end) of a line. Flags cannot be taken off again, so each is counted.
typedef struct {
  const reduction *r;
  position line;
  size_t begin, end;
  recount sums;
  size_t sum_seen[SEEN_KINDS], products_seen[SEEN_KINDS];
  int64_t digit[RECOUNT_DIGITS];
} slider;

static void restart(slider *s, size_t at) {
  s->begin = s->end = at;
  s->sums = start_recount(s->r, s->digit);
  memset(s->sum_seen, 0, sizeof s->sum_seen);
  memset(s->products_seen, 0, sizeof s->products_seen);
}

static void move_term(slider *s, size_t i, bool takes_off) {
  if ((i + 1) % DEPOSITS_BETWEEN_CARRIES == 0) {
    carry(s->sums.totals.sum);
    carry(s->sums.totals.products);
  }
  const raw_term t = load_term(s->r, member_at(s->r, s->line, i));
  if (!term_counts(s->r, t))
    return;
  deposit_term(&s->sums, s->r, t, takes_off);
  const size_t change = takes_off ? SIZE_MAX : 1;
  for (int kind = 0; kind < SEEN_KINDS; kind++) {
    s->sum_seen[kind] += s->sums.totals.sum_seen >> kind & 1 ? change : 0;
    s->products_seen[kind] += s->sums.totals.products_seen >> kind & 1 ? change : 0;
  }
}

// Rounding keeps the value of the sum, but not that of the products.
static uint64_t round_slider(slider *s) {
  int64_t products[PRODUCT_DIGITS];
  exact_totals t = s->sums.totals;
  t.products.digit = memcpy(products, t.products.digit, (size_t)t.products.length * sizeof *products);
  t.sum_seen = t.products_seen = 0;
  for (int kind = 0; kind < SEEN_KINDS; kind++) {
    t.sum_seen |= (unsigned)(s->sum_seen[kind] != 0) << kind;
    t.products_seen |= (unsigned)(s->products_seen[kind] != 0) << kind;
  }
  return round_statistic(t, s->r->finish, s->sums.spare);
}

typedef struct {
  const reduction *r;
  void *results;
} sliding_job;

static void mend_line(slider *s, void *results, size_t begin, size_t end) {
  const reduction *r = s->r;
  const ulpsum_type type = r->finish.result;
  const size_t window = window_length(r);
  restart(s, 0);
  for (size_t i = begin; i < end; i++) {
    const size_t index = s->line.result + i * r->output_step;
    if (load_bits(results, index, type) != unsure_mark(type))
      continue;
    const size_t first = i + 1 - MIN(window, i + 1);
    if (first >= s->end)
      restart(s, first);
    while (s->begin < first)
      move_term(s, s->begin++, true);
    while (s->end <= i)
      move_term(s, s->end++, false);
    store_bits(results, index, type, round_slider(s));
  }
}

// Each index is one result, line after line.
static void mend_share(void *context, int part, size_t begin, size_t end) {
  (void)part;
  const sliding_job *job = context;
  const size_t n = job->r->summed.count;
  slider s = {.r = job->r};
  for (size_t line = begin / n; line * n < end; line++) {
    s.line = locate(the_origin(), &job->r->kept, line, 0);
    mend_line(&s, job->results, MAX(begin, line * n) - line * n, MIN(end - line * n, n));
  }
}

void ulps_recount_windows(const reduction *r, void *results) {
  note_path(PATH_RECOUNT);
  ulps_in_parallel(window_threads(r), r->kept.count * r->summed.count, mend_share,
                   &(sliding_job){r, results});
}
