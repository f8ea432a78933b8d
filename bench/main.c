// ulpsum-bench: error and throughput of every method, as CSV files. plots/draw makes the plots.
#include "algorithms/formats.h"
#include "bench/mine/mine.h"
#include "bench/mine/watch.h"
#include "bench/progress.h"
#include "bench/ranking.h"
#include "bench/results.h"
#include "bench/sweep.h"

static device *find_gpu(const settings *s) {
  const char *why = NULL;
  device *gpu = s->use_gpu ? gpu_device(&why) : NULL;
  if (why && s->needs_gpu)
    give_up("cannot use the GPU: %s", why);
  if (why)
    fprintf(stderr, "No GPU (%s): measuring the CPU alone.\n", why);
  return gpu;
}

// The bytes of the largest array asked for that is no larger than `limit`.
static size_t largest_array(const settings *s, size_t limit) {
  size_t largest = 0;
  for (ulpsum_type t = ULPSUM_F16; t <= ULPSUM_F64; t++)
    for (size_t i = 0; i < s->size_count && s->types[t]; i++)
      if (s->sizes[i] * type_bytes(t) <= limit)
        largest = MAX(largest, s->sizes[i] * type_bytes(t));
  return largest;
}

// One buffer serves the whole run. A tenth of free memory is left for everything else.
static void allocate(bench *b) {
  device *cpu = cpu_device(), *gpu = b->gpu;
  size_t limit = MIN(b->s->path ? SIZE_MAX : cpu->free_bytes(), gpu ? gpu->free_bytes() : SIZE_MAX) / 10 * 9;
  if (gpu && !(b->gpu_result = gpu->allocate(sizeof(double))))
    limit = 0;
  for (; (b->capacity = largest_array(b->s, limit)); limit = b->capacity - 1) {
    b->host = b->s->path ? b->s->file.data : cpu->allocate(b->capacity);
    if (b->host && (!gpu || (b->mirror = gpu->allocate(b->capacity))))
      break;
    if (!b->s->path)
      cpu->release(b->host);
  }
  if (!b->capacity)
    give_up("too little memory for the smallest size asked for");
  if (gpu)
    gpu->pin(b->host, b->capacity, true);
}

static void sweep_types(bench *b) {
  for (b->type = ULPSUM_F64; b->type >= ULPSUM_F16; b->type--)
    for (b->accumulator = default_accumulator(b->type); b->accumulator <= ULPSUM_F64; b->accumulator++)
      if (b->s->types[b->type] && (b->s->accumulators[b->accumulator] || b->type == ULPSUM_F64))
        sweep(b);
}

static int run_bench(const void *chosen) {
  static bench b;
  const settings *s = b.s = chosen;
  b.gpu = find_gpu(s);
  allocate(&b);
  reference_init(&b.truth);
  open_results(s, b.gpu);

  sweep_types(&b);
  progress_start();
  sweep_types(&b);
  progress_finish();

  write_ranking(s, b.gpu);
  const char *folder = close_results(s, !progress_interrupted());
  fprintf(stderr, "%s in %s\n",
          progress_interrupted() ? "Interrupted. What was measured is" : "The results are", folder);
  return progress_interrupted() ? 130 : 0;
}

int main(int argc, char **argv) {
  static settings s;
  parse_settings(argc, argv, &s);
  if (!mine_as_peer())
    return run_bench(&s);
  s.audit = check_mine(s.mine_types);
  return s.only_audit ? 0 : run_watched(run_bench, &s, false);
}
