// Sliding windows, compiled once per instruction set.
//
// A line is cut into *blocks* as long as the window, so each window is the end of one block and the start of
// the next (van Herk; Gil and Werman). One chain runs backwards through the first, and one forwards through
// the second. Nothing is ever subtracted, so a value outside the window leaves no trace. Each lane has blocks
// of its own.
#include "kernels/cpu/exact/staging.h"
#include "kernels/cpu/grouped.h"

enum { CHUNK = WINDOW_CHUNK, MOST_STAGED = 3 * CHUNK };
_Static_assert(sizeof(enclosed_totals) <= CHUNK_TOTALS_BYTES, "the scratch memory must hold them");

typedef struct {
  const reduction *r;
  void *results;
  char *scratch;
  recipe how;
  size_t window;
  double most_skipped; // with more, a result is NaN
  size_t span, spans;  // a lane takes so many results at a time, and a line has so many of those
  _Atomic bool is_unsure;
} window_job;

// The first value of a block lies in all of its windows, and the one before it in all but the last.
INLINE real choose_shift(lane_terms first, lane_terms before) {
  const real second_best = pick(~before.is_out & (absolute(before.x) < INFINITY), before.x, splat(0));
  return pick(~first.is_out & (absolute(first.x) < INFINITY), first.x, second_best);
}

// n places in a block, and the same places in the block before it. `rest` is what else lies in all their
// windows, if anything does.
typedef struct {
  const lane_terms *earlier, *later;
  size_t n;
  real shift;
  const enclosed_totals *rest;
  real *results;
} chunk;

INLINE void keep_state(lane_state *kept, lane_state s, terms kind) {
  if (has_sum(kind))
    kept->totals.sum = s.totals.sum;
  if (has_products(kind))
    kept->totals.products = s.totals.products;
  kept->smallest = s.smallest;
  kept->skipped = s.skipped;
}

// Two precise chains as one, which is a step longer than both together.
INLINE running_total join_totals(running_total a, running_total b) {
  const partial heads = two_sum(a.head, b.head);
  return (running_total){heads.sum, (a.tail + b.tail) - heads.excess, a.size + b.size};
}

INLINE lane_state join_chains(lane_state s, const lane_state *other, terms kind) {
  if (has_sum(kind))
    s.totals.sum = join_totals(s.totals.sum, other->totals.sum);
  if (has_products(kind))
    s.totals.products = join_totals(s.totals.products, other->totals.products);
  s.smallest = smaller(s.smallest, other->smallest);
  s.skipped += other->skipped;
  return s;
}

// Returns the totals of the later terms.
INLINE enclosed_totals slide(window_job *job, chunk c, formula f, recipe how) {
  lane_state after[CHUNK]; // earlier[j + 1] and on
  lane_state s = start_lanes(c.shift);
  for (size_t j = c.n; j--;) {
    keep_state(&after[j], s, how.kind);
    s = take_any(s, c.earlier[j], c.shift, how);
  }
  s = start_lanes(c.shift);
  for (size_t j = 0; j < c.n; j++) {
    s = take_any(s, c.later[j], c.shift, how);
    enclosed_totals t = enclose_lanes(join_chains(s, &after[j], how.kind), CHUNK + 1, how);
    if (c.rest)
      t = merge_totals(t, *c.rest, how.kind);
    truth sure;
    real value = certify_statistic(t, (double)job->window, f, &sure);
    const truth has_too_few = t.skipped > job->most_skipped;
    if (!all_of(sure | has_too_few)) {
      value = pick(sure, value, splat(bits_double(unsure_mark(ULPSUM_F64))));
      job->is_unsure = true;
    }
    c.results[j] = pick(has_too_few, splat(NAN), value);
  }
  return enclose_lanes(s, CHUNK, how);
}

// With no results, this only adds up the later terms.
INLINE enclosed_totals take_chunk_of(window_job *job, chunk c, terms kind) {
  const recipe how = {kind, true, true, true, job->how.type, job->how.weight_type};
  formula f = job->r->finish;
  f.needs = kind;
  f.above = kind == VALUES ? THE_SUM : kind == MOMENTS ? THE_SCATTER : THE_PRODUCTS;
  if (c.results)
    return slide(job, c, f, how);
  lane_state s = start_lanes(c.shift);
  for (size_t j = 0; j < c.n; j++)
    s = take_any(s, c.later[j], c.shift, how);
  return enclose_lanes(s, CHUNK, how);
}

static __attribute__((noinline)) void take_chunk(window_job *job, const chunk *c, enclosed_totals *later) {
#define CHUNK_CASE(KIND)                                                                                     \
  case KIND: *later = take_chunk_of(job, *c, KIND); break;
  switch (job->how.kind) {
    CHUNK_CASE(VALUES)
    CHUNK_CASE(SQUARES)
    CHUNK_CASE(MOMENTS) CHUNK_CASE(PRODUCTS) default : *later = take_chunk_of(job, *c, WEIGHTED);
  }
}

