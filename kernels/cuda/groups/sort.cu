// Lists each group's members, by a counting sort. A sum has no order, so the sort need not be stable.
#include <cub/device/device_scan.cuh>

#include "kernels/cuda/groups/groups.cuh"
#include "kernels/cuda/groups/tags.cuh"

namespace {

constexpr int THREADS = 512, EACH = 8, TILE = THREADS * EACH, BLOCKS_PER_SM = 4;
constexpr unsigned SLOTS = 2048;

// Whether there is nothing to list.
__device__ bool is_idle(Marks marks, bool only_marked) {
  return only_marked && (marks.progress->is_bad || !marks.progress->is_unsure);
}

// Counts each group, and gives each key its rank there: the count that its atomic addition met. A block first
// counts a tile's keys in its own slots.
__global__ void __launch_bounds__(THREADS)
    rank_kernel(ulpsum_integers list, size_t n, size_t groups, Lists lists, Marks marks, bool only_marked) {
  __shared__ unsigned tags[SLOTS], counts[SLOTS];
  await_earlier_work();
  if (is_idle(marks, only_marked))
    return;
  for (size_t first = (size_t)blockIdx.x * TILE; first < n; first += (size_t)gridDim.x * TILE) {
    __syncthreads();
    for (unsigned slot = threadIdx.x; slot < SLOTS; slot += THREADS) {
      tags[slot] = NO_KEY;
      counts[slot] = 0;
    }
    unsigned keys[EACH], ranks[EACH];
#pragma unroll
    for (unsigned k = 0; k < EACH; k++) {
      const size_t i = first + k * THREADS + threadIdx.x;
      const uint64_t key = integer_at(list, MIN(i, n - 1));
      if (key >= groups)
        marks.progress->is_bad = 1;
      keys[k] = i < n && key < groups && (!only_marked || marks.has(key)) ? key : NO_KEY;
    }
    __syncthreads();
#pragma unroll
    for (unsigned k = 0; k < EACH; k++)
      if (keys[k] != NO_KEY)
        ranks[k] = claims(tags + keys[k] % SLOTS, keys[k]) ? atomicAdd(counts + keys[k] % SLOTS, 1)
                                                           : atomicAdd(lists.offsets + keys[k], 1);
    __syncthreads();
    for (unsigned slot = threadIdx.x; slot < SLOTS; slot += THREADS)
      if (tags[slot] != NO_KEY)
        counts[slot] = atomicAdd(lists.offsets + tags[slot], counts[slot]);
    __syncthreads();
#pragma unroll
    for (unsigned k = 0; k < EACH; k++) {
      const size_t i = first + k * THREADS + threadIdx.x;
      const unsigned slot = keys[k] % SLOTS;
      if (i < n)
        lists.ranks[i] = keys[k] == NO_KEY ? NO_KEY : ranks[k] + (tags[slot] == keys[k] ? counts[slot] : 0);
    }
  }
}

__global__ void place_kernel(ulpsum_integers list, size_t n, Lists lists, Marks marks, bool only_marked) {
  await_earlier_work();
  if (marks.progress->is_bad || is_idle(marks, only_marked))
    return;
  EACH_IN_GRID(i, n)
    if (lists.ranks[i] != NO_KEY)
      lists.order[lists.offsets[integer_at(list, i)] + lists.ranks[i]] = (unsigned)i;
}

cudaError_t scan(void *memory, size_t &bytes, unsigned *offsets, size_t groups, cudaStream_t stream) {
  return cub::DeviceScan::ExclusiveSum(memory, bytes, offsets, offsets, (unsigned)groups + 1, stream);
}

} // namespace

ulpsum_status ulps_cuda_size_scan(size_t groups, size_t *bytes) {
  return ulps_cuda_status(scan(nullptr, *bytes, nullptr, groups, nullptr));
}

ulpsum_status ulps_cuda_list_members(const Call &call, const reduction &r, Lists lists, Marks marks,
                                     bool only_marked) {
  const size_t n = r.summed.count;
  ulpsum_status status = launch(call, rank_kernel, blocks_for(n, TILE, call, BLOCKS_PER_SM), THREADS,
                                r.grouping.keys, n, r.outputs, lists, marks, only_marked);
  if (!status)
    status =
        ulps_cuda_status(scan(lists.scan_memory, lists.scan_bytes, lists.offsets, r.outputs, call.stream));
  return status ? status
                : launch(call, place_kernel, blocks_for(n, THREADS, call, BLOCKS_PER_SM), THREADS,
                         r.grouping.keys, n, lists, marks, only_marked);
}
