#include <cub/device/device_scan.cuh>

#include "algorithms/portable.h"
#include "ulpsum_cuda.h"
#include "ulpsum_device.cuh"
extern "C" {
#include "bench/grouping_peers.h"
}

namespace {

constexpr int THREADS = 256;

__device__ size_t thread_number() { return (size_t)blockIdx.x * THREADS + threadIdx.x; }

template <class T> __global__ void scatter(const T *x, const int64_t *keys, size_t n, T *sums) {
  if (thread_number() < n)
    atomicAdd(sums + keys[thread_number()], x[thread_number()]);
}

template <class T> __global__ void scatter(const T *x, const int64_t *keys, size_t n, ulpsum_cells<T> sums) {
  if (thread_number() < n)
    sums.add(keys[thread_number()], x[thread_number()]);
}

template <class T> __global__ void read_out(ulpsum_cells<T> cells, T *sums) {
  if (thread_number() < cells.count)
    sums[thread_number()] = cells.sum(thread_number());
}

template <class T, bool EXACT> ulpsum_status run_scatter_of(device *gpu, const task *t) {
  const ulpsum_grouping &g = t->grouping;
  const ulpsum_cells<T> cells = {g.scratch, g.groups};
  const auto *keys = (const int64_t *)g.keys.data;
  const unsigned blocks = ceil_div(t->n, THREADS);
  if constexpr (EXACT) {
    cudaMemsetAsync(cells.memory, 0, cells.bytes(g.groups), gpu->stream);
    scatter<<<blocks, THREADS, 0, gpu->stream>>>((const T *)t->x, keys, t->n, cells);
    read_out<<<ceil_div(g.groups, THREADS), THREADS, 0, gpu->stream>>>(cells, (T *)t->result);
  } else {
    cudaMemsetAsync(t->result, 0, g.groups * sizeof(T), gpu->stream);
    scatter<<<blocks, THREADS, 0, gpu->stream>>>((const T *)t->x, keys, t->n, (T *)t->result);
  }
  return cudaGetLastError() ? ULPSUM_CUDA_FAILED : ULPSUM_OK;
}

template <bool EXACT> ulpsum_status run_scatter(device *gpu, const task *t) {
  return (t->type == ULPSUM_F64 ? run_scatter_of<double, EXACT> : run_scatter_of<float, EXACT>)(gpu, t);
}

template <class T> cudaError_t scan(device *gpu, const task *t) {
  size_t bytes = t->grouping.scratch_bytes;
  return cub::DeviceScan::InclusiveSum(t->grouping.scratch, bytes, (const T *)t->x, (T *)t->result, (int)t->n,
                                       gpu->stream);
}

ulpsum_status run_scan(device *gpu, const task *t) {
  return (t->type == ULPSUM_F64 ? scan<double> : scan<float>)(gpu, t) ? ULPSUM_CUDA_FAILED : ULPSUM_OK;
}

} // namespace

peer_run *const atomic_scatter = run_scatter<false>, *const cells_scatter = run_scatter<true>,
                *const cub_scan = run_scan;

size_t cells_bytes(size_t groups, ulpsum_type type) {
  return type == ULPSUM_F64 ? ulpsum_cells<double>::bytes(groups) : ulpsum_cells<float>::bytes(groups);
}
