// Reductions along axes, compiled once per instruction set. The results are taken in strips of neighbours.
// Each is certified from its enclosed totals, or else found alone.
#include "kernels/cpu/exact/strips.h"
#include "kernels/cpu/exact/tallies.h"
#include "kernels/cpu/grouped.h"

enum {
  ACROSS_ROWS = 16, // terms of each result in a panel, with lanes across the results
  MIN_ALONG = 4 * WIDTH,
  MAX_ALONG = 2048,   // and with lanes along them, for a plain sum
  MIN_SWEPT = 192,    // other reductions take a row alone from this length
  MIN_WIDE_ROW = 128, // fewer columns than this are stacked, several rows to one
};

static strip strip_at(const axes_job *job, size_t index) {
  const axis *inner = &job->r->kept.loop[0];
  const size_t first = index % job->strips_per_run * job->strip;
  const position run = locate(the_origin(), &job->r->kept, index / job->strips_per_run, 1);
  return (strip){advance(run, inner, first), MIN(job->strip, inner->length - first), 0, job->r->summed.count};
}

static __attribute__((noinline)) void find_alone(const axes_job *job, strip s, size_t i) {
  const position at = advance(s.at, &job->r->kept.loop[0], i);
  if (job->r->grouping.kind)
    ulps_recount_group(job->r, (group){at, s.begin, s.end}, job->results);
  else
    ulps_reduce_one(job->r, at, (char *)job->results + at.result * type_bytes(job->r->finish.result));
}

static __attribute__((noinline)) void finish_lanes(const axes_job *job, strip s, size_t i, real result,
                                                   truth sure) {
  for (size_t l = 0; l < MIN(s.count - i, WIDTH); l++)
    if (sure[l]) {
      store_one(job->results, s.at.result + (i + l) * job->r->kept.loop[0].step, job->r->finish.result,
                result[l]);
    } else {
      note_path(PATH_RESULT_ALONE);
      find_alone(job, s, i + l);
    }
}

INLINE void finish_with(const axes_job *job, strip s, const strip_totals *known, formula f,
                        bool is_plain_sum) {
  const bool are_neighbours = job->r->kept.loop[0].step == 1 && f.result >= ULPSUM_F32;
  const double n = (double)(s.end - s.begin + (job->r->grouping.adds_to_results != 0));
  void *results = job->results;
  for (size_t i = 0; i < s.count; i += WIDTH) {
    truth sure;
    const real result = certify_statistic(totals_at(known, i / WIDTH, f.needs, is_plain_sum), n, f, &sure);
    if (all_of(sure) && i + WIDTH <= s.count && are_neighbours)
      store(results, s.at.result + i, f.result, result);
    else
      finish_lanes(job, s, i, result, sure);
  }
}

static void finish_strip(const axes_job *job, strip s, const strip_totals *known) {
  const formula f = job->r->finish;
  note_path(PATH_PANELS);
  if (is_plain(job->r) && f.above == THE_SUM && f.below == JUST_ONE)
    finish_with(job, s, known, sum_formula(JUST_ONE, f.result), true);
  else
    finish_with(job, s, known, f, is_plain(job->r));
}

static void reduce_strips(void *context, int part, size_t begin, size_t end) {
  (void)part;
  const axes_job *job = context;
  strip_totals known;
  for (size_t index = begin; index < end; index++) {
    const strip s = strip_at(job, index);
    if (job->long_rows) {
      find_alone(job, s, 0);
    } else {
      enclose_strip(job, s, 0, job->r->summed.count, &known);
      if (!known.is_written)
        finish_strip(job, s, &known);
    }
  }
}

// With too few strips to go round, the threads share each strip's terms.
typedef struct {
  const axes_job *job;
  strip s;
  strip_totals known;
} shared_strip;

static void enclose_share(void *context, int part, size_t begin, size_t end) {
  (void)part;
  shared_strip *shared = context;
  const terms kind = shared->job->how.kind;
  const bool plain = is_plain(shared->job->r);
  strip_totals mine;
  enclose_strip(shared->job, shared->s, begin, end, &mine);
  REQUIRE(!mine.is_written);
#pragma omp critical(ulps_merge)
  for (size_t v = 0; v < ceil_div(shared->s.count, WIDTH); v++) {
    const enclosed_totals before = totals_at(&shared->known, v, kind, plain);
    put_totals(&shared->known, v, merge_totals(before, totals_at(&mine, v, kind, plain), kind), kind, plain);
  }
}

static __attribute__((noinline)) void share_strip(const axes_job *job, strip s, int threads) {
  shared_strip shared;
  shared.job = job;
  shared.s = s;
  clear_totals(job, &shared.known, s.count);
  ulps_in_parallel(threads, job->r->summed.count, enclose_share, &shared);
  finish_strip(job, s, &shared.known);
}

// Whether each row of results follows the last in memory, in every operand. Shifts differ from column to
// column.
static bool can_stack(const reduction *r) {
  const position row = advance(the_origin(), &r->kept.loop[0], r->kept.loop[0].length);
  return r->finish.needs != MOMENTS && !memcmp(row.bytes, r->summed.loop[0].stride, sizeof row.bytes);
}

