// The methods that take the array in tiles: pairwise, shuffle, atomic and the compensated ones.
// A warp sums a tile, a block merges a power of two of tiles, and the last block merges the blocks.
#pragma once

#include "kernels/cuda/methods/merges.cuh"

namespace {

constexpr int LANES = ROW_BYTES / sizeof(real), THREAD_LANES = LANES / WARP;
constexpr unsigned MAX_BLOCK_TILES = 1024;
static_assert(MAX_VALUES / (PAIRWISE_ROWS * LANES) / MAX_BLOCK_TILES <= MAX_PARTIALS);
static_assert(MAX_PARTIALS <= MAX_BLOCK_TREE);

// This thread's share of ROWS rows of the n values at x.
template <ulpsum_type T, int ROWS> struct Rows {
  using Row = Pack<T, THREAD_LANES>;
  Row row[ROWS];

  __device__ Rows(const Bits<T> *x, unsigned n) {
    const unsigned mine = threadIdx.x % WARP * THREAD_LANES;
    if (n >= ROWS * LANES && Row::is_aligned(x)) {
#pragma unroll
      for (int r = 0; r < ROWS; r++)
        row[r] = Row::load(x + r * LANES + mine);
    } else {
#pragma unroll
      for (int r = 0; r < ROWS; r++)
        row[r] = Row::load_padded(x, r * LANES + mine, n);
    }
  }
};

// Adds the second half of the lanes to the first until one is left, in the warp's lane 0.
template <class Kind> __device__ partial halve_lanes(partial (&lane)[THREAD_LANES]) {
#pragma unroll
  for (int distance = WARP / 2; distance; distance /= 2)
#pragma unroll
    for (int k = 0; k < THREAD_LANES; k++)
      lane[k] = Kind::merge(lane[k], Kind::from_lane_above(lane[k], distance));
#pragma unroll
  for (int half = THREAD_LANES / 2; half; half /= 2)
#pragma unroll
    for (int k = 0; k < half; k++)
      lane[k] = Kind::merge(lane[k], lane[k + half]);
  return lane[0];
}

// Each lane takes its rows in turn.
template <class Method, ulpsum_type T> __device__ partial chained_tile(const Bits<T> *x, unsigned n) {
  constexpr int ROWS = Method::rows_in_flight(sizeof(Pack<T, THREAD_LANES>));
  partial lane[THREAD_LANES];
#pragma unroll
  for (int k = 0; k < THREAD_LANES; k++)
    lane[k] = empty_partial();
  for (unsigned i = 0; i < n; i += ROWS * LANES) {
    const Rows<T, ROWS> in(x + i, n - i);
#pragma unroll
    for (int r = 0; r < ROWS; r++) {
      if (std::is_base_of_v<Compensated, Method> && i + r * LANES >= n)
        break; // a row of -0 would move the compensation
#pragma unroll
      for (int k = 0; k < THREAD_LANES; k++)
        lane[k] = Method::step(lane[k], in.row[r][k]);
    }
  }
  return halve_lanes<Method>(lane);
}

struct Shuffle : Plain {
  static constexpr __device__ int rows_in_flight(size_t) { return TILED_ROWS_IN_FLIGHT; }
  static __device__ partial step(partial p, real x) { return plain_step(p, x); }
  template <ulpsum_type T> static __device__ partial tile(const Bits<T> *x, unsigned n) {
    return chained_tile<Shuffle, T>(x, n);
  }
};

struct Pairwise : Plain {
  template <ulpsum_type T> static __device__ partial tile(const Bits<T> *x, unsigned n) {
    const Rows<T, PAIRWISE_ROWS> in(x, n);
    partial lane[THREAD_LANES];
#pragma unroll
    for (int k = 0; k < THREAD_LANES; k++) {
      real row[PAIRWISE_ROWS];
#pragma unroll
      for (int r = 0; r < PAIRWISE_ROWS; r++)
        row[r] = in.row[r][k];
#pragma unroll
      for (int half = PAIRWISE_ROWS / 2; half; half /= 2)
#pragma unroll
        for (int r = 0; r < half; r++)
          row[r] += row[r + half];
      lane[k] = {row[0], 0};
    }
    return halve_lanes<Plain>(lane);
  }
};

// A tile that meets an infinity is summed again without compensation, which would turn it into NaN.
template <class Step> struct Stepped : Compensated, Step {
  static constexpr __device__ int rows_in_flight(size_t pack_bytes) {
    return pack_bytes == 16 ? TILED_ROWS_IN_FLIGHT : 2 * TILED_ROWS_IN_FLIGHT;
  }
  template <ulpsum_type T> static __device__ partial tile(const Bits<T> *x, unsigned n) {
    const partial p = chained_tile<Stepped, T>(x, n);
    return __shfl_sync(~0u, isfinite(p.sum) && isfinite(p.excess), 0) ? p : Shuffle::tile<T>(x, n);
  }
};

template <class Method, ulpsum_type T>
__global__ void __launch_bounds__(TILED_WARPS *WARP)
    tiled_kernel(const Bits<T> *x, size_t n, unsigned tile, unsigned block_tiles, Scratch *scratch,
                 Output out) {
  using Stored = typename Method::Stored;
  __shared__ Stored tile_sum[MAX_BLOCK_TILES];
  await_earlier_work();

  for (unsigned t = threadIdx.x / WARP; t < block_tiles; t += TILED_WARPS) {
    const size_t i = ((size_t)blockIdx.x * block_tiles + t) * tile;
    const partial p = i < n ? Method::template tile<T>(x + i, (unsigned)MIN(n - i, tile)) : empty_partial();
    if (threadIdx.x % WARP == 0)
      tile_sum[t] = Method::pack(p);
  }
  __syncthreads();
  partial p = block_tree<Method>(tile_sum, block_tiles);

  if (gridDim.x > 1) {
    Stored *block_sum = (Stored *)scratch->partials;
    if (threadIdx.x == 0)
      block_sum[blockIdx.x] = Method::pack(p);
    if (!is_last_block(&scratch->ticket, gridDim.x))
      return;
    p = block_tree<Method>(block_sum, gridDim.x);
  }
  if (threadIdx.x == 0)
    out.write(PARTIAL_VALUE(p.sum, p.excess));
}

template <class Method> ulpsum_status tiled_sum(const Call &call, size_t rows) {
  const size_t tile = rows * LANES, tiles = ceil_div(call.n, tile);
  const size_t wanted = size_t(1) << ceil_log2(ceil_div(tiles, TILED_BLOCKS));
  const unsigned block_tiles = MIN(MAX(wanted, TILED_WARPS), MAX_BLOCK_TILES);
  return with_input(call.type, [&](auto type) {
    constexpr ulpsum_type T = decltype(type)::value;
    return launch(call, tiled_kernel<Method, T>, ceil_div(tiles, block_tiles), TILED_WARPS * WARP,
                  (const Bits<T> *)call.x, call.n, (unsigned)tile, block_tiles, call.workspace->scratch,
                  Output{call.result, call.plan.result});
  });
}

ulpsum_status pairwise_sum(const Call &call) { return tiled_sum<Pairwise>(call, PAIRWISE_ROWS); }
ulpsum_status shuffle_sum(const Call &call) {
  return tiled_sum<Shuffle>(call, shuffle_rows(call.n, ACCUMULATOR));
}

#define DEFINE_COMPENSATED_SUM(name)                                                                         \
  struct name##_method {                                                                                     \
    static __device__ partial step(partial p, real x) { return name##_step(p, x); }                          \
  };                                                                                                         \
  ulpsum_status name##_sum(const Call &call) {                                                               \
    return tiled_sum<Stepped<name##_method>>(call, COMPENSATED_ROWS);                                        \
  }

