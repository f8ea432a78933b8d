// `sequential`: thread 0 adds one stage of shared memory while the other warps fill the next.
#pragma once

#include "kernels/cuda/methods/merges.cuh"

namespace {

template <ulpsum_type T>
__global__ void __launch_bounds__(WARP + SEQUENTIAL_THREADS)
    sequential_kernel(const Bits<T> *x, size_t n, Output out) {
  __shared__ __align__(16) real stage[2][SEQUENTIAL_STAGE];
  constexpr int RUN = 256; // long enough to hide the latency of its first loads
  await_earlier_work();

  real sum = n ? -real(0) : 0;
  for (size_t next = 0; next < n + SEQUENTIAL_STAGE; next += SEQUENTIAL_STAGE) {
    const int filling = next / SEQUENTIAL_STAGE % 2;
    if (threadIdx.x >= WARP) {
#pragma unroll
      for (int k = 0; k < SEQUENTIAL_STAGE; k += SEQUENTIAL_THREADS) {
        const unsigned i = k + threadIdx.x - WARP;
        stage[filling][i] = value_of<T>(next + i < n ? x[next + i] : (Bits<T>)sign_bit(T));
      }
    } else if (threadIdx.x == 0 && next) {
      const unsigned count = MIN(n + SEQUENTIAL_STAGE - next, SEQUENTIAL_STAGE);
      for (unsigned i = 0; i < count; i += RUN)
#pragma unroll
        for (int k = 0; k < RUN; k++)
          sum += stage[!filling][i + k];
    }
    __syncthreads();
  }
  if (threadIdx.x == 0)
    out.write(sum);
}

ulpsum_status sequential_sum(const Call &call) {
  return with_input(call.type, [&](auto type) {
    constexpr ulpsum_type T = decltype(type)::value;
    return launch(call, sequential_kernel<T>, 1, WARP + SEQUENTIAL_THREADS, (const Bits<T> *)call.x, call.n,
                  Output{call.result, call.plan.result});
  });
}

} // namespace
