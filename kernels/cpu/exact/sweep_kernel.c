// The first try at one result of any reduction but a plain sum, compiled once per instruction set.
#include "kernels/api/shift.h"
#include "kernels/cpu/exact/feed.h"
#include "kernels/cpu/exact/sweep.h"

// Sterbenz: the difference of two values is exact if it is at most half of one. No difference is more than
// the root of the sum of their squares.
static bool is_shift_exact(enclosure squares, double shift) {
  return shift == 0 || 8 * (squares.head + squares.tail + squares.error)[0] < shift * shift;
}

typedef struct {
  const reduction *r;
  position origin;
  double shift;
  enclosed_totals totals;
} sweep_job;

static enclosed_totals sweep_range(const sweep_job *job, size_t begin, size_t end) {
  const reduction *r = job->r;
  const terms kind = r->finish.needs;
  const ulpsum_type type = term_type(r);
  const bool precise = needs_precision(r);
  const route way =
      route_for(r->kept.count * r->summed.count * type_bytes(type) * (has_weights(kind) ? 2 : 1));
  feed f;
  open_feed(&f, r, job->origin, begin, end);
  const bool sweep_skips = r->skips_nan && kind == VALUES; // which spares the feed a copy
  f.skips_nan &= !sweep_skips;
  // What is prefetched while one buffer is swept must cover the next.
  const size_t most = feed_leaves_some_out(&f) ? LAP / 2 / type_bytes(type) : MAX_STRETCH;
  if (kind == MOMENTS)
    f.padding = convert_bits(double_bits(job->shift), ULPSUM_F64, type);
  enclosed_totals all = no_totals();
  for (reach far = {0, 0}; f.next < end;) {
    const bool is_first = f.next == begin;
    const piece p = ulps_next_piece(&f, most);
    const bool is_buffered = p.x != p.sources[THE_VALUES];
    real skipped = splat(0);
    stretch in = {p.x,
                  p.weights,
                  p.n,
                  type,
                  kind,
                  job->shift,
                  p.is_in_order ? way : NEAR,
                  {p.sources[0], p.sources[1]},
                  sweep_skips ? &skipped : NULL};
    for (int k = 0; k < 2 && is_buffered && p.weights; k++) // pairs are prefetched only just ahead
      in.sources[k] += p.n * operand_bytes(r, k);
    enclosed_totals t;
    FOR_ISA(ulps_sweep_stretch)(&in, precise, &far, &t);
    t.skipped = skipped + (double)p.skipped;
    if (precise && !is_shift_exact(t.products, job->shift))
      t.products.error = splat(INFINITY);
    all = is_first ? t : merge_totals(all, t, kind);
  }
  return all;
}

static void sweep_share(void *context, int part, size_t begin, size_t end) {
  (void)part;
  sweep_job *job = context;
  const enclosed_totals mine = sweep_range(job, begin, end);
  // This spins, where a pthread mutex would sleep for longer than the sum takes. A forked child might
  // inherit it locked, but has one thread and so never gets here.
#pragma omp critical(ulps_merge)
  job->totals = merge_totals(job->totals, mine, job->r->finish.needs);
}

static bool try_sweep(const reduction *r, position origin, double shift, void *result) {
  sweep_job job = {r, origin, shift, no_totals()};
  const int threads = threads_for_one_result(r);
  if (threads > 1)
    ulps_in_parallel(threads, r->summed.count, sweep_share, &job);
  else
    job.totals = sweep_range(&job, 0, r->summed.count);
  truth sure;
  const double value = certify_statistic(job.totals, (double)r->summed.count, r->finish, &sure)[0];
  if (sure[0])
    store_one(result, 0, r->finish.result, value);
  return sure[0];
}

sweep_kernel FOR_ISA(ulps_sweep);

// A precise sweep has bits enough without a shift, unless the values are so close that shifting them is
// exact.
bool FOR_ISA(ulps_sweep)(const reduction *r, position origin, void *result) {
  double candidate = 0;
  const double closeness = needs_precision(r) ? 0x1p-8 : 0x1p-3;
  const double shift = r->finish.needs == MOMENTS ? find_shift(r, origin, closeness, &candidate) : 0;
  if (try_sweep(r, origin, shift, result))
    return true;
  if (candidate == 0)
    return false;
  note_path(PATH_OTHER_SHIFT);
  return try_sweep(r, origin, shift == 0 ? candidate : 0, result);
}
