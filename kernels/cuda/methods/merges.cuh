// Warp and block layers of the methods that have an order. Compiled once per accumulator type.
#pragma once

#include "every_method.h"
#include "kernels/cuda/loads.cuh"
#include "kernels/cuda/workspace.cuh"

constexpr ulpsum_type ACCUMULATOR = ACCUMULATOR_BITS == 64 ? ULPSUM_F64 : ULPSUM_F32;

namespace { // `partial` differs between the two builds of this file

// How partials are merged and stored: a plain one is just its sum.
struct Plain {
  using Stored = real;
  static __device__ partial merge(partial a, partial b) { return plain_merge(a, b); }
  static __device__ Stored pack(partial p) { return p.sum; }
  static __device__ partial unpack(Stored s) { return {s, 0}; }
  static __device__ partial from_lane_above(partial p, int distance) {
    return {__shfl_down_sync(~0u, p.sum, distance), 0};
  }
};

struct Compensated {
  using Stored = std::conditional_t<ACCUMULATOR == ULPSUM_F64, double2, float2>;
  static __device__ partial merge(partial a, partial b) { return compensated_merge(a, b); }
  static __device__ Stored pack(partial p) { return {p.sum, p.excess}; }
  static __device__ partial unpack(Stored s) { return {s.x, s.y}; }
  static __device__ partial from_lane_above(partial p, int distance) {
    return {__shfl_down_sync(~0u, p.sum, distance), __shfl_down_sync(~0u, p.excess, distance)};
  }
};

__device__ inline partial empty_partial() { return {-real(0), 0}; }

// The binary tree over count <= WARP * EACH neighbours. Lane 0 holds the result.
template <class Kind, int EACH>
__device__ partial warp_tree(const typename Kind::Stored *in, unsigned count) {
  partial p[EACH];
#pragma unroll
  for (int k = 0; k < EACH; k++) {
    const unsigned i = threadIdx.x % WARP * EACH + k;
    p[k] = i < count ? Kind::unpack(in[i]) : empty_partial();
  }
#pragma unroll
  for (int distance = 1; distance < EACH; distance *= 2)
#pragma unroll
    for (int k = 0; k < EACH; k += 2 * distance)
      p[k] = Kind::merge(p[k], p[k + distance]);
  for (int distance = 1; distance < WARP && distance * EACH < count; distance *= 2)
    p[0] = Kind::merge(p[0], Kind::from_lane_above(p[0], distance));
  return p[0];
}

constexpr unsigned WARP_TREE = 8 * WARP, MAX_BLOCK_TREE = 2 * WARP_TREE * WARP_TREE;

// The binary tree over count <= MAX_BLOCK_TREE neighbours. Thread 0 holds the result.
template <class Kind> __device__ partial block_tree(const typename Kind::Stored *in, unsigned count) {
  __shared__ typename Kind::Stored level[2][2 * WARP_TREE];
  for (int pass = 0; count > WARP_TREE; pass++) {
    for (unsigned first = threadIdx.x / WARP * WARP_TREE; first < count;
         first += blockDim.x / WARP * WARP_TREE) {
      const partial p = warp_tree<Kind, 8>(in + first, count - first);
      if (threadIdx.x % WARP == 0)
        level[pass][first / WARP_TREE] = Kind::pack(p);
    }
    __syncthreads();
    in = level[pass], count = (count + WARP_TREE - 1) / WARP_TREE;
  }
  return threadIdx.x < WARP ? warp_tree<Kind, 8>(in, count) : empty_partial();
}

// Where a kernel's sum goes.
struct Output {
  void *result;
  ulpsum_type type;

  __device__ void write(real sum, size_t i = 0) const {
    store_bits(result, i, type, convert_bits(load_real(sum), ACCUMULATOR, type));
  }

  static __device__ uint64_t load_real(real v) {
    return ACCUMULATOR == ULPSUM_F64 ? double_bits(v) : __float_as_uint((float)v);
  }
};

// Returns launcher(constant), where the constant is `type`, for the types that this accumulator holds.
template <class Launcher> ulpsum_status with_input(ulpsum_type type, Launcher launcher) {
  WITH_TYPE(type,
            if constexpr (TYPE <= ACCUMULATOR) return launcher(std::integral_constant<ulpsum_type, TYPE>()));
  return ULPSUM_BAD_ACCUMULATOR;
}

} // namespace
