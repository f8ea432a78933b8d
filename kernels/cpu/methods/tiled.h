// The methods that take the array in tiles: pairwise, shuffle, atomic and the compensated ones.
#pragma once

#include "every_method.h"
#include "kernels/cpu/methods/one_tile.h"
#include "kernels/cpu/threads.h"

typedef partial tile_function(const void *x, size_t n, ulpsum_type t, route way);

static partial pairwise_tile(const void *x, size_t n, ulpsum_type t, route way) {
  WITH_INPUT(t, return halved_tile(x, n, TYPE, way));
  __builtin_unreachable();
}

static partial plain_tile(const void *x, size_t n, ulpsum_type t, route way) {
  WITH_INPUT(t, return chained_tile(x, n, TYPE, way, plain_step, plain_merge));
  __builtin_unreachable();
}

// Builds the binary tree over a run of partials as they arrive, like a binary counter.
typedef struct {
  partial waiting[64];
  size_t pushed;
  int depth;
} merge_tree;

INLINE void tree_push(merge_tree *tree, partial p, merge_function *merge) {
  for (size_t bits = tree->pushed++; bits & 1; bits >>= 1)
    p = merge(tree->waiting[--tree->depth], p);
  tree->waiting[tree->depth++] = p;
}

INLINE partial tree_total(merge_tree *tree, merge_function *merge) {
  partial p = tree->depth ? tree->waiting[--tree->depth] : empty_partial();
  while (tree->depth)
    p = merge(tree->waiting[--tree->depth], p);
  return p;
}

// Threads take whole chunks. A chunk is a power of two of tiles, so it is a subtree of the same tree
// however many threads there are.
enum { MAX_CHUNKS = 1024, CHUNKS_PER_THREAD = 32 };

typedef struct {
  const void *x;
  size_t n, tile, chunk; // in values
  ulpsum_type type;
  tile_function *sum_tile;
  bool compensated;
  route way;
  scalar sum[MAX_CHUNKS], excess[MAX_CHUNKS];
} tiled_job;

INLINE partial sum_chunk(const tiled_job *job, size_t begin, merge_function *merge) {
  merge_tree tree;
  tree.pushed = 0;
  tree.depth = 0;
  const size_t end = MIN(begin + job->chunk, job->n);
  for (size_t i = begin; i < end; i += job->tile)
    tree_push(&tree,
              job->sum_tile(offset_by(job->x, i, job->type), MIN(job->tile, end - i), job->type, job->way),
              merge);
  return tree_total(&tree, merge);
}

static void sum_chunks(void *context, int part, size_t begin, size_t end) {
  (void)part;
  tiled_job *job = context;
  for (size_t c = begin; c < end; c++) {
    const partial p = job->compensated ? sum_chunk(job, c * job->chunk, compensated_merge)
                                       : sum_chunk(job, c * job->chunk, plain_merge);
    job->sum[c] = p.sum[0];
    job->excess[c] = p.excess[0];
  }
}

static scalar tiled_sum(const void *x, size_t n, ulpsum_type t, const ulpsum_options *plan, size_t rows,
                        tile_function *sum_tile, bool compensated) {
  if (n <= rows * LANES) {
    const partial p = sum_tile(x, n, t, NEAR);
    return PARTIAL_VALUE(p.sum[0], p.excess[0]);
  }
  const int threads = ulps_threads_for(n * type_bytes(t), plan->threads);
  const size_t most_chunks = threads == 1 ? 1 : (size_t)MIN(threads * CHUNKS_PER_THREAD, MAX_CHUNKS);
  tiled_job job;
  job.x = x;
  job.n = n;
  job.type = t;
  job.sum_tile = sum_tile;
  job.compensated = compensated;
  job.way = route_for(n * type_bytes(t));
  job.tile = rows * LANES;
  job.chunk = job.tile << ceil_log2(ceil_div(n, job.tile * most_chunks));
  const size_t chunks = ceil_div(n, job.chunk);
  ulps_in_parallel(threads, chunks, sum_chunks, &job);

  merge_function *merge = compensated ? compensated_merge : plain_merge;
  merge_tree tree;
  tree.pushed = 0;
  tree.depth = 0;
  for (size_t c = 0; c < chunks; c++)
    tree_push(&tree, make_partial(broadcast(job.sum[c]), broadcast(job.excess[c])), merge);
  const partial p = tree_total(&tree, merge);
  return PARTIAL_VALUE(p.sum[0], p.excess[0]);
}

static ulpsum_status pairwise_sum(const void *x, size_t n, ulpsum_type t, const ulpsum_options *plan,
                                  scalar *sum) {
  *sum = tiled_sum(x, n, t, plan, PAIRWISE_ROWS, pairwise_tile, false);
  return ULPSUM_OK;
}

static ulpsum_status shuffle_sum(const void *x, size_t n, ulpsum_type t, const ulpsum_options *plan,
                                 scalar *sum) {
  *sum = tiled_sum(x, n, t, plan, shuffle_rows(n, ACCUMULATOR), plain_tile, false);
  return ULPSUM_OK;
}

// A tile that meets an infinity is summed again without compensation, which would turn it into NaN.
INLINE partial compensated_tile(const void *x, size_t n, ulpsum_type t, route way, step_function *step) {
  partial p = empty_partial();
  WITH_INPUT(t, p = chained_tile(x, n, TYPE, way, step, compensated_merge));
  return isfinite(p.sum[0]) && isfinite(p.excess[0]) ? p : plain_tile(x, n, t, NEAR);
}

#define DEFINE_COMPENSATED_SUM(name)                                                                         \
  static partial name##_tile(const void *x, size_t n, ulpsum_type t, route way) {                            \
    return compensated_tile(x, n, t, way, name##_step);                                                      \
  }                                                                                                          \
  static ulpsum_status name##_sum(const void *x, size_t n, ulpsum_type t, const ulpsum_options *plan,        \
                                  scalar *sum) {                                                             \
    *sum = tiled_sum(x, n, t, plan, COMPENSATED_ROWS, name##_tile, true);                                    \
    return ULPSUM_OK;                                                                                        \
  }

typedef struct {
  const void *x;
  size_t n, tile;
  ulpsum_type type;
  scalar sum;
} atomic_job;

static void add_tiles_atomically(void *context, int part, size_t begin, size_t end) {
  (void)part;
  atomic_job *shared = context;
  const void *x = shared->x; // copied, as other threads keep writing the line that these lie in
  const size_t n = shared->n, tile = shared->tile;
  const ulpsum_type t = shared->type;
  const route way = route_for(n * type_bytes(t));
  for (size_t i = begin * tile; i < end * tile; i += tile) {
    const scalar sum = plain_tile(offset_by(x, i, t), MIN(tile, n - i), t, way).sum[0];
#pragma omp atomic
    shared->sum += sum;
  }
}

static ulpsum_status atomic_sum(const void *x, size_t n, ulpsum_type t, const ulpsum_options *plan,
                                scalar *sum) {
  atomic_job job = {x, n, shuffle_rows(n, ACCUMULATOR) * LANES, t, -0.0f};
  const int threads = ulps_threads_for(n * type_bytes(t), plan->threads);
  ulps_in_parallel(threads, ceil_div(n, job.tile), add_tiles_atomically, &job);
  *sum = job.sum;
  return ULPSUM_OK;
}