// Each warp adds its tile to one cell, in whatever order they get there.
template <ulpsum_type T>
__global__ void __launch_bounds__(TILED_WARPS *WARP)
    atomic_kernel(const Bits<T> *x, size_t n, unsigned tile, Scratch *scratch, Output out) {
  real *cell = ACCUMULATOR == ULPSUM_F64 ? (real *)&scratch->atomic64 : (real *)&scratch->atomic32;
  await_earlier_work();
  const size_t i = ((size_t)blockIdx.x * TILED_WARPS + threadIdx.x / WARP) * tile;
  if (i < n) {
    const real sum = Shuffle::tile<T>(x + i, (unsigned)MIN(n - i, tile)).sum;
    if (threadIdx.x % WARP == 0)
      atomicAdd(cell, sum);
  }
  if (is_last_block(&scratch->ticket, gridDim.x) && threadIdx.x == 0) {
    out.write(*cell);
    *cell = -real(0);
  }
}

ulpsum_status atomic_sum(const Call &call) {
  const size_t tile = shuffle_rows(call.n, ACCUMULATOR) * LANES;
  return with_input(call.type, [&](auto type) {
    constexpr ulpsum_type T = decltype(type)::value;
    return launch(call, atomic_kernel<T>, ceil_div(call.n, tile * TILED_WARPS), TILED_WARPS * WARP,
                  (const Bits<T> *)call.x, call.n, (unsigned)tile, call.workspace->scratch,
                  Output{call.result, call.plan.result});
  });
}

} // namespace
