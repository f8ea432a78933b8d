#include "kernels/cpu/exact/tallies.h"

#include <stdlib.h>

#include "algorithms/exact/from_digits.h"
#include "algorithms/exact/from_enclosures.h"
#include "kernels/cpu/exact/feed.h"
#include "kernels/cpu/simd/prefetch.h"
#include "kernels/cpu/threads.h"

// Tallies with digits of their own. Each thread has one: merging under a lock would take longer than summing
// a megabyte.
typedef struct {
  _Alignas(CACHE_LINE) tallies totals;
  int64_t sum[ULPSUM_DIGITS], products[PRODUCT_DIGITS];
} share;

typedef struct {
  tallies *totals;
  const reduction *r;
  position origin;
  share *shares; // if there are several threads
} exact_job;

static tally empty_tally(digits d, bool is_needed, int kept_folds) {
  d.length = is_needed ? d.length : 0;
  size_t bytes = (size_t)d.length * sizeof *d.digit;
  __asm__("" : "+r"(bytes)); // knowing the size, gcc would pick `rep stos`, which takes 25 ns to start
  memset(d.digit, 0, bytes);
  return (tally){d, 0, kept_folds, 0};
}

static void clear_share(share *s, terms kind, int kept_folds) {
  s->totals = (tallies){empty_tally(sum_digits(s->sum), has_sum(kind), kept_folds),
                        empty_tally(product_digits(s->products), has_products(kind), 0), 0};
}

static void add_range(tallies *totals, const exact_job *job, size_t begin, size_t end) {
  const reduction *r = job->r;
  const terms kind = r->finish.needs;
  feed f;
  open_feed(&f, r, job->origin, begin, end);
  for (size_t room = MAX_KERNEL_VALUES; f.next < end;) {
    if (!room) {
      carry(totals->sum.sum);
      carry(totals->products.sum);
      room = MAX_KERNEL_VALUES;
    }
    const piece p = ulps_next_piece(&f, room);
    const void *factors = p.weights ? p.weights : p.x;
    if (has_sum(kind))
      ulps_kernels()->sum(&totals->sum, factors, p.n, term_type(r));
    if (has_products(kind))
      ulps_kernels()->dot(&totals->products, p.x, factors, p.n, term_type(r));
    totals->skipped += p.skipped;
    room -= p.n;
  }
}

static void add_share(void *context, int part, size_t begin, size_t end) {
  const exact_job *job = context;
  share *mine = &job->shares[part];
  clear_share(mine, job->r->finish.needs, job->totals->sum.kept_folds);
  add_range(&mine->totals, job, begin, end);
  carry(mine->totals.sum.sum);
  carry(mine->totals.products.sum);
}

static void merge_tally(tally *total, const tally *other) {
  for (int i = 0; i < other->sum.length; i++)
    total->sum.digit[i] += other->sum.digit[i];
  total->seen |= other->seen;
  total->error += other->error;
}

void ulps_add_exactly(tallies *totals, const reduction *r, position origin) {
  const int threads = threads_for_one_result(r);
  exact_job job = {totals, r, origin,
                   threads > 1 ? aligned_alloc(CACHE_LINE, (size_t)threads * sizeof(share)) : NULL};
  if (!job.shares) {
    add_range(totals, &job, 0, r->summed.count);
    return;
  }
  ulps_in_parallel(threads, r->summed.count, add_share, &job);
  for (const share *s = job.shares; s < job.shares + threads; s++) {
    merge_tally(&totals->sum, &s->totals.sum);
    merge_tally(&totals->products, &s->totals.products);
    totals->skipped += s->totals.skipped;
  }
  free(job.shares);
}

static enclosure enclose_tally(const tally *total) {
  const double head = take_double(total->sum), tail = take_double(total->sum);
  return make_enclosure(head, tail, total->error + UNIT_ROUNDOFF * fabs(tail));
}

// A plain sum first truncates the blocks that span many bits. If that leaves the result unsure, the values
// are read again: with a second fold if one fell just short, or else with every bit kept.
static __attribute__((noinline)) void reduce_in_digits(const reduction *r, position origin, void *result) {
  const double near_miss = 0x1p-20;
  const formula f = r->finish;
  share s;
  const tally *sum = &s.totals.sum, *products = &s.totals.products;
  for (int kept_folds = !is_plain(r) ? 0 : f.result == ULPSUM_F64 ? 2 : 1;;) {
    clear_share(&s, f.needs, kept_folds);
    ulps_add_exactly(&s.totals, r, origin);
    if (sum->error == 0 || sum->seen & SEEN_NONFINITE)
      break;
    enclosed_totals known = no_totals();
    known.sum = enclose_tally(sum);
    truth sure;
    const double value = certify_statistic(known, (double)r->summed.count, f, &sure);
    if (sure) {
      store_value(result, 0, f.result, value);
      return;
    }
    kept_folds = kept_folds == 1 && known.sum.error < near_miss * fabs(known.sum.head) ? 2 : 0;
    note_path(kept_folds ? PATH_SECOND_FOLD : PATH_FULL_PASS);
  }
  const exact_totals exact = {sum->sum, products->sum, sum->seen, products->seen,
                              r->summed.count - s.totals.skipped};
  int64_t spare[SPARE_DIGITS];
  store_bits(result, 0, f.result, round_statistic(exact, f, spare));
}

void ulps_reduce_one(const reduction *r, position origin, void *result) {
  if (!is_plain(r) && r->summed.count) {
    if (ulps_kernels()->sweep(r, origin, result))
      return;
    note_path(PATH_FULL_PASS);
  }
  reduce_in_digits(r, origin, result);
}

// Its buffers must be off the stack when the next function runs.
static __attribute__((noinline)) bool reduce_if_short(const reduction *r, position origin, void *result) {
  const axis *only = &r->summed.loop[0];
  const size_t n = only->length;
  const bool is_dot = r->finish.needs == PRODUCTS && !leaves_some_out(r) && r->type == r->weight_type;
  if (r->summed.dims > 1 || !is_short(n) || !(is_dot || is_plain(r)) || r->finish.is_root)
    return false;
  uint64_t buffers[2][MAX_SHORT_VALUES];
  const void *x = together(buffers[0], r->first[THE_VALUES] + origin.bytes[THE_VALUES],
                           only->stride[THE_VALUES], n, r->type);
  if (!is_dot)
    return ulps_kernels()->short_sum(x, n, r->type, r->finish.below, r->finish.result, result);
  const void *y = together(buffers[1], r->first[THE_WEIGHTS] + origin.bytes[THE_WEIGHTS],
                           only->stride[THE_WEIGHTS], n, r->type);
  return ulps_kernels()->short_dot(x, y, n, r->type, r->finish.result, result);
}

void ulps_reduce_alone(const reduction *r, position origin, void *result) {
  if (!reduce_if_short(r, origin, result))
    ulps_reduce_one(r, origin, result);
}
