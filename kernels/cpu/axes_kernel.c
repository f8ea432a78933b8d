// Sums along axes, compiled once per instruction set.
//
// The results are taken in strips of neighbours. A strip's values are walked a panel at a time, each
// merged into the strip's estimates, and then the estimates are certified or summed again in full.
#include "kernels/cpu/exact.h"
#include "kernels/cpu/panels.h"
#include "kernels/cpu/threads.h"

enum {
  STRIP = 1024,     // results at most
  ACROSS_ROWS = 16, // values of each result in a panel, with lanes across the results
  MIN_ALONG = 4 * WIDTH,
  MAX_ALONG = 2048,   // and with lanes along them
  MIN_WIDE_ROW = 128, // fewer columns than this are folded, several rows to one
};

typedef struct {
  const reduction *r;
  uint64_t divisor;
  ulpsum_options plan; // with one thread if the results are shared out
  void *results;
  route way;
  bool along;
  bool long_rows;    // each result repays a full accumulator
  size_t fold;       // rows that count as one
  size_t panel_rows; // values of each result in a panel
  size_t strip, strips_per_run;
  certifier proof;
} axes_job;

typedef struct {
  const char *x;
  size_t result, count;
} strip;

static strip strip_at(const axes_job *job, size_t index) {
  const axis inner = job->r->kept.loop[0];
  const size_t first = index % job->strips_per_run * job->strip;
  const position p = locate(&job->r->kept, index / job->strips_per_run, 1);
  return (strip){job->r->first + p.bytes + (ptrdiff_t)first * inner.stride, p.result + first * inner.step,
                 MIN(job->strip, inner.length - first)};
}

static __attribute__((noinline)) void sum_in_full(const axes_job *job, strip s, size_t i) {
  const axis inner = job->r->kept.loop[0];
  const operands in = ulps_strided(s.x + (ptrdiff_t)i * inner.stride, &job->r->summed, job->r->type);
  store_bits(job->results, s.result + i * inner.step, job->plan.result,
             ulps_round_exactly(&in, job->divisor, &job->plan));
}

static __attribute__((noinline)) void finish_lanes(const axes_job *job, strip s, size_t i, real result,
                                                   truth sure) {
  for (size_t l = 0; l < MIN(s.count - i, WIDTH); l++)
    if (sure[l])
      store_value(job->results, s.result + (i + l) * job->r->kept.loop[0].step, job->plan.result, result[l]);
    else
      sum_in_full(job, s, i + l);
}

// Writes results i to i + WIDTH - 1 of the strip.
INLINE void finish(const axes_job *job, strip s, size_t i, estimate e) {
  truth sure;
  const real result = certify(e, &job->proof, &sure);
  const floats as_floats = __builtin_convertvector(result, floats);
  if (!all_of(sure) || i + WIDTH > s.count || job->r->kept.loop[0].step != 1 || job->plan.result < ULPSUM_F32)
    finish_lanes(job, s, i, result, sure);
  else if (job->plan.result == ULPSUM_F64)
    memcpy((double *)job->results + s.result + i, &result, sizeof result);
  else
    memcpy((float *)job->results + s.result + i, &as_floats, sizeof as_floats);
}

