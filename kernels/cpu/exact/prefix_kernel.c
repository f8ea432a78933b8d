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

INLINE void store_lanes(char *to, size_t apart, size_t count, ulpsum_type t, real v) {
  const floats singles_of = __builtin_convertvector(v, floats); // all at once
  UNROLL
  for (size_t l = 0; l < WIDTH; l++)
    if (l < count)
      store_marked(to, l * apart, t, t == ULPSUM_F32 ? singles_of[l] : v[l]);
}

// Returns the lanes in which every prefix was sure.
INLINE truth walk_runs(runs all, enclosure *state, bool are_neighbours, ulpsum_type t, ulpsum_type result) {
  enclosure e = *state;
  truth are_sure = ~(truth){0};
  const char *x = all.first.x;
  char *to = all.first.results;
  for (size_t i = 0; i < all.first.n; i++) {
    e = extend_prefix(e, are_neighbours ? load(x, 0, t) : load_strided(x, all.apart, all.count, t), t);
    truth sure;
    const real prefixes = certify_prefix(&e, result, &sure);
    if (__builtin_expect(!all_of(sure), 0))
      are_sure &= sure;
    if (are_neighbours)
      store(to, 0, result, prefixes);
    else
      store_lanes(to, all.results_apart, all.count, result, prefixes);
    x += all.first.stride;
    to += all.first.step * type_bytes(result);
  }
  *state = e;
  return are_sure;
}

INLINE truth walk_typed(runs all, enclosure *state, ulpsum_type t) {
  if (all.count < WIDTH || all.first.result != default_accumulator(t))
    return walk_runs(all, state, false, t, all.first.result);
  all.count = WIDTH;
  if (all.apart == (ptrdiff_t)type_bytes(t) && all.results_apart == 1)
    return walk_runs(all, state, true, t, default_accumulator(t));
  return walk_runs(all, state, false, t, default_accumulator(t));
}

static __attribute__((noinline)) void walk_any(const runs *all, enclosure *state, truth *are_sure) {
  WITH_TYPE(all->first.type, *are_sure &= walk_typed(*all, state, TYPE));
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
  enclosure state[STRIP_VECTORS];
  truth are_sure[STRIP_VECTORS];
  for (size_t done = 0; done < n; done += rows)
    for (size_t v = 0; v < vectors; v++) {
      if (!done) {
        state[v] = exactly(splat(-0.0));
        are_sure[v] = ~(truth){0};
      }
      const run line = line_at(job, advance(at, across, v * WIDTH));
      const runs all = {part_of(line, done, MIN(rows, n - done)), MIN(count - v * WIDTH, WIDTH),
                        across->stride[THE_VALUES], across->step};
      walk_any(&all, &state[v], &are_sure[v]);
    }
  for (size_t i = 0; i < count; i++)
    if (!are_sure[i / WIDTH][i % WIDTH])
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
    enclosure state = exactly(splat(-0.0));
    for (size_t lane = 0; lane < count; lane++) {
      before[lane] = total;
      if (total.count)
        enclose_total_in_lane(&state, lane, total);
      if (lane + 1 < count || done < whole.n)
        add_run(&total, run_of(&all, lane));
    }
    if (count == 1) // the idle lanes repeat this one
      state = make_enclosure(splat(state.head[0]), splat(state.tail[0]), splat(state.error[0]));
    truth are_sure = ~(truth){0};
    walk_any(&all, &state, &are_sure);
    for (size_t lane = 0; lane < count; lane++)
      if (!are_sure[lane])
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
