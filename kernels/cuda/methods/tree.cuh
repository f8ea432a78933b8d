// `tree`: the classic reduction. A grid-stride sum in each thread, then halving in shared memory, then
// the same kernel again on the blocks' sums.
#pragma once

#include "kernels/cuda/methods/merges.cuh"

namespace {

template <ulpsum_type T> __global__ void tree_kernel(const Bits<T> *x, size_t n, Output out) {
  __shared__ real sums[TREE_MAX_THREADS];
  const size_t threads = blockDim.x, stride = 2 * threads * gridDim.x;
  await_earlier_work();

  real sum = -real(0);
  size_t i = 2 * threads * blockIdx.x + threadIdx.x;
#pragma unroll 4
  for (; i + threads < n; i += stride) {
    sum += value_of<T>(x[i]);
    sum += value_of<T>(x[i + threads]);
  }
  if (i < n)
    sum += value_of<T>(x[i]);
  sums[threadIdx.x] = sum;

  for (unsigned half = blockDim.x / 2; half; half /= 2) {
    __syncthreads();
    if (threadIdx.x < half)
      sums[threadIdx.x] += sums[threadIdx.x + half];
  }
  if (threadIdx.x == 0)
    out.write(sums[0], blockIdx.x);
}

ulpsum_status tree_sum(const Call &call) {
  static_assert(2 * TREE_MAX_BLOCKS * sizeof(real) <= sizeof(Scratch::partials));
  const void *x = call.x;
  ulpsum_type type = call.type;
  for (size_t n = call.n, pass = 0;; pass++) {
    const size_t blocks = tree_pass_blocks(n, &call.plan);
    real *sums = (real *)call.workspace->scratch->partials + pass % 2 * TREE_MAX_BLOCKS;
    const Output out = blocks == 1 ? Output{call.result, call.plan.result} : Output{sums, ACCUMULATOR};
    const ulpsum_status status = with_input(type, [&](auto constant) {
      constexpr ulpsum_type T = decltype(constant)::value;
      return launch(call, tree_kernel<T>, blocks, call.plan.tree_threads, (const Bits<T> *)x, n, out);
    });
    if (status || blocks == 1)
      return status;
    x = sums;
    n = blocks;
    type = ACCUMULATOR;
  }
}

} // namespace