// Merges a panel for each of the strip's results into `known`. If that is null, the panel is all there is.
INLINE void walk_strip(const axes_job *job, strip s, panel p, estimate *known, ulpsum_type t) {
  const bool together = p.apart == (ptrdiff_t)type_bytes(t), along = job->along && p.n >= WIDTH;
  const size_t count = p.count, panel_bytes = p.n * WIDTH * type_bytes(t);
  // A panel with no gaps is a walk up the array. In any other, the rows are streams enough.
  const bool flat =
      job->way != NEAR && !along &&
      (together ? p.stride == p.apart * (ptrdiff_t)count : p.apart == p.stride * (ptrdiff_t)p.n);
  const char *fetched = p.x, *passed = p.x;
  for (size_t i = 0; i < count; i += WIDTH, p.x += WIDTH * p.apart) {
    for (passed += flat ? panel_bytes : 0; fetched < passed; fetched += (size_t)STREAMS * CACHE_LINE)
      prefetch(fetched, (size_t)STREAMS * CACHE_LINE);
    const panel whole = {p.x, p.apart, p.stride, WIDTH, p.n}, part = {p.x, p.apart, p.stride, count - i, p.n};
    const estimate e = along               ? estimate_along(part, job->way, t)
                       : count - i < WIDTH ? estimate_across(part, false, t)
                       : together          ? estimate_across(whole, true, t)
                                           : estimate_across(whole, false, t);
    if (known) // lanes past the end hold nothing
      known[i / WIDTH] = merge_estimates(
          known[i / WIDTH],
          count - i < WIDTH ? pick_estimate(lane_numbers() < (int64_t)(count - i), e, empty_estimate()) : e,
          true);
    else
      finish(job, s, i, e);
  }
}

static void add_panel(const axes_job *job, strip s, panel p, estimate *known) {
  WITH_TYPE(job->r->type, walk_strip(job, s, p, known, TYPE));
}

// Folded rows leave column c's estimates in lanes c, c + columns and so on. This merges them into lane c.
static void unfold(estimate *known, size_t columns, size_t fold) {
  for (size_t from = columns; from < columns * fold; from++) {
    const estimate *e = &known[from / WIDTH];
    const size_t l = from % WIDTH, to = from % columns;
    const estimate one = {
        {splat(e->p.sum[l]), splat(e->p.excess[l])}, splat(e->largest[l]), splat(e->smallest[l])};
    known[to / WIDTH] =
        merge_estimates(known[to / WIDTH],
                        pick_estimate(lane_numbers() == (int64_t)(to % WIDTH), one, empty_estimate()), true);
  }
}

// Sets `known` from values [begin, end) of each of the strip's results.
static void estimate_strip(const axes_job *job, strip s, size_t begin, size_t end, estimate *known) {
  const axis inner = job->r->summed.loop[0];
  for (size_t v = 0; v < ceil_div(s.count * job->fold, WIDTH); v++)
    known[v] = empty_estimate();
  while (begin < end) {
    const size_t left = MIN(end - begin, inner.length - begin % inner.length), fold = MIN(job->fold, left);
    const panel p = {s.x + locate(&job->r->summed, begin, 0).bytes, job->r->kept.loop[0].stride,
                     inner.stride * (ptrdiff_t)fold, s.count * fold, MIN(left / fold, job->panel_rows)};
    add_panel(job, s, p, known);
    begin += p.n * fold;
  }
  unfold(known, s.count, job->fold);
}

static void finish_strip(const axes_job *job, strip s, const estimate *known) {
  for (size_t i = 0; i < s.count; i += WIDTH)
    finish(job, s, i, known[i / WIDTH]);
}

static void sum_strips(void *context, int part, size_t begin, size_t end) {
  (void)part;
  const axes_job *job = context;
  const walk *summed = &job->r->summed;
  estimate known[STRIP / WIDTH];
  for (size_t index = begin; index < end; index++) {
    const strip s = strip_at(job, index);
    if (job->long_rows) {
      for (size_t i = 0; i < s.count; i++)
        sum_in_full(job, s, i);
    } else if (summed->dims == 1 && summed->count <= job->panel_rows) {
      add_panel(job, s,
                (panel){s.x, job->r->kept.loop[0].stride, summed->loop[0].stride, s.count, summed->count},
                NULL);
    } else {
      estimate_strip(job, s, 0, summed->count, known);
      finish_strip(job, s, known);
    }
  }
}

// With too few strips to go round, the threads share each strip's values.
typedef struct {
  const axes_job *job;
  strip s;
  estimate known[STRIP / WIDTH];
} shared_strip;

