#include "bench/operations.h"

#include "algorithms/formats.h"
#include "bench/peers.h"
#include "bench/progress.h"
#include "bench/results.h"

typedef struct {
  bench *b;
  device *on;
  int threads;
  task work;
} heat;

// Times exact, the read limit and a peer if there is one, once their first results have been checked.
static void run_heat(const heat *h, const char *operation_name, size_t row_length, double want,
                     const peer *rival) {
  const bench *b = h->b;
  const ulpsum_options options = {.accumulator = b->accumulator, .threads = h->threads};
  const course track = {h->on, h->work, h->work.n, NULL, b->s->full};
  contender all[2] = {{.name = "exact", .options = options}, {.options = options}};
  size_t count = 1;
  must(first_call(&track, &all[0]), operation_name);
  if (all[0].answer != want)
    give_up("bug: the %s on the %s gave %a, not %a", operation_name, h->on->name, all[0].answer, want);
  if (rival) {
    all[1].name = rival->name;
    all[1].run = rival->run;
    must(first_call(&track, &all[1]), rival->name);
    // A long f32 dot product may drift far, but within a tenth it has at least read its input.
    count += rival->only_reads || fabs(all[1].answer - want) < 0.1 * want;
    if (count == 1)
      progress_note("%s gave a wrong %s, so it is left out.", rival->name, operation_name);
  }
  must(race(&track, BATCH, all, count), operation_name);
  const size_t n = h->work.n * (h->work.y ? 2 : 1);
  for (const contender *one = all; one < all + count; one++)
    record(OPERATIONS_CSV, "%s,%s,%s,%s,%s,%zu,%zu,%d,%.4g,%.3f,%.4g\n", h->on->name, one->name,
           ulpsum_type_name(b->type), ulpsum_type_name(b->accumulator), operation_name, h->work.n, row_length,
           h->threads, one->seconds, one->spread, 1e-9 * (double)(n * type_bytes(b->type)) / one->seconds);
}

static double first_of_axis(bench *b, size_t rows, size_t length, bool along_rows) {
  void *column = (char *)b->host + rows * length * type_bytes(b->type); // where the results will go
  for (size_t r = 0; r < rows && !along_rows; r++)
    store_bits(column, r, b->type, load_bits(b->host, r * length, b->type));
  reference_sum(&b->truth, along_rows ? b->host : column, along_rows ? length : rows, b->type);
  return reference_round(&b->truth, 1, b->accumulator);
}

// The statistics of a whole array that are timed. test_statistics.c checks them against MPFR, and here they
// are held to what the moments give, which share none of their shortcuts.
static const struct {
  const char *name;
  ulpsum_statistic statistic;
  bool skip_nan;
} statistics[] = {{"nanmean", ULPSUM_MEAN, true}, {"var", ULPSUM_VAR, false}, {"norm", ULPSUM_NORM, false}};

typedef struct {
  double mean, dot;
  ulpsum_moments moments;
} answers;

static void run_heats(heat h, size_t n, const answers *want) {
  bench *b = h.b;
  const char *x = h.on->is_gpu ? b->mirror : b->host;
  const task whole = {.x = x, .n = n, .type = b->type, .result = (char *)x + n * type_bytes(b->type)};
  h.work = whole;
  h.work.operation = MEAN;
  run_heat(&h, "mean", n, want->mean, read_peer(h.on->is_gpu));

  h.work.operation = REDUCE;
  for (size_t k = 0; k < LENGTH(statistics); k++) {
    uint64_t bits = 0;
    h.work.statistic = statistics[k].statistic;
    h.work.skip_nan = statistics[k].skip_nan;
    must(ulpsum_moments_round(&want->moments, h.work.statistic, 0, b->accumulator, &bits),
         statistics[k].name);
    run_heat(&h, statistics[k].name, n, load_value(&bits, 0, b->accumulator), NULL);
  }

  h.work = whole;
  h.work.operation = DOT;
  h.work.n = n / 2;
  h.work.y = offset_by(x, n / 2, b->type);
  run_heat(&h, "dot", n / 2, want->dot, b->type == b->accumulator ? dot_peer(h.on->is_gpu) : NULL);

  for (size_t length = 4; length <= MIN(n / 4, 1 << 17) && !progress_interrupted(); length *= 32)
    for (int along_rows = 0; along_rows < 2; along_rows++) {
      const size_t shape[] = {n / length, length};
      h.work = whole;
      h.work.operation = REDUCE;
      h.work.axes = along_rows ? 2 : 1;
      h.work.layout = (ulpsum_array){.dims = 2, .shape = shape};
      run_heat(&h, along_rows ? "rows" : "columns", length, first_of_axis(b, shape[0], length, along_rows),
               NULL);
    }
}

void measure_operations(bench *b, size_t n) {
  reference_sum(&b->truth, b->host, n, b->type);
  answers want = {0};
  must(run_on_cpu(
           &(task){.operation = ADD_MOMENTS, .x = b->host, .n = n, .type = b->type, .result = &want.moments}),
       "moments");
  want.mean = reference_round(&b->truth, n, b->accumulator);
  reference_dot(&b->truth, b->host, offset_by(b->host, n / 2, b->type), n / 2, b->type);
  want.dot = reference_round(&b->truth, 1, b->accumulator);
  venue venues[MAX_VENUES];
  const size_t count = list_venues(b, venues);
  for (const venue *v = venues; v < venues + count; v++) {
    if (v->threads)
      peers_use_threads(v->threads);
    run_heats((heat){.b = b, .on = v->on, .threads = v->threads}, n, &want);
  }
}
