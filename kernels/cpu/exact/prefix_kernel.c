// Running sums, compiled once per instruction set. Each lane walks a run of values: a line of its own if
// there are lines enough, or else a segment of one, which starts from the exact sum of all before it.
#include "algorithms/exact/accumulator.h"
#include "algorithms/exact/prefixes.h"
#include "kernels/cpu/grouped.h"

enum {
  SEGMENT = 2048 + 8, // so that the lanes' cache lines do not push each other out
  MIN_SEGMENT = 32,
  STRIP_VECTORS = 128, // of lines that lie side by side,
  STRIP_ROWS = 8       // which are walked so many values at a time
};

// `count` <= WIDTH runs like the first.
typedef struct {
  run first;
  size_t count;
  ptrdiff_t apart;      // in bytes,
  size_t results_apart; // and in results
} runs;

static run run_of(const runs *all, size_t lane) {
  run one = all->first;
  one.x += (ptrdiff_t)lane * all->apart;
  one.results += lane * all->results_apart * type_bytes(one.result);
  return one;
}

static run part_of(run whole, size_t begin, size_t n) {
  whole.x += (ptrdiff_t)begin * whole.stride;
  whole.results += begin * whole.step * type_bytes(whole.result);
  whole.n = n;
  return whole;
}

// The lanes' sums so far, and those in which every prefix has been sure.
typedef struct {
  enclosure sum;
  truth are_sure;
} progress;

INLINE progress no_progress(void) { return (progress){exactly(splat(-0.0)), ~(truth){0}}; }

INLINE real next_prefixes(progress *p, real x, ulpsum_type t, ulpsum_type result) {
  truth sure;
  p->sum = extend_prefix(p->sum, x, t);
  const real prefixes = certify_prefix(&p->sum, result, &sure);
  p->are_sure &= sure;
  return prefixes;
}

// Turns WIDTH values in each lane into their prefixes. While two doubles hold the sums exactly, one addition
// rounds each to a double. Rounding that again to a float errs only if it has landed on a tie.
INLINE void next_square(progress *p, real square[WIDTH], ulpsum_type t) {
  const uint64_t tie = (uint64_t)1 << (type_precision(ULPSUM_F64) - type_precision(ULPSUM_F32) - 1);
  if (all_of(p->sum.error == 0)) {
    enclosure e = p->sum;
    real prefixes[WIDTH];
    truth may_round_twice = {0};
    UNROLL
    for (size_t k = 0; k < WIDTH; k++) {
      e = enclose_addition(e, square[k]);
      prefixes[k] = e.head + e.tail;
      if (t != ULPSUM_F64)
        may_round_twice |= (((words64)prefixes[k] & (2 * tie - 1)) == tie) & (e.tail != 0);
    }
    if (all_of((e.error == 0) & (absolute(e.head) < SAFE_SIZE) & ~may_round_twice)) {
      memcpy(square, prefixes, sizeof prefixes);
      p->sum = e;
      return;
    }
  }
  real spilled[WIDTH]; // so that the square can stay in registers, with this loop rolled up
  memcpy(spilled, square, sizeof spilled);
#pragma GCC unroll 1
  for (size_t k = 0; k < WIDTH; k++)
    spilled[k] = next_prefixes(p, spilled[k], t, default_accumulator(t));
  memcpy(square, spilled, sizeof spilled);
}

// Each of these three walks as far as it can, and returns how many values of each run that is.

// For runs that lie side by side.
INLINE size_t walk_across(runs all, progress *p, ulpsum_type t) {
  const ulpsum_type result = default_accumulator(t);
  size_t i = 0;
  for (; i + WIDTH <= all.first.n; i += WIDTH) {
    real square[WIDTH];
    UNROLL
    for (size_t k = 0; k < WIDTH; k++)
      square[k] = load(all.first.x + (ptrdiff_t)(i + k) * all.first.stride, 0, t);
    next_square(p, square, t);
    UNROLL
    for (size_t k = 0; k < WIDTH; k++)
      store(all.first.results, (i + k) * all.first.step, result, square[k]);
  }
  return i;
}

