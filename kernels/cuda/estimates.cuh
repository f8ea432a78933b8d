// The first pass of an axis sum: an estimate for each result, certified where it can be.
//
// A block is a grid of results by workers. Whichever runs along memory takes the low bits of the
// thread's number, so loads coalesce. Where results are few, several blocks share each tile of them.
#pragma once

#include "kernels/cuda/axes.cuh"
#include "kernels/cuda/loads.cuh"

namespace {

using real = double;
using truth = bool;
#define REAL_IS_DEFINED
INLINE real splat(double v) { return v; }
INLINE real pick(truth t, real yes, real no) { return t ? yes : no; }
INLINE bool all_of(truth t) { return t; }
INLINE real absolute(real v) { return fabs(v); }
INLINE real fused(real a, real b, real c) { return fma(a, b, c); }
INLINE real narrow(real v, ulpsum_type t) { return narrowed(v, t); }
#include "algorithms/estimate.h"

// One load takes a single value, several of one result, or one 16-bit value each of several results.
// A result's values lie along one axis unless NESTED.
enum Loads { SINGLE, ALONG, ACROSS };

template <ulpsum_type T, Loads L> struct Shape {
  static constexpr int PACKED = L == SINGLE ? 1 : L == ACROSS ? 4 : 16 / sizeof(Bits<T>);
  static constexpr int RESULTS = L == ACROSS ? PACKED : 1; // of a thread
  static constexpr int VALUES = L == ALONG ? PACKED : 1;   // of one result, in a load
  static constexpr int IN_FLIGHT = L == SINGLE ? (T == ULPSUM_F64 ? 2 : 4) * AXES_LOADS : AXES_LOADS;
};

struct Tiling {
  int worker_bits;     // a result has 2^worker_bits workers in a block
  bool workers_inside; // whether they are neighbouring threads
  size_t share;        // loads of one result that each of gridDim.y blocks takes
};

// A thread's running estimate. Sizes are compared as integers, by their leading 32 bits.
template <ulpsum_type T> struct Running {
  partial total = {-0.0, 0}, batch = {-0.0, 0};
  uint32_t high = 0, low = ~0u; // of twice the size, and of that less one

  __device__ void take(Value<T> x) {
    batch = estimate_step(batch, x, T);
    if constexpr (T == ULPSUM_F64) {
      const uint64_t twice = double_bits(x) << 1;
      high = max(high, (uint32_t)(twice >> 32)), low = min(low, (uint32_t)((twice - 1) >> 32));
    } else {
      const uint32_t twice = __float_as_uint(x) << 1;
      high = max(high, twice), low = min(low, twice - 1);
    }
  }

  __device__ void end_batch(bool first) {
    total = first ? batch : T == ULPSUM_F64 ? compensated_merge(total, batch) : sum2_step(total, batch.sum);
    batch = {-0.0, 0};
  }

  __device__ estimate result() const {
    if constexpr (T == ULPSUM_F64) { // fill in the bits that were not compared, unless it is an infinity
      const double largest = bits_double((uint64_t)high << 31 | (high >= 0xffe00000 ? 0 : 0x7fffffff));
      return {total, largest, low == ~0u ? INFINITY : bits_double((uint64_t)low << 31)};
    } else {
      return {total, __uint_as_float(high >> 1), low == ~0u ? INFINITY : __uint_as_float((low + 1) >> 1)};
    }
  }
};

// Loads first, first + step, ... below end.
template <ulpsum_type T, Loads L, bool NESTED, class Index, class S = Shape<T, L>>
__device__ void walk_values(Running<T> (&running)[S::RESULTS], const char *x, const walk &summed, Index first,
                            Index step, Index end) {
  for (Index i = first; i < end; i += S::IN_FLIGHT * step) {
    std::conditional_t<L == SINGLE, Bits<T>, Pack<T, MAX(S::PACKED, 2)>> loaded[S::IN_FLIGHT];
#pragma unroll
    for (int k = 0; k < S::IN_FLIGHT; k++) {
      if (i + k * step >= end)
        break;
      const Bits<T> *at =
          (const Bits<T> *)(x + (L == ALONG && !NESTED
                                     ? (i + k * step) * sizeof(loaded[k])
                                     : offset_of<NESTED>(summed, (i + k * step) * S::VALUES)));
      if constexpr (L == SINGLE)
        loaded[k] = *at;
      else
        loaded[k] = Pack<T, S::PACKED>::load(at);
    }
#pragma unroll
    for (int k = 0; k < S::IN_FLIGHT; k++) {
      if (i + k * step >= end)
        break;
#pragma unroll
      for (int v = 0; v < S::PACKED; v++)
        if constexpr (L == SINGLE)
          running[0].take(value_of<T>(loaded[k]));
        else
          running[v % S::RESULTS].take(loaded[k][v]);
    }
#pragma unroll
    for (int v = 0; v < S::RESULTS; v++)
      running[v].end_batch(i == first);
  }
}

// Every worker of a result ends with their merged estimate.
__device__ inline estimate merge_workers(estimate e, Tiling tiling) {
  __shared__ estimate posted[AXES_THREADS];
  const unsigned least = tiling.workers_inside ? 1 : AXES_THREADS >> tiling.worker_bits;
  for (unsigned distance = least; distance < least << tiling.worker_bits; distance *= 2) {
    estimate other;
    if (distance < WARP) {
      const auto swap = [=](double v) { return __shfl_xor_sync(~0u, v, distance); };
      other = {{swap(e.p.sum), swap(e.p.excess)}, swap(e.largest), swap(e.smallest)};
    } else {
      __syncthreads();
      posted[threadIdx.x] = e;
      __syncthreads();
      other = posted[threadIdx.x ^ distance];
    }
    e = merge_estimates(e, other, true);
  }
  return e;
}

__device__ inline void write_result(estimate e, const certifier &proof, void *results, size_t index,
                                    Scratch *scratch) {
  truth sure;
  const real value = certify(e, &proof, &sure);
  if (!sure)
    scratch->has_doubts = 1;
  if (sure && proof.result == ULPSUM_F32 && !is_nan(value))
    ((float *)results)[index] = (float)value;
  else
    store_bits(results, index, proof.result,
               sure ? convert_bits(double_bits(value), ULPSUM_F64, proof.result) : doubt_mark(proof.result));
}

template <ulpsum_type T, Loads L, bool NESTED>
__global__ void __launch_bounds__(AXES_THREADS, NESTED ? 2 : AXES_BLOCKS_PER_SM)
    estimate_kernel(const __grid_constant__ reduction r, Tiling tiling, certifier proof, void *results,
                    Scratch *scratch) {
  using S = Shape<T, L>;
  const unsigned workers = 1u << tiling.worker_bits, slots = AXES_THREADS >> tiling.worker_bits;
  const unsigned worker = tiling.workers_inside
                              ? threadIdx.x & (workers - 1)
                              : threadIdx.x >> (ceil_log2(AXES_THREADS) - tiling.worker_bits);
  const unsigned slot = tiling.workers_inside ? threadIdx.x >> tiling.worker_bits : threadIdx.x & (slots - 1);
  const size_t first_result = ((size_t)blockIdx.x * slots + slot) * S::RESULTS;
  const bool exists = first_result < r.kept.count;
  const position at = locate(&r.kept, exists ? first_result : 0, 0);
  await_earlier_work();

  Running<T> running[S::RESULTS];
  const size_t begin = blockIdx.y * tiling.share, end = MIN(begin + tiling.share, r.summed.count / S::VALUES);
  if (exists)
    walk_values<T, L, NESTED, size_t>(running, r.first + at.bytes, r.summed, begin + worker, workers, end);
  estimate e[S::RESULTS];
#pragma unroll
  for (int v = 0; v < S::RESULTS; v++)
    e[v] = merge_workers(running[v].result(), tiling);

  if (gridDim.y > 1) {
    const unsigned tile = slots * S::RESULTS;
    estimate *shares =
        (estimate *)scratch->partials + (size_t)blockIdx.x * gridDim.y * tile + slot * S::RESULTS;
#pragma unroll
    for (int v = 0; v < S::RESULTS; v++)
      if (worker == 0)
        shares[blockIdx.y * tile + v] = e[v];
    if (!is_last_block(&scratch->tickets[blockIdx.x], gridDim.y))
      return;
#pragma unroll
    for (int v = 0; v < S::RESULTS; v++)
      e[v] = empty_estimate();
    for (unsigned y = worker; y < gridDim.y; y += workers) {
#pragma unroll
      for (int v = 0; v < S::RESULTS; v++)
        e[v] = merge_estimates(e[v], shares[y * tile + v], true);
    }
#pragma unroll
    for (int v = 0; v < S::RESULTS; v++)
      e[v] = merge_workers(e[v], tiling);
  }
#pragma unroll
  for (int v = 0; v < S::RESULTS; v++)
    if (exists && worker == 0)
      write_result(e[v], proof, results, at.result + v * r.kept.loop[0].step, scratch);
}

// For results of one batch of loads, along one axis, where the set-up above would cost more than the sums.
template <ulpsum_type T, Loads L>
__global__ void __launch_bounds__(AXES_THREADS, AXES_BLOCKS_PER_SM)
    short_kernel(const __grid_constant__ reduction r, certifier proof, void *results, Scratch *scratch) {
  using S = Shape<T, L>;
  const unsigned loads = r.summed.count / S::VALUES;
  __builtin_assume(loads > 0 && loads <= S::IN_FLIGHT);
  const size_t i = ((size_t)blockIdx.x * AXES_THREADS + threadIdx.x) * S::RESULTS;
  await_earlier_work();
  if (i >= r.kept.count)
    return;
  Running<T> running[S::RESULTS];
  walk_values<T, L, false, unsigned>(running, r.first + (ptrdiff_t)i * r.kept.loop[0].stride, r.summed, 0, 1,
                                     loads);
#pragma unroll
  for (int v = 0; v < S::RESULTS; v++)
    write_result(running[v].result(), proof, results, i + v, scratch);
}

} // namespace
