#include "bench/groupings.h"

#include <stdlib.h>

#include "algorithms/formats.h"
#include "bench/grouping_peers.h"
#include "bench/progress.h"
#include "bench/results.h"

enum { RUNS = 5, MOST_CONTENDERS = 3, MOST_ON_A_CPU = 1 << 22, SCAN_BYTES = 16 << 20 };

#define DEFINE_LOOP(T)                                                                                       \
  static void loop_over_##T(const T x[], T results[], size_t n, const ulpsum_grouping *g) {                  \
    const int64_t *keys = g->keys.data;                                                                      \
    memset(results, 0, g->groups * sizeof *results);                                                         \
    for (size_t i = 0; keys && i < n; i++)                                                                   \
      results[keys[i]] += x[i];                                                                              \
    T sum = 0;                                                                                               \
    for (size_t i = 0; !keys && i < n; i++)                                                                  \
      results[i] = sum += x[i];                                                                              \
  }
DEFINE_LOOP(float)
DEFINE_LOOP(double)

static ulpsum_status plain_loop(device *cpu, const task *t) {
  (void)cpu;
  if (t->type == ULPSUM_F64)
    loop_over_double(t->x, t->result, t->n, &t->grouping);
  else
    loop_over_float(t->x, t->result, t->n, &t->grouping);
  return ULPSUM_OK;
}

static uint64_t mixed(uint64_t word) {
  word = (word + 1) * 0x9e3779b97f4a7c15;
  return (word ^ word >> 29) * 0xbf58476d1ce4e5b9 >> 11;
}

// One operation on one device. `truth` and `found` are results in host memory.
typedef struct {
  bench *b;
  course track;
  char name[32];
  void *truth, *found;
  int64_t *keys;
} heat;

// Exact's results are the truth for its peers, so its last one is first held to MPFR's.
static void check_last_result(const heat *h) {
  bench *b = h->b;
  const task *work = &h->track.work;
  const size_t groups = work->grouping.groups;
  size_t n = 0;
  for (size_t i = 0; groups && i < work->n; i++)
    if (h->keys[i] == (int64_t)groups - 1)
      store_bits(h->found, n++, b->type, load_bits(b->host, i, b->type));
  reference_sum(&b->truth, groups ? h->found : b->host, groups ? n : work->n, b->type);
  if (load_value(h->truth, (groups ? groups : work->n) - 1, b->type) !=
      reference_round(&b->truth, 1, b->type))
    give_up("bug: the last result of %s on the %s is wrong", h->name, h->track.on->name);
}

// Returns how many different answers the runs gave. The values are positive, so bits count ulps.
static int run_repeatedly(const heat *h, contender *one, double *worst_ulps) {
  device *on = h->track.on;
  const ulpsum_type type = h->b->type;
  const size_t bytes = result_bytes(&h->track.work);
  uint64_t digests[RUNS] = {0}, worst = 0;
  int answers = 0;
  for (int run = 0; run < RUNS; run++) {
    must(first_call(&h->track, one), one->name);
    must(on->copy(on, h->found, h->track.work.result, bytes), "copying the results");
    if (!one->run && !run)
      memcpy(h->truth, h->found, bytes);
    for (size_t i = 0; i < bytes / type_bytes(type); i++) {
      const uint64_t got = load_bits(h->found, i, type), want = load_bits(h->truth, i, type);
      worst = MAX(worst, MAX(got, want) - MIN(got, want));
      digests[run] += got * (2 * i + 1);
    }
    int earlier = 0;
    while (digests[earlier] != digests[run])
      earlier++;
    answers += earlier == run;
  }
  *worst_ulps = (double)worst;
  return answers;
}

static size_t list_contenders(const heat *h, contender all[MOST_CONTENDERS]) {
  const ulpsum_options options = {.threads = 1};
  size_t count = 0;
  all[count++] = (contender){.name = "exact", .options = options};
  if (!h->track.on->is_gpu)
    all[count++] = (contender){.name = "sequential", .run = plain_loop};
#ifdef ULPSUM_CUDA
  else if (!h->track.work.grouping.groups)
    all[count++] = (contender){.name = "cub", .run = cub_scan};
  else {
    all[count++] = (contender){.name = "cells", .run = cells_scatter};
    all[count++] = (contender){.name = "atomic", .run = atomic_scatter};
  }
#endif
  return count;
}

