#include "bench/peers.h"

#include <cblas.h>
#include <limits.h>
#include <omp.h>
#include <stdio.h>

#include "algorithms/formats.h"
#include "analysis/explain/loops.h"
#include "analysis/isa.h"
#include "bench/mine/mine.h"
#include "kernels/cpu/threads.h"

read_loop read_bytes_baseline, read_bytes_avx2, read_bytes_avx512;
peer_run openmp_sum_baseline, openmp_sum_avx2, openmp_sum_avx512;

static read_loop *read_bytes;

static void read_range(void *work, int part, size_t begin, size_t end) {
  const task *t = work;
  const size_t bytes = t->n * type_bytes(t->type);
  const uint64_t digest = read_bytes((const char *)t->x + 64 * begin, MIN(64 * end, bytes) - 64 * begin);
  if (part == 0)
    *(uint32_t *)t->result = (uint32_t)digest;
}

static ulpsum_status cpu_read(device *cpu, const task *t) {
  (void)cpu;
  const size_t bytes = t->n * type_bytes(t->type);
  if (!read_bytes)
    read_bytes = WIDEST(read_bytes);
  ulps_in_parallel(ulps_threads_for(bytes, t->options.threads), ceil_div(bytes, 64), read_range, (void *)t);
  return ULPSUM_OK;
}

static ulpsum_status openblas_sum(device *cpu, const task *t) {
  (void)cpu;
  if (t->n > INT_MAX)
    return ULPSUM_TOO_LONG;
  const blasint step =
      t->layout.strides ? (blasint)(t->layout.strides[0] / (ptrdiff_t)type_bytes(t->type)) : 1;
  if (t->type == ULPSUM_F64)
    *(double *)t->result = cblas_dsum((blasint)t->n, t->x, step);
  else
    *(float *)t->result = cblas_ssum((blasint)t->n, t->x, step);
  return ULPSUM_OK;
}

static ulpsum_status textbook_kahan(device *cpu, const task *t) {
  (void)cpu;
  store_value(t->result, 0, t->type, loops_for(t->type)->kahan(t->x, t->n));
  return ULPSUM_OK;
}

enum { CPU_READ, OPENMP, OPENBLAS, TEXTBOOK_KAHAN, GPU_READ, CUB, CUB_REPRODUCIBLE, MINE };

const peer *peer_at(size_t index) {
  static peer peers[PEERS] = {[CPU_READ] = {"read", cpu_read, .only_reads = true},
                              [OPENBLAS] = {"openblas", openblas_sum, .one_thread = false},
                              [TEXTBOOK_KAHAN] = {"textbook-kahan", textbook_kahan, .one_thread = true}};
  peers[OPENMP] = (peer){.name = "openmp", .run = WIDEST(openmp_sum)};
#ifdef ULPSUM_CUDA
  peers[GPU_READ] = (peer){"read", gpu_read, .on_gpu = true, .only_reads = true};
  peers[CUB] = (peer){"cub", cub_sum, .on_gpu = true};
  peers[CUB_REPRODUCIBLE] = (peer){"cub-reproducible", cub_reproducible, .on_gpu = true};
#endif
  return index == MINE ? mine_as_peer() : peers[index].run ? &peers[index] : NULL;
}

const peer *read_peer(bool on_gpu) { return peer_at(on_gpu ? GPU_READ : CPU_READ); }
const peer *sum_peer(bool on_gpu) { return peer_at(on_gpu ? CUB : OPENBLAS); }
const peer *kahan_peer(void) { return peer_at(TEXTBOOK_KAHAN); }

static ulpsum_status openblas_dot(device *cpu, const task *t) {
  (void)cpu;
  if (t->type == ULPSUM_F64)
    *(double *)t->result = cblas_ddot((blasint)t->n, t->x, 1, t->y, 1);
  else
    *(float *)t->result = cblas_sdot((blasint)t->n, t->x, 1, t->y, 1);
  return ULPSUM_OK;
}

const peer *dot_peer(bool on_gpu) {
  static peer peers[2] = {{.name = "openblas", .run = openblas_dot}};
#ifdef ULPSUM_CUDA
  peers[1] = (peer){"cublas", cublas_dot, .on_gpu = true};
#endif
  return &peers[on_gpu];
}

bool is_peer_name(const char *name) {
  char item[64];
  snprintf(item, sizeof item, " %s,", name);
  return strcasestr(" " PEER_NAMES ",", item);
}

void peers_use_threads(int threads) {
  openblas_set_num_threads(threads);
  omp_set_num_threads(threads);
}

const char *peers_versions(void) {
  static char text[256];
  const int length = snprintf(text, sizeof text, "%.200s", openblas_get_config());
#ifdef ULPSUM_CUDA
  snprintf(text + length, sizeof text - (size_t)length, "; CUB %d.%d", cub_version / 100000,
           cub_version / 100 % 1000);
#endif
  (void)length;
  return text;
}
