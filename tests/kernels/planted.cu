// A GPU sum in the usual two levels. FAULT chooses what is wrong with it.
#include <algorithm>
#include <cub/device/device_reduce.cuh>

enum Fault {
  NONE,
  USES_CUB,
  ALLOCATES,
  LOST_TAIL,
  NO_BARRIER,
  NO_BOUNDS_CHECK,
  NARROW_INDEX,
  FLOAT_INDEX,
  NO_ATOMIC,
  NO_CLEARING,
  NO_GRID_STRIDE,
  SHORT_SHUFFLE,
  IN_PLACE,
  WILD_WRITE,
  ENDLESS,
};

#ifndef FAULT
#define FAULT NONE
#endif

constexpr unsigned THREADS = 256, WARP = 32, MOST_BLOCKS = 512;

__device__ float thread_sum(const float *x, size_t n) {
  const size_t end = FAULT == LOST_TAIL && n > THREADS ? n / THREADS * THREADS
                     : FAULT == NO_BOUNDS_CHECK        ? (n + THREADS - 1) / THREADS * THREADS
                                                       : n;
  float sum = 0;
  for (size_t i = (size_t)blockIdx.x * THREADS + threadIdx.x; i < end; i += (size_t)gridDim.x * THREADS) {
    sum += x[FAULT == NARROW_INDEX  ? (unsigned short)i
             : FAULT == FLOAT_INDEX ? (size_t)(i * (1.0f / 41) * 41)
                                    : i];
    if (FAULT == NO_GRID_STRIDE)
      break;
  }
  return sum;
}

__global__ void sum_kernel(const float *x, size_t n, float *result) {
  __shared__ float sums[THREADS];
  sums[threadIdx.x] = thread_sum(x, n);
  for (unsigned half = THREADS / 2; half >= WARP; half /= 2) {
    if (FAULT != NO_BARRIER)
      __syncthreads();
    if (threadIdx.x < half)
      sums[threadIdx.x] += sums[threadIdx.x + half];
  }
  if (threadIdx.x >= WARP)
    return;
  float sum = sums[threadIdx.x];
  for (unsigned half = FAULT == SHORT_SHUFFLE ? WARP / 4 : WARP / 2; half; half /= 2)
    sum += __shfl_down_sync(~0u, sum, half);
  if (threadIdx.x)
    return;
  while (FAULT == ENDLESS && n == 77 && *(volatile float *)result == 0) {
  }
  if (FAULT == IN_PLACE && blockIdx.x == 0 && n)
    *const_cast<float *>(x) = sum;
  if (FAULT == NO_ATOMIC)
    *result += sum;
  else
    atomicAdd(FAULT == WILD_WRITE && n == 77 ? nullptr : result, sum);
}

void sum_f32(const float *x, size_t n, float *result, cudaStream_t stream) {
  static void *scratch;
  size_t bytes = 1 << 20;
  if (FAULT == ALLOCATES || (FAULT == USES_CUB && !scratch)) {
    cudaFree(scratch);
    cudaMalloc(&scratch, bytes);
  }
  if (FAULT == USES_CUB || FAULT == ALLOCATES) {
    cub::DeviceReduce::Sum(scratch, bytes, x, result, n, stream);
    return;
  }
  if (FAULT != NO_CLEARING)
    cudaMemsetAsync(result, 0, sizeof *result, stream);
  const size_t blocks = std::min<size_t>(n / THREADS + 1, MOST_BLOCKS);
  sum_kernel<<<blocks, THREADS, 0, stream>>>(x, n, result);
}
