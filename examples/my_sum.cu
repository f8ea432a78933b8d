// A sum as people write it, with one classic fault. docs/audit.md walks through finding it:
//
//   make audit MINE=examples/my_sum.cu
#include <algorithm>

#ifndef THREADS
#define THREADS 192
#endif

__global__ void sum_kernel(const float *x, size_t n, float *result) {
  __shared__ float sums[THREADS];
  float sum = 0;
  for (size_t i = (size_t)blockIdx.x * THREADS + threadIdx.x; i < n; i += (size_t)gridDim.x * THREADS)
    sum += x[i];
  sums[threadIdx.x] = sum;
  for (unsigned half = THREADS / 2; half > 0; half /= 2) {
    __syncthreads();
    if (threadIdx.x < half)
      sums[threadIdx.x] += sums[threadIdx.x + half];
  }
  if (threadIdx.x == 0)
    atomicAdd(result, sums[0]);
}

void sum_f32(const float *x, size_t n, float *result, cudaStream_t stream) {
  const unsigned blocks = std::min<size_t>(n / THREADS + 1, 1024);
  cudaMemsetAsync(result, 0, sizeof *result, stream);
  sum_kernel<<<blocks, THREADS, 0, stream>>>(x, n, result);
}
