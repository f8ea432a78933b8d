// Block and grid layers of the first pass.
//
// A block is a grid of results by workers. Whichever runs along memory takes the low bits of the
// thread's number, so loads coalesce. Where results are few, several blocks share each tile of them.
#pragma once

#include "kernels/cuda/exact/parts.cuh"

struct Tiling {
  int worker_bits;     // a result has 2^worker_bits workers in a block
  bool workers_inside; // whether they are neighbouring threads
  size_t share;        // loads of one result that each of gridDim.y blocks takes
};

// Every worker of a result ends with the sum of all their enclosures.
__device__ inline enclosure merge_workers(enclosure e, Tiling tiling) {
  __shared__ enclosure posted[AXES_THREADS];
  const unsigned least = tiling.workers_inside ? 1 : AXES_THREADS >> tiling.worker_bits;
#pragma unroll 1
  for (unsigned distance = least; distance < least << tiling.worker_bits; distance *= 2) {
    enclosure other;
    if (distance < WARP) {
      const auto swap = [=](double v) { return __shfl_xor_sync(~0u, v, distance); };
      other = {swap(e.head), swap(e.tail), swap(e.error)};
    } else {
      __syncthreads();
      posted[threadIdx.x] = e;
      __syncthreads();
      other = posted[threadIdx.x ^ distance];
    }
    e = enclose_sum(e, other);
  }
  return e;
}

template <class S>
__device__ void merge_parts(enclosure (&parts)[S::PARTS], const reduction &r, Tiling tiling) {
#pragma unroll
  for (int c = 0; c < S::PARTS; c++)
    if (is_needed<S>(r, c))
      parts[c] = merge_workers(parts[c], tiling);
}

template <class S>
__device__ void write_results(const enclosure (&parts)[S::PARTS], const reduction &r, void *results,
                              size_t first, Scratch *scratch) {
  const formula f = known_formula<S>(r);
#pragma unroll
  for (int v = 0; v < S::RESULTS; v++) {
    truth sure;
    const double value = certify_statistic(totals_in<S>(parts, v), (double)r.summed.count, f, &sure);
    const size_t index = first + v * r.kept.loop[0].step;
    if (sure) {
      store_result(results, index, f.result, value);
    } else {
      scratch->is_unsure = 1;
      store_bits(results, index, f.result, unsure_mark(f.result));
    }
  }
}

template <class S>
__global__ void __launch_bounds__(AXES_THREADS, S::NESTED ? 2 : AXES_BLOCKS_PER_SM)
    enclosing_kernel(const __grid_constant__ reduction r, Tiling tiling, void *results, Scratch *scratch) {
  const unsigned workers = 1u << tiling.worker_bits, slots = AXES_THREADS >> tiling.worker_bits;
  const unsigned worker = tiling.workers_inside
                              ? threadIdx.x & (workers - 1)
                              : threadIdx.x >> (ceil_log2(AXES_THREADS) - tiling.worker_bits);
  const unsigned slot = tiling.workers_inside ? threadIdx.x >> tiling.worker_bits : threadIdx.x & (slots - 1);
  const size_t first_result = ((size_t)blockIdx.x * slots + slot) * S::RESULTS;
  const bool exists = first_result < r.kept.count;
  const position at = locate(the_origin(), &r.kept, exists ? first_result : 0, 0);
  await_earlier_work();

  enclosure parts[S::PARTS];
  const size_t begin = blockIdx.y * tiling.share, end = MIN(begin + tiling.share, r.summed.count / S::TERMS);
  const size_t most = ((tiling.share >> tiling.worker_bits) + 2) * S::TERMS; // with a row's ragged edges
  enclose_share<S, size_t>(parts, r, at, {begin + worker, workers, exists ? end : 0}, most);
  for (bool is_gathered = gridDim.y == 1;; is_gathered = true) {
    merge_parts<S>(parts, r, tiling);
    if (is_gathered)
      break;
    const unsigned tile = slots * S::PARTS;
    enclosure *shares =
        (enclosure *)scratch->partials + (size_t)blockIdx.x * gridDim.y * tile + slot * S::PARTS;
#pragma unroll
    for (int c = 0; c < S::PARTS; c++) {
      if (worker == 0)
        shares[blockIdx.y * tile + c] = parts[c];
      parts[c] = exactly(-0.0);
    }
    if (!is_last_block(&scratch->tickets[blockIdx.x], gridDim.y))
      return;
    for (unsigned y = worker; y < gridDim.y; y += workers) {
#pragma unroll
      for (int c = 0; c < S::PARTS; c++)
        parts[c] = enclose_sum(parts[c], shares[y * tile + c]);
    }
  }
  if (exists && worker == 0)
    write_results<S>(parts, r, results, at.result, scratch);
}

// For results of one batch of loads, along one axis, where the set-up above would cost more than the sums.
template <class S>
__global__ void __launch_bounds__(AXES_THREADS, AXES_BLOCKS_PER_SM)
    short_kernel(const __grid_constant__ reduction r, void *results, Scratch *scratch) {
  const unsigned loads = r.summed.count / S::TERMS;
  __builtin_assume(loads > 0 && loads <= S::IN_FLIGHT);
  const size_t i = ((size_t)blockIdx.x * AXES_THREADS + threadIdx.x) * S::RESULTS;
  await_earlier_work();
  if (i >= r.kept.count)
    return;
  enclosure parts[S::PARTS];
  enclose_share<S, unsigned>(parts, r, advance(the_origin(), &r.kept.loop[0], i), {0, 1, loads},
                             loads * S::TERMS);
  write_results<S>(parts, r, results, i, scratch);
}
