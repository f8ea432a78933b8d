// `tree`: the classic CUDA reduction, with an array of scalars standing in for the GPU's threads.
#pragma once

#include <stdlib.h>

#include "algorithms/methods/tree.h"
#include "kernels/cpu/methods/one_tile.h"
#include "kernels/cpu/threads.h"

// Neighbouring blocks run together, so that each stride over the array reads a long run of it.
enum { GROUP_THREADS = 4 * TREE_MAX_THREADS };

typedef struct {
  const void *x;
  size_t n, threads, blocks;
  ulpsum_type type;
  scalar *block_sum;
} tree_job;

// Thread t of a block adds x[t], then x[threads + t], where they are among the n that are left.
INLINE void add_stride(scalar *sum, size_t threads, const void *x, size_t n, ulpsum_type t) {
  if (n < 2 * threads || threads < WIDTH) {
    for (size_t start = 0; start < MIN(n, 2 * threads); start += threads) {
      const size_t count = MIN(threads, n - start);
      for (size_t i = 0; i < count; i++)
        sum[i] += load_one(x, start + i, t);
    }
    return;
  }
  for (size_t i = 0; i < threads; i += WIDTH) {
    const real v = (load(sum, i, ACCUMULATOR) + load(x, i, t)) + load(x, threads + i, t);
    memcpy(sum + i, &v, sizeof v);
  }
}

// One stride of `blocks` neighbours. Their next stride lies at `next`, or 0 if it needs no prefetching.
INLINE void add_group(scalar *sum, size_t threads, size_t blocks, const void *x, size_t n, uintptr_t next,
                      ulpsum_type t) {
  const size_t span = 2 * threads, step = (size_t)STREAMS * CACHE_LINE;
  for (size_t i = 0, fetched = 0; i < MIN(n, blocks * span); i += span, sum += threads) {
    for (; next && fetched < (i + span) * type_bytes(t); fetched += step)
      prefetch_from(next, fetched, step);
    add_stride(sum, threads, offset_by(x, i, t), n - i, t);
  }
}

static scalar halve(scalar *sum, size_t threads) {
  for (size_t half = threads / 2; half; half /= 2) {
#pragma omp simd
    for (size_t i = 0; i < half; i++)
      sum[i] += sum[half + i];
  }
  return sum[0];
}

static void sum_blocks(void *context, int part, size_t begin, size_t end) {
  (void)part;
  const tree_job job = *(const tree_job *)context;
  const size_t span = 2 * job.threads, stride = span * job.blocks, bytes = type_bytes(job.type);
  const bool far = route_for(job.n * bytes) != NEAR;
  _Alignas(CACHE_LINE) scalar sum[GROUP_THREADS];
  for (size_t first = begin; first < end; first += GROUP_THREADS / job.threads) {
    const size_t blocks = MIN(GROUP_THREADS / job.threads, end - first);
    for (size_t i = 0; i < blocks * job.threads; i++)
      sum[i] = -0.0f;
    for (size_t start = first * span; start < job.n; start += stride) {
      const size_t next = start + stride < job.n ? start + stride : (first + blocks) * span;
      WITH_INPUT(job.type, add_group(sum, job.threads, blocks, offset_by(job.x, start, TYPE), job.n - start,
                                     far ? (uintptr_t)job.x + next * bytes : 0, TYPE));
    }
    for (size_t b = 0; b < blocks; b++)
      job.block_sum[first + b] = halve(sum + b * job.threads, job.threads);
  }
}

static ulpsum_status tree_sum(const void *x, size_t n, ulpsum_type t, const ulpsum_options *plan,
                              scalar *sum) {
  // Each pass writes the half of `sums` that it does not read.
  const size_t half = tree_pass_blocks(n, plan);
  scalar *sums = malloc(2 * half * sizeof *sums);
  if (!sums)
    return ULPSUM_NO_MEMORY;
  tree_job job = {x, n, (size_t)plan->tree_threads, half, t, sums};
  for (;;) {
    ulps_in_parallel(ulps_threads_for(job.n * type_bytes(job.type), plan->threads), job.blocks, sum_blocks,
                     &job);
    if (job.blocks == 1)
      break;
    job.x = job.block_sum;
    job.n = job.blocks;
    job.type = ACCUMULATOR;
    job.blocks = tree_pass_blocks(job.n, plan);
    job.block_sum = job.block_sum == sums ? sums + half : sums;
  }
  *sum = job.block_sum[0];
  free(sums);
  return ULPSUM_OK;
}
