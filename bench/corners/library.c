// Times exact on inputs that nothing was tuned to, beside the fastest plain sum, and prints CSV.
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

#include "algorithms/formats.h"
#include "analysis/datasets.h"
#include "analysis/timer.h"
#include "bench/peers.h"
#include "bench/reference.h"
#include "files/messages.h"

enum { LARGE = 1 << 25, ROOM = LARGE + 64 };

typedef enum { AS_IS, UNALIGNED, MOSTLY_ZEROS, SUBNORMALS, ONE_NAN, ZERO_SUM } twist;

static const struct {
  const char *name;
  size_t n;
  dataset_kind data;
  twist change;
} corners[] = {{"1 value", 1, NORMAL, AS_IS},
               {"10 values", 10, NORMAL, AS_IS},
               {"100 values", 100, NORMAL, AS_IS},
               {"in cache", 20011, NORMAL, AS_IS},
               {"where threads start", 140003, NORMAL, AS_IS},
               {"a few threads", 500009, NORMAL, AS_IS},
               {"odd length", LARGE - 1001, NORMAL, AS_IS},
               {"unaligned", LARGE, NORMAL, UNALIGNED},
               {"mostly zeros", LARGE, NORMAL, MOSTLY_ZEROS},
               {"subnormals", LARGE, NORMAL, SUBNORMALS},
               {"one NaN", LARGE, NORMAL, ONE_NAN},
               {"sorted", LARGE, HARMONIC, AS_IS},
               {"sums to zero", LARGE, NORMAL, ZERO_SUM},
               {"wide and sums to zero", LARGE, WIDE, ZERO_SUM}};

static void make_corner(size_t c, ulpsum_type t, void *x) {
  const size_t n = corners[c].n;
  const twist change = corners[c].change;
  dataset_fill((dataset){corners[c].data, NAN, 1}, t, ROOM, 0, MIN(ROOM, n + (1 << 20)), x);
  for (size_t i = 0; i < n && change > UNALIGNED; i++)
    if (change == MOSTLY_ZEROS && i % 101)
      store_bits(x, i, t, 0);
    else if (change == SUBNORMALS)
      store_bits(x, i, t, load_bits(x, i, t) & ~infinity_bits(t));
    else if (change == ONE_NAN && i == n / 2)
      store_bits(x, i, t, nan_bits(t));
    else if (change == ZERO_SUM && i >= n / 2)
      store_bits(x, i, t, load_bits(x, i - n / 2, t) ^ sign_bit(t));
}

// No library sums 16-bit values as fast as they can be read, so for those the peer is the read limit.
static const peer *peer_for(const device *on, ulpsum_type type) {
  const peer *p = read_peer(on->is_gpu);
  for (size_t i = 0; type >= ULPSUM_F32 && peer_at(i); i++)
    p = strcmp(peer_at(i)->name, on->is_gpu ? "cub" : "openblas") == 0 ? peer_at(i) : p;
  return p;
}

// Held to the bound for any order. One OpenBLAS kernel for f32 fails this, and then the peer is `read`.
static bool is_sound(const contender *rival, const task *work, const reference *truth) {
  const double bound = ulpsum_error_bound(work->n, work->type, &(ulpsum_options){.method = ULPSUM_SEQUENTIAL},
                                          0, truth->magnitude);
  return reference_error(truth, rival->answer) <= bound;
}

static void time_corner(device *on, int threads, size_t c, task work, const reference *truth) {
  static bool unsound[2][ULPSUM_F64 + 1];
  const double want = reference_round(truth, 1, MAX(work.type, ULPSUM_F32));
  const ulpsum_options options = {.threads = threads};
  const course track = {.on = on, .work = work, .held = MAX(work.n, 1 << 16)};
  const peer *rival = peer_for(on, work.type);
  contender all[] = {{.name = "exact", .options = options}, {.run = rival->run, .options = options}};
  const bool failed = first_call(&track, &all[0]) || first_call(&track, &all[1]);
  if (!rival->only_reads && (unsound[on->is_gpu][work.type] |= !is_sound(&all[1], &work, truth)))
    rival = read_peer(on->is_gpu), all[1].run = rival->run;
  if (failed || race(&track, BATCH, all, 2))
    give_up("%s failed on the %s", corners[c].name, on->name);
  if (all[0].answer != want && !(isnan(want) && isnan(all[0].answer)))
    give_up("bug: %s on the %s gave %a, not %a", corners[c].name, on->name, all[0].answer, want);
  if (on->is_gpu)
    printf("CUDA,");
  else
    printf("C %s %d thread%s,", ulpsum_instruction_set(), threads, threads == 1 ? "" : "s");
  printf("%s,%s,%zu,%s,%.4g,%.4g,%.3g\n", corners[c].name, ulpsum_type_name(work.type), work.n, rival->name,
         all[0].seconds, all[1].seconds, all[1].seconds / all[0].seconds);
}

int main(void) {
  const char *why;
  device *cpu = cpu_device(), *gpu = getenv("ULPSUM_ISA") ? NULL : gpu_device(&why);
  const int threads = omp_get_max_threads();
  char *x = cpu->allocate(ROOM * sizeof(double)),
       *mirror = gpu ? gpu->allocate((ROOM + 1) * sizeof(double)) : NULL;
  if (!x || (gpu && !mirror))
    give_up("out of memory");
  reference truth;
  reference_init(&truth);
  for (ulpsum_type t = ULPSUM_F64; t >= ULPSUM_F16; t--)
    for (size_t c = 0; c < LENGTH(corners); c++) {
      make_corner(c, t, x);
      const size_t skew = corners[c].change == UNALIGNED ? type_bytes(t) : 0;
      uint64_t result;
      task work = {.x = x + skew, .n = corners[c].n, .type = t, .result = &result};
      reference_sum(&truth, work.x, work.n, t);
      time_corner(cpu, 1, c, work, &truth);
      if (threads > 1 && work.n > 100000)
        time_corner(cpu, threads, c, work, &truth);
      if (!gpu || (skew && t < ULPSUM_F32)) // the read loop needs alignment
        continue;
      if (gpu->copy(gpu, mirror, x, ROOM * type_bytes(t)))
        give_up("cannot copy to the GPU");
      work.x = mirror + skew, work.result = mirror + ROOM * sizeof(double);
      time_corner(gpu, 0, c, work, &truth);
    }
  reference_clear(&truth);
}