static void run_heat(const heat *h) {
  const bench *b = h->b;
  const task *work = &h->track.work;
  contender all[MOST_CONTENDERS];
  double ulps[MOST_CONTENDERS];
  int answers[MOST_CONTENDERS];
  const size_t count = list_contenders(h, all);
  for (size_t k = 0; k < count; k++) {
    answers[k] = run_repeatedly(h, &all[k], &ulps[k]);
    if (ulps[k] > 0 && (!k || !strcmp(all[k].name, "cells")))
      give_up("bug: %s by %s is not correctly rounded", h->name, all[k].name);
  }
  check_last_result(h);
  must(race(&h->track, BATCH, all, count), h->name);
  for (size_t k = 0; k < count; k++)
    record(GROUPINGS_CSV, "%s,%s,%s,%s,%s,%zu,%.4g,%.3f,%.4g,%.4g,%d,%d\n", h->track.on->name, all[k].name,
           ulpsum_type_name(b->type), ulpsum_type_name(b->accumulator), h->name, work->n, all[k].seconds,
           all[k].spread, 1e-9 * (double)(work->n * type_bytes(b->type)) / all[k].seconds, ulps[k], RUNS,
           answers[k]);
}

// No groups stands for a running sum.
static void measure_grouping(heat *h, device *on, size_t n, size_t groups) {
  const bench *b = h->b;
  const char *x = on->is_gpu ? b->mirror : b->host;
  task work = {.operation = REDUCE,
               .x = x,
               .n = n,
               .type = b->type,
               .result = (char *)x + b->held * type_bytes(b->type)};
  void *keys = groups ? on->allocate(n * sizeof *h->keys) : NULL;
  ulpsum_grouping *g = &work.grouping;
  *g = (ulpsum_grouping){
      .kind = groups ? ULPSUM_KEYS : ULPSUM_PREFIXES, .groups = groups, .keys = {keys, sizeof *h->keys}};
  g->scratch_bytes = on->scratch_bytes((ulpsum_reduction[]){describe_task(&work)}, NULL);
#ifdef ULPSUM_CUDA
  g->scratch_bytes += on->is_gpu ? cells_bytes(groups, b->type) + SCAN_BYTES : 0;
#endif
  g->scratch = on->allocate(g->scratch_bytes);
  snprintf(h->name, sizeof h->name, groups ? "scatter:%zu" : "cumsum", groups);
  for (size_t i = 0; groups && i < n; i++)
    h->keys[i] = (int64_t)(mixed(i) % groups);
  h->track = (course){on, work, n, NULL, false};
  if (g->scratch && (!groups || (keys && !on->copy(on, keys, h->keys, n * sizeof *h->keys))))
    run_heat(h);
  else
    progress_note("Too little memory for %s on the %s.", h->name, on->name);
  on->release(g->scratch);
  on->release(keys);
}

void measure_groupings(bench *b, size_t n) {
  venue venues[MAX_VENUES];
  const size_t count = list_venues(b, venues);
  for (const venue *v = venues; v < venues + count; v++) {
    const size_t length = v->on->is_gpu ? n : MIN(n, MOST_ON_A_CPU);
    const size_t group_counts[] = {MAX(length >> 16, 4), length >> 6, 0};
    heat h = {.b = b, .truth = calloc(length, sizeof(double)), .found = calloc(length, sizeof(double))};
    h.keys = calloc(length, sizeof *h.keys);
    const bool can_run = v->threads <= 1 && h.truth && h.found && h.keys;
    for (size_t k = 0; can_run && k < LENGTH(group_counts) && !progress_interrupted(); k++)
      measure_grouping(&h, v->on, length, group_counts[k]);
    free(h.truth);
    free(h.found);
    free(h.keys);
  }
}