static void estimate_share(void *context, int part, size_t begin, size_t end) {
  (void)part;
  shared_strip *shared = context;
  estimate mine[STRIP / WIDTH];
  estimate_strip(shared->job, shared->s, begin, end, mine);
  // This spins, where a pthread mutex would sleep for longer than the sum takes. A forked child might
  // inherit it locked, but has one thread and so never gets here.
#pragma omp critical(ulps_merge)
  for (size_t v = 0; v < ceil_div(shared->s.count, WIDTH); v++)
    shared->known[v] = merge_estimates(shared->known[v], mine[v], true);
}

static void share_strip(const axes_job *job, strip s, int threads) {
  shared_strip shared = {.job = job, .s = s};
  for (size_t v = 0; v < LENGTH(shared.known); v++)
    shared.known[v] = empty_estimate();
  ulps_in_parallel(threads, job->r->summed.count, estimate_share, &shared);
  finish_strip(job, s, shared.known);
}

static axes_job plan_job(const reduction *r, uint64_t divisor, const ulpsum_options *plan, int threads) {
  const axis kept = r->kept.loop[0], summed = r->summed.loop[0];
  const ptrdiff_t bytes = (ptrdiff_t)type_bytes(r->type);
  const size_t n = r->summed.count;
  axes_job job = {.r = r, .divisor = divisor, .plan = *plan, .fold = 1, .strip = STRIP};
  job.way = route_for(r->kept.count * n * (size_t)bytes);
  job.along = summed.stride == bytes && summed.length >= MIN_ALONG;
  job.long_rows = job.along && summed.length > MAX_ALONG;
  job.panel_rows = job.along ? MAX_ALONG : ACROSS_ROWS;
  if (summed.stride < (ptrdiff_t)stride_rank(kept.stride)) { // each result's values lie nearer each other
    job.strip = job.long_rows ? 1 : r->summed.dims == 1 && n <= job.panel_rows ? STRIP : 4 * WIDTH;
  } else if (!job.along && kept.length < MIN_WIDE_ROW &&
             summed.stride == kept.stride * (ptrdiff_t)kept.length && summed.length >= 8 * MIN_WIDE_ROW) {
    job.fold = ceil_div(MIN_WIDE_ROW, kept.length * WIDTH) * WIDTH;
  }
  job.strips_per_run = ceil_div(kept.length, job.strip);
  const size_t runs = n / summed.length, panels = runs * (summed.length / job.fold / job.panel_rows + 3);
  const size_t plain = job.along ? MIN(summed.length, MAX_ALONG) / WIDTH + 2 * WIDTH : ACROSS_ROWS;
  job.proof =
      make_certifier(n, plain, plain + panels + job.fold + (size_t)threads, r->type, divisor, plan->result);
  return job;
}

axes_kernel FOR_ISA(ulps_axes);

void FOR_ISA(ulps_axes)(const reduction *r, uint64_t divisor, const ulpsum_options *plan, void *results) {
  const int threads = ulps_threads_for(r->kept.count * r->summed.count * type_bytes(r->type), plan->threads);
  axes_job job = plan_job(r, divisor, plan, threads);
  job.results = results;
  const size_t strips = r->kept.count / r->kept.loop[0].length * job.strips_per_run;
  const size_t strip_bytes = MIN(job.strip, r->kept.loop[0].length) * r->summed.count * type_bytes(r->type);
  if (strips >= 4 * (size_t)threads ||
      ulps_threads_for(strip_bytes, threads) <= (int)MIN(strips, (size_t)threads / 2 + 1)) {
    job.plan.threads = 1;
    ulps_in_parallel(threads, strips, sum_strips, &job);
  } else if (job.long_rows) {
    sum_strips(&job, 0, 0, strips);
  } else {
    for (size_t index = 0; index < strips; index++)
      share_strip(&job, strip_at(&job, index), ulps_threads_for(strip_bytes, threads));
  }
}