// A span is several blocks, each one chunk.
static void slide_short_windows(window_job *job, const lane_places *lanes) {
  const size_t w = job->window;
  lane_terms staged[CHUNK + MOST_STAGED];
  real results[MOST_STAGED];
  stage(job->r, lanes, -(ptrdiff_t)w, w + job->span, staged);
  for (size_t start = 0; start < job->span; start += w) {
    const lane_terms *later = staged + w + start;
    const real shift = job->how.kind == MOMENTS ? choose_shift(later[0], later[-1]) : splat(0);
    enclosed_totals unused;
    take_chunk(job, &(chunk){later - w, later, w, shift, NULL, results + start}, &unused);
  }
  write_results(job->r, job->results, lanes, 0, job->span, results);
}

// A span is one block, of several chunks. `beyond[k]` becomes what follows chunk k in the block before.
static void slide_long_windows(window_job *job, const lane_places *lanes, enclosed_totals *beyond) {
  const size_t w = job->window;
  const size_t chunks = ceil_div(w, CHUNK);
  const terms kind = job->how.kind;
  lane_terms earlier[CHUNK], later[CHUNK];
  real results[CHUNK];
  stage(job->r, lanes, -1, 2, later);
  chunk c = {earlier, later, 0, kind == MOMENTS ? choose_shift(later[1], later[0]) : splat(0), NULL, NULL};
  enclosed_totals found;
  beyond[chunks - 1] = no_totals();
  for (size_t k = chunks - 1; k; k--) {
    c.n = MIN(w - k * CHUNK, CHUNK);
    stage(job->r, lanes, (ptrdiff_t)(k * CHUNK) - (ptrdiff_t)w, c.n, later);
    take_chunk(job, &c, &found);
    beyond[k - 1] = merge_totals(beyond[k], found, kind);
  }
  enclosed_totals passed = no_totals();
  c.results = results;
  for (size_t k = 0; k < chunks; k++) {
    const enclosed_totals rest = merge_totals(beyond[k], passed, kind);
    c.n = MIN(w - k * CHUNK, CHUNK);
    c.rest = &rest;
    stage(job->r, lanes, (ptrdiff_t)(k * CHUNK) - (ptrdiff_t)w, c.n, earlier);
    stage(job->r, lanes, (ptrdiff_t)(k * CHUNK), c.n, later);
    take_chunk(job, &c, &found);
    write_results(job->r, job->results, lanes, k * CHUNK, c.n, results);
    passed = merge_totals(passed, found, kind);
  }
}

// Each index is a span for each lane. Lanes past the last span start beyond their line.
static void slide_spans(void *context, int part, size_t begin, size_t end) {
  window_job *job = context;
  const reduction *r = job->r;
  const size_t lines = r->kept.count;
  for (size_t index = begin; index < end; index++) {
    lane_places lanes;
    for (size_t l = 0; l < WIDTH; l++) {
      const size_t number = MIN(index * WIDTH + l, lines * job->spans - 1);
      const bool across = lines_lie_across(r);
      lanes.line[l] = locate(the_origin(), &r->kept, across ? number % lines : number / job->spans, 0);
      lanes.first[l] = number < index * WIDTH + l
                           ? r->summed.count + job->window
                           : (across ? number / lines : number % job->spans) * job->span;
    }
    if (job->window <= CHUNK) {
      slide_short_windows(job, &lanes);
    } else {
      char *mine = job->scratch + (size_t)part * window_bytes(r);
      slide_long_windows(job, &lanes, (enclosed_totals *)(mine + -(uintptr_t)mine % VECTOR_BYTES));
    }
  }
}

window_kernel FOR_ISA(ulps_windows);

void FOR_ISA(ulps_windows)(const reduction *r, void *results, void *scratch) {
  window_job job = {.r = r, .results = results, .scratch = scratch, .window = window_length(r)};
  job.how = (recipe){.kind = r->finish.needs, .type = r->type, .weight_type = r->weight_type};
  job.most_skipped = (double)job.window - (double)(r->grouping.window - r->grouping.may_lack);
  const size_t even_share = ceil_div(r->summed.count, r->kept.count >= WIDTH ? 1 : WIDTH);
  const size_t blocks = MIN(ceil_div(even_share, job.window), MOST_STAGED / job.window);
  job.span = job.window * (job.window <= CHUNK ? blocks : 1);
  job.spans = ceil_div(r->summed.count, job.span);
  ulps_in_parallel(window_threads(r), ceil_div(r->kept.count * job.spans, WIDTH), slide_spans, &job);
  if (job.is_unsure)
    ulps_recount_windows(r, results);
}
