#include "analysis/timer.h"

#include <stdlib.h>

#include "analysis/clock.h"
#include "analysis/table.h"

enum { MAX_SAMPLES = 11, MIN_SAMPLES = 3, MAX_GPU_BATCH = 200, MAX_GRAPH_CALLS = 100, GRAPH_SAMPLES = 5 };
#define SAMPLE_SECONDS 2e-3   // a batch lasts about this long
#define CONTENDER_SECONDS 0.1 // fewer samples are taken if all would last longer
#define WARM_SECONDS 0.05     // a call this long warms itself up, so even the first is a sample

// A CPU batch stays within this many bytes if the array does, so that small sizes measure the cache
// while no branch predictor can learn the data.
enum { CPU_WINDOW_BYTES = 256 << 10 };

const char *timing_name(timing how) { return (const char *[]){"batch", "graph", "cold", "transfer"}[how]; }

static ulpsum_status call(const course *track, const contender *one, const void *x) {
  task work = track->work;
  work.x = x;
  work.options = one->options;
  return (one->run ? one->run : track->on->run)(track->on, &work);
}

static ulpsum_status fetch_answer(const course *track, const contender *one, double *answer) {
  const ulpsum_type type = ulpsum_result_type(track->work.type, &one->options);
  uint64_t bits = 0;
  const ulpsum_status status = track->on->copy(track->on, &bits, track->work.result, type_bytes(type));
  *answer = load_value(&bits, 0, type);
  return status;
}

static ulpsum_status time_with_copies(const course *track, const contender *one, double *seconds) {
  const task *work = &track->work;
  const double started = wall_seconds();
  double answer;
  ulpsum_status status =
      track->on->copy(track->on, (void *)work->x, track->host, work->n * type_bytes(work->type));
  status = status ? status : call(track, one, work->x);
  status = status ? status : fetch_answer(track, one, &answer);
  *seconds = wall_seconds() - started;
  return status;
}

static ulpsum_status time_calls(const course *track, timing how, const contender *one, size_t calls,
                                size_t *next, double *seconds) {
  device *on = track->on;
  const task *work = &track->work;
  const size_t window =
      on->is_gpu ? track->held : MIN(track->held, CPU_WINDOW_BYTES / type_bytes(work->type));
  const size_t stride = ceil_div(work->n, 64) * 64; // keeps the alignment
  if (how == GRAPH)
    on->capture(on);
  else
    on->start(on, how == COLD);
  ulpsum_status status = ULPSUM_OK;
  for (size_t k = 0; k < calls && !status; k++) {
    *next = *next + work->n > window ? 0 : *next;
    status = call(track, one, offset_by(work->x, *next, work->type));
    *next += stride;
  }
  const ulpsum_status stopped = (how == GRAPH ? on->replay : on->stop)(on, seconds);
  *seconds /= (double)calls;
  return status ? status : stopped;
}

// Seconds a call, over `calls` of them. *next is the place in the buffer, kept between samples.
static ulpsum_status sample(const course *track, timing how, const contender *one, size_t calls, size_t *next,
                            double *seconds) {
  const ulpsum_status status = how == TRANSFER ? time_with_copies(track, one, seconds)
                                               : time_calls(track, how, one, calls, next, seconds);
  if (one->finished)
    one->finished(status);
  return status;
}

ulpsum_status first_call(const course *track, contender *one) {
  size_t next = 0;
  const ulpsum_status status = sample(track, BATCH, one, 1, &next, &one->first_seconds);
  return status ? status : fetch_answer(track, one, &one->answer);
}

typedef struct {
  size_t calls;
  int wanted;
  double seconds[MAX_SAMPLES];
} runner;

// Warms the contender up, and decides how many samples of how many calls it gets.
static ulpsum_status warm_up(const course *track, timing how, contender *one, runner *r, size_t *next) {
  if (how == GRAPH) { // each sample warms itself up
    *r = (runner){(size_t)fmin(ceil(SAMPLE_SECONDS / 2 / one->seconds), MAX_GRAPH_CALLS), GRAPH_SAMPLES, {0}};
    one->samples = 0;
    return ULPSUM_OK;
  }
  double seconds = one->first_seconds;
  ulpsum_status status = ULPSUM_OK;
  r->calls = 1;
  if (how != BATCH || seconds < WARM_SECONDS)
    status = sample(track, how, one, 1, next, &seconds);
  if (how == BATCH && seconds < SAMPLE_SECONDS / 8 && !status)
    status = sample(track, how, one, 8, next, &seconds);
  if (how == BATCH)
    r->calls = (size_t)fmin(ceil(SAMPLE_SECONDS / seconds), track->on->is_gpu ? MAX_GPU_BATCH : 1e5);
  one->samples = seconds >= WARM_SECONDS;
  r->seconds[0] = seconds;
  r->wanted = (int)fmax(fmin(CONTENDER_SECONDS / (seconds * (double)r->calls), MAX_SAMPLES), MIN_SAMPLES) | 1;
  if (seconds > SLOW_CALL_SECONDS && !track->patient)
    r->wanted = 1;
  return status;
}

ulpsum_status race(const course *track, timing how, contender *all, size_t count) {
  runner runners[MAX_CONTENDERS];
  size_t next = 0;
  ulpsum_status status = ULPSUM_OK;
  for (size_t i = 0; i < count && !status; i++)
    status = warm_up(track, how, &all[i], &runners[i], &next);
  for (int round = 0; round < MAX_SAMPLES; round++)
    for (size_t i = 0; i < count && !status; i++)
      if (all[i].samples < runners[i].wanted)
        status = sample(track, how, &all[i], runners[i].calls, &next, &runners[i].seconds[all[i].samples++]);
  for (size_t i = 0; i < count && !status; i++) {
    double *seconds = runners[i].seconds;
    const int samples = all[i].samples;
    qsort(seconds, (size_t)samples, sizeof *seconds, by_value);
    all[i].seconds = seconds[samples / 2];
    all[i].spread = (seconds[samples - 1 - samples / 4] - seconds[samples / 4]) / all[i].seconds;
  }
  return status;
}