static axes_job start_job(const reduction *r, void *results) {
  axes_job job = {.r = r, .results = results, .stacked = 1, .strip = STRIP};
  job.how = (recipe){r->finish.needs, needs_precision(r), r->skips_nan, r->first[THE_MASK],
                     r->type,         r->weight_type};
  job.way = route_for(r->kept.count * r->summed.count * type_bytes(r->type));
  return job;
}

static axes_job plan_job(const reduction *r, void *results) {
  const axis *kept = &r->kept.loop[0], *summed = &r->summed.loop[0];
  const size_t n = r->summed.count;
  axes_job job = start_job(r, results);
  const bool are_rows = lies_together(r, THE_VALUES, summed) && summed->length >= MIN_ALONG;
  job.along = are_rows && is_plain(r);
  job.long_rows = is_plain(r) ? are_rows && summed->length > MAX_ALONG
                              : n >= MIN_SWEPT && (are_rows || (r->kept.count < WIDTH / 2 && !can_stack(r)));
  job.panel_rows = job.along ? MAX_ALONG : are_rows ? MIN_SWEPT : ACROSS_ROWS;
  if (job.long_rows)
    job.strip = 1;
  else if (stride_rank(summed) < stride_rank(kept)) // each result's values lie nearer each other
    job.strip = r->summed.dims == 1 && n <= job.panel_rows ? STRIP / 4 : 4 * WIDTH;
  else if (kept->length < MIN_WIDE_ROW && summed->length >= 8 * MIN_WIDE_ROW && !job.along && can_stack(r))
    job.stacked = ceil_div(MIN_WIDE_ROW, kept->length * WIDTH) * WIDTH;
  job.strips_per_run = ceil_div(kept->length, job.strip);
  return job;
}

axes_kernel FOR_ISA(ulps_axes);

void FOR_ISA(ulps_axes)(const reduction *r, void *results) {
  const int threads = ulps_threads_for(r->kept.count * r->summed.count * type_bytes(r->type), r->threads);
  axes_job job = plan_job(r, results);
  const size_t strips = r->kept.count / r->kept.loop[0].length * job.strips_per_run;
  const size_t strip_bytes = MIN(job.strip, r->kept.loop[0].length) * r->summed.count * type_bytes(r->type);
  const int strip_threads = ulps_threads_for(strip_bytes, threads);
  if (threads == 1 || (job.long_rows && strips < 4 * (size_t)threads && strip_threads > 1)) {
    reduce_strips(&job, 0, 0, strips);
  } else if (strips >= 4 * (size_t)threads || strip_threads == 1) {
    reduction in_one_thread = *r;
    in_one_thread.threads = 1;
    job.r = &in_one_thread;
    ulps_in_parallel(threads, strips, reduce_strips, &job);
  } else {
    for (size_t index = 0; index < strips; index++)
      share_strip(&job, strip_at(&job, index), strip_threads);
  }
}

static void add_old_results(const axes_job *job, strip s, strip_totals *known) {
  const ulpsum_type type = job->r->finish.result;
  const ptrdiff_t apart = (ptrdiff_t)(job->r->kept.loop[0].step * type_bytes(type));
  for (size_t i = 0; i < s.count; i += WIDTH) {
    const char *first = (const char *)offset_by(job->results, s.at.result, type) + (ptrdiff_t)i * apart;
    const panel old = {.first = {first}, .apart = &apart, .count = s.count - i};
    known->sum[i / WIDTH] = enclose_addition(known->sum[i / WIDTH], load_any(&old, THE_VALUES, 0, type));
  }
}

// Each index is a strip of one group.
static void reduce_group_strips(void *context, int part, size_t begin, size_t end) {
  (void)part;
  const axes_job *job = context;
  const reduction *r = job->r;
  const size_t strips = r->kept.count / r->kept.loop[0].length * job->strips_per_run;
  strip_totals known;
  for (size_t index = begin; index < end; index++) {
    strip s = strip_at(job, index % strips);
    const group g = group_at(r, s.at, index / strips);
    if (g.begin == g.end && r->grouping.adds_to_results)
      continue;
    s = (strip){g.origin, s.count, g.begin, g.end};
    enclose_strip(job, s, g.begin, g.end, &known);
    if (r->grouping.adds_to_results)
      add_old_results(job, s, &known);
    finish_strip(job, s, &known);
  }
}

members_kernel FOR_ISA(ulps_members);

void FOR_ISA(ulps_members)(const reduction *r, void *results) {
  axes_job job = start_job(r, results);
  job.panel_rows = ACROSS_ROWS;
  job.strips_per_run = ceil_div(r->kept.loop[0].length, job.strip);
  const size_t strips = r->kept.count / r->kept.loop[0].length * job.strips_per_run;
  ulps_in_parallel(threads_for_lines(r, r->kept.count), strips * r->outputs, reduce_group_strips, &job);
}
