// Times the library's calls on awkward inputs, each beside the fastest plain peer, and prints CSV.
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

#include "algorithms/formats.h"
#include "analysis/timer.h"
#include "bench/corners/inputs.h"
#include "bench/peers.h"
#include "bench/reference.h"
#include "files/memory.h"

static ulpsum_status add_and_round(device *cpu, const task *t) {
  (void)cpu;
  ulpsum_accumulator total = {0};
  const ulpsum_status status = ulpsum_add(&total, t->x, t->n, t->type, &t->options);
  return status ? status : ulpsum_round(&total, default_accumulator(t->type), t->result);
}

typedef struct {
  const char *prefix; // of the case's name
  operation operation;
  ulpsum_method method;
  peer_run *run; // null for the operation's own call
} call;

// The exact sum comes first. REDUCE takes every second value.
static const call calls[] = {{.prefix = ""},
                             {.prefix = "mean: ", .operation = MEAN},
                             {.prefix = "dot: ", .operation = DOT},
                             {.prefix = "strided: ", .operation = REDUCE},
                             {.prefix = "accumulator: ", .run = add_and_round},
                             {.prefix = "pairwise: ", .method = ULPSUM_PAIRWISE},
                             {.prefix = "kahan: ", .method = ULPSUM_KAHAN}};

typedef struct {
  const corner *input;
  const call *what;
  task work; // in host memory
  reference truth;
} heat;

// No C library sums 16-bit values, so for those the peer is the read limit.
static const peer *peer_for(const device *on, const task *work, ulpsum_method method) {
  if (method == ULPSUM_KAHAN && !on->is_gpu)
    return kahan_peer();
  if (work->operation == DOT)
    return dot_peer(on->is_gpu);
  return work->type < ULPSUM_F32 ? read_peer(on->is_gpu) : sum_peer(on->is_gpu);
}

static bool is_within_bound(const heat *h, ulpsum_method method, double answer) {
  const ulpsum_options options = {.method = method};
  return reference_error(&h->truth, answer) <=
         ulpsum_error_bound(h->work.n + 1, h->work.type, &options, h->truth.magnitude, h->truth.magnitude);
}

static bool is_right(const heat *h, double answer) {
  const size_t divisor = h->work.operation == MEAN ? h->work.n : 1;
  const double want = reference_round(&h->truth, divisor, default_accumulator(h->work.type));
  return answer == want || (isnan(want) && isnan(answer)) ||
         (h->what->method != ULPSUM_EXACT && is_within_bound(h, h->what->method, answer));
}

static void time_heat(const heat *h, device *on, int threads, task work) {
  const ulpsum_options options = {.method = h->what->method, .threads = threads};
  const course track = {.on = on, .work = work, .held = MAX(work.n, 1 << 16)};
  const peer *rival = peer_for(on, &work, options.method);
  contender all[] = {{.run = h->what->run, .options = options}, {.run = rival->run, .options = options}};
  if (threads)
    peers_use_threads(threads);
  const bool failed = first_call(&track, &all[0]) || first_call(&track, &all[1]);
  // One OpenBLAS kernel for f32 breaks the bound for any order. From then on, `read` stands in for it.
  static bool unsound[2][ULPSUM_F64 + 1];
  if (rival == sum_peer(on->is_gpu) && (work.operation == SUM || work.operation == MEAN) &&
      (unsound[on->is_gpu][work.type] |= !is_within_bound(h, ULPSUM_SEQUENTIAL, all[1].answer))) {
    rival = read_peer(on->is_gpu);
    all[1].run = rival->run;
  }
  if (failed || race(&track, BATCH, all, 2))
    give_up("%s%s failed on the %s", h->what->prefix, h->input->name, on->name);
  if (!is_right(h, all[0].answer))
    give_up("bug: %s%s on the %s gave %a", h->what->prefix, h->input->name, on->name, all[0].answer);
  if (on->is_gpu)
    printf("CUDA,");
  else
    printf("C %s %d thread%s,", ulpsum_instruction_set(), threads, threads == 1 ? "" : "s");
  printf("%s%s,%s,%zu,%s,%.4g,%.4g,%.3g\n", h->what->prefix, h->input->name, ulpsum_type_name(work.type),
         work.n, rival->name, all[0].seconds, all[1].seconds, all[1].seconds / all[0].seconds);
}

static void find_truth(heat *h) {
  const task *t = &h->work;
  if (t->operation == DOT) {
    reference_dot(&h->truth, t->x, t->y, t->n, t->type);
  } else if (t->operation == REDUCE) {
    void *chosen = checked(malloc(t->n * type_bytes(t->type)));
    for (size_t i = 0; i < t->n; i++)
      store_bits(chosen, i, t->type, load_bits(t->x, 2 * i, t->type));
    reference_sum(&h->truth, chosen, t->n, t->type);
    free(chosen);
  } else {
    reference_sum(&h->truth, t->x, t->n, t->type);
  }
}

typedef struct {
  device *gpu; // or null
  char *x, *mirror;
  int threads;
} arena;

static void time_everywhere(const arena *a, const corner *input, const call *what, ulpsum_type t) {
  const size_t n = input->n, skew = input->change == UNALIGNED ? type_bytes(t) : 0;
  const ptrdiff_t every_second = 2 * (ptrdiff_t)type_bytes(t);
  uint64_t result;
  heat h = {.input = input, .what = what};
  task work = {.x = a->x + skew, .n = n, .type = t, .result = &result, .operation = what->operation};
  if (what->operation == DOT)
    work.y = offset_by(a->x, n, t);
  if (what->operation == REDUCE) {
    work.layout = (ulpsum_array){.dims = 1, .shape = &n, .strides = &every_second};
    work.axes = 1;
  }
  h.work = work;
  reference_init(&h.truth);
  find_truth(&h);
  time_heat(&h, cpu_device(), 1, work);
  if (a->threads > 1 && n > 100000)
    time_heat(&h, cpu_device(), a->threads, work);
  // CUB has no strided sum, and the GPU's read loop needs alignment.
  if (a->gpu && !what->run && what->operation != REDUCE && !(skew && t < ULPSUM_F32)) {
    work.x = a->mirror + skew;
    work.result = a->mirror + ROOM * sizeof(double);
    work.y = work.y ? offset_by(a->mirror, n, t) : NULL;
    time_heat(&h, a->gpu, 0, work);
  }
  reference_clear(&h.truth);
}

int main(void) {
  const char *why;
  arena a = {.gpu = getenv("ULPSUM_ISA") ? NULL : gpu_device(&why), .threads = omp_get_max_threads()};
  a.x = checked(cpu_device()->allocate(ROOM * sizeof(double)));
  a.mirror = a.gpu ? checked(a.gpu->allocate((ROOM + 1) * sizeof(double))) : NULL;
  for (ulpsum_type t = ULPSUM_F64; t >= ULPSUM_F16; t--)
    for (size_t i = 0; corner_at(i); i++) {
      const corner *input = corner_at(i);
      omp_set_num_threads(a.threads); // which OpenBLAS changes
      make_corner(input, t, a.x);
      if (a.gpu && a.gpu->copy(a.gpu, a.mirror, a.x, ROOM * type_bytes(t)))
        give_up("cannot copy to the GPU");
      for (size_t c = 0; c < (input->for_every_call && t >= ULPSUM_F32 ? LENGTH(calls) : 1); c++)
        time_everywhere(&a, input, &calls[c], t);
    }
}