// For runs whose own values do.
INLINE size_t walk_along(runs all, progress *p, ulpsum_type t) {
  const ulpsum_type result = default_accumulator(t);
  size_t i = 0;
  for (; i + WIDTH <= all.first.n; i += WIDTH) {
    real square[WIDTH];
    UNROLL
    for (size_t l = 0; l < WIDTH; l++)
      square[l] = load(all.first.x + (ptrdiff_t)l * all.apart, i, t);
    transpose(square);
    next_square(p, square, t);
    transpose(square);
    UNROLL
    for (size_t l = 0; l < WIDTH; l++)
      store(all.first.results, l * all.results_apart + i, result, square[l]);
  }
  return i;
}

INLINE size_t walk_anyhow(runs all, progress *p, ulpsum_type t) {
  const run *first = &all.first;
  for (size_t i = 0; i < first->n; i++) {
    const real x = load_strided(first->x + (ptrdiff_t)i * first->stride, all.apart, all.count, t);
    const real prefixes = next_prefixes(p, x, t, first->result);
    for (size_t l = 0; l < all.count; l++)
      store_marked(first->results, l * all.results_apart + i * first->step, first->result, prefixes[l]);
  }
  return first->n;
}

INLINE void walk_typed(runs all, progress *kept, ulpsum_type t) {
  const bool is_whole = all.count == WIDTH && all.first.result == default_accumulator(t);
  progress p = *kept;
  size_t done = 0;
  if (is_whole && all.apart == (ptrdiff_t)type_bytes(t) && all.results_apart == 1)
    done = walk_across(all, &p, t);
  else if (is_whole && all.first.stride == (ptrdiff_t)type_bytes(t) && all.first.step == 1)
    done = walk_along(all, &p, t);
  all.first = part_of(all.first, done, all.first.n - done);
  walk_anyhow(all, &p, t);
  *kept = p;
}

static __attribute__((noinline)) void walk_runs(const runs *all, progress *p) {
  WITH_TYPE(all->first.type, walk_typed(*all, p, TYPE));
}

static __attribute__((noinline)) void mend_run(run one, const ulpsum_accumulator *before) {
  ulpsum_accumulator total = *before;
  note_path(PATH_RECOUNT);
  count_run(sum_digits(total.digit), one, true);
}

typedef struct {
  const reduction *r;
  char *results;
  run line;
  ulpsum_accumulator *totals; // of each thread's share of that line
} prefix_job;

static run line_at(const prefix_job *job, position at) {
  const reduction *r = job->r;
  return (run){r->first[THE_VALUES] + at.bytes[THE_VALUES],
               r->summed.loop[0].stride[THE_VALUES],
               job->results + at.result * type_bytes(r->finish.result),
               r->output_step,
               r->summed.count,
               r->type,
               r->finish.result};
}

// Lines in lanes.

static void walk_strip(const prefix_job *job, position at, size_t count, size_t rows) {
  static const ulpsum_accumulator nothing;
  const axis *across = &job->r->kept.loop[0];
  const size_t vectors = ceil_div(count, WIDTH);
  const size_t n = job->r->summed.count;
  progress so_far[STRIP_VECTORS];
  for (size_t done = 0; done < n; done += rows)
    for (size_t v = 0; v < vectors; v++) {
      if (!done)
        so_far[v] = no_progress();
      const run line = line_at(job, advance(at, across, v * WIDTH));
      const runs all = {part_of(line, done, MIN(rows, n - done)), MIN(count - v * WIDTH, WIDTH),
                        across->stride[THE_VALUES], across->step};
      walk_runs(&all, &so_far[v]);
    }
  for (size_t i = 0; i < count; i++)
    if (!so_far[i / WIDTH].are_sure[i % WIDTH])
      mend_run(line_at(job, advance(at, across, i)), &nothing);
}

// Each index is a vector's worth of lines.
static void walk_lines(void *context, int part, size_t begin, size_t end) {
  (void)part;
  const prefix_job *job = context;
  const reduction *r = job->r;
  const axis *across = &r->kept.loop[0];
  const size_t per_run = ceil_div(across->length, WIDTH);
  for (size_t index = begin; index < end;) {
    const size_t first = index % per_run;
    const size_t vectors = MIN(MIN(end - index, per_run - first), STRIP_VECTORS);
    const position at = advance(locate(the_origin(), &r->kept, index / per_run, 1), across, first * WIDTH);
    walk_strip(job, at, MIN(vectors * WIDTH, across->length - first * WIDTH),
               lines_lie_across(r) ? STRIP_ROWS : r->summed.count);
    index += vectors;
  }
}

// Segments in lanes.

static void add_run(ulpsum_accumulator *total, run one) {
  const ulpsum_array values = {one.x, one.type, 1, &one.n, &one.stride};
  ulpsum_add_array(total, &values, &(ulpsum_options){.threads = 1});
}

static void enclose_total_in_lane(enclosure *e, size_t lane, ulpsum_accumulator total) {
  const digits d = sum_digits(total.digit);
  double head = bits_double(accumulator_round(&total, 1, ULPSUM_F64));
  double tail = -0.0;
  double error = 0;
  if (!(total.seen & SEEN_NONFINITE) && fabs(head) > SAFE_SIZE) {
    head = 0;
    error = INFINITY;
  } else if (head != 0 && isfinite(head)) {
    take_double(d);
    tail = take_double(d);
    error = is_zero(carry(d)) ? 0 : UNIT_ROUNDOFF * fabs(tail);
  }
  e->head[lane] = head;
  e->tail[lane] = tail;
  e->error[lane] = error;
}

static void walk_segments(run whole, ulpsum_accumulator total) {
  for (size_t done = 0; done < whole.n;) {
    const size_t left = whole.n - done;
    const size_t count = left >= WIDTH * MIN_SEGMENT ? WIDTH : 1;
    const size_t length = MIN(left / count, SEGMENT);
    const runs all = {part_of(whole, done, length), count, (ptrdiff_t)length * whole.stride,
                      length * whole.step};
    done += count * length;
    ulpsum_accumulator before[WIDTH];
    progress so_far = no_progress();
    for (size_t lane = 0; lane < count; lane++) {
      before[lane] = total;
      if (total.count)
        enclose_total_in_lane(&so_far.sum, lane, total);
      if (lane + 1 < count || done < whole.n)
        add_run(&total, run_of(&all, lane));
    }
    walk_runs(&all, &so_far);
    for (size_t lane = 0; lane < count; lane++)
      if (!so_far.are_sure[lane])
        mend_run(run_of(&all, lane), &before[lane]);
  }
}

static void total_share(void *context, int part, size_t begin, size_t end) {
  const prefix_job *job = context;
  job->totals[part] = (ulpsum_accumulator){0};
  add_run(&job->totals[part], part_of(job->line, begin, end - begin));
}

static void walk_share(void *context, int part, size_t begin, size_t end) {
  const prefix_job *job = context;
  ulpsum_accumulator before = {0};
  for (int earlier = 0; earlier < part; earlier++)
    ulpsum_merge(&before, &job->totals[earlier]);
  walk_segments(part_of(job->line, begin, end - begin), before);
}

prefix_kernel FOR_ISA(ulps_prefixes);

void FOR_ISA(ulps_prefixes)(const reduction *r, void *results, void *scratch) {
  prefix_job job = {.r = r, .results = results, .totals = scratch};
  const size_t across = r->kept.loop[0].length;
  const size_t vectors = r->kept.count / across * ceil_div(across, WIDTH);
  const int threads = threads_for_lines(r, r->kept.count);
  const int line_threads = threads_for_lines(r, 1);
  const bool are_short = r->summed.count < WIDTH * MIN_SEGMENT;
  if (are_short || (2 * across > WIDTH && (line_threads == 1 || 4 * vectors >= (size_t)threads))) {
    ulps_in_parallel(threads, vectors, walk_lines, &job);
    return;
  }
  for (size_t line = 0; line < r->kept.count; line++) {
    job.line = line_at(&job, locate(the_origin(), &r->kept, line, 0));
    if (line_threads > 1)
      ulps_in_parallel(line_threads, job.line.n, total_share, &job);
    ulps_in_parallel(line_threads, job.line.n, walk_share, &job);
  }
}
