// The peers on the GPU.
#include <cub/device/device_reduce.cuh>
#include <cub/version.cuh>
#include <cublas_v2.h>
#include <new>

#include "algorithms/formats.h"
#include "ulpsum_cuda.h"
extern "C" {
#include "bench/peers.h"
}

constexpr size_t TEMPORARY_BYTES = 16 << 20;

#if CUB_VERSION >= 300100
// CUB's gpu_to_gpu mode has only a form that asks for its memory in every call. This resource hands it the
// same memory each time.
struct Reused {
  void *memory;

  void *allocate_sync(size_t bytes, size_t = 0) const {
    if (bytes > TEMPORARY_BYTES)
      throw std::bad_alloc();
    return memory;
  }
  void *allocate(cuda::stream_ref, size_t bytes, size_t = 0) const { return allocate_sync(bytes); }
  void deallocate_sync(void *, size_t, size_t = 0) const noexcept {}
  void deallocate(cuda::stream_ref, void *, size_t, size_t = 0) const noexcept {}
  bool operator==(const Reused &other) const { return memory == other.memory; }
  bool operator!=(const Reused &other) const { return memory != other.memory; }
};
#endif

namespace {

// Allocated once, so that no peer pays for it in a timed call.
void *temporary(device *gpu) {
  static void *const memory = gpu->allocate(TEMPORARY_BYTES);
  return memory;
}

// CUB is a little faster with 32-bit offsets, so it gets them where they suffice.
template <class Sum> ulpsum_status run_cub(device *gpu, const task *t, Sum sum) {
  size_t bytes = TEMPORARY_BYTES;
  if (t->n > INT_MAX || !temporary(gpu))
    return t->n > INT_MAX ? ULPSUM_TOO_LONG : ULPSUM_NO_MEMORY;
  const cudaError_t error =
      t->type == ULPSUM_F64 ? sum(temporary(gpu), bytes, (const double *)t->x, (double *)t->result, (int)t->n)
                            : sum(temporary(gpu), bytes, (const float *)t->x, (float *)t->result, (int)t->n);
  return error ? ULPSUM_CUDA_FAILED : ULPSUM_OK;
}

ulpsum_status run_cub_sum(device *gpu, const task *t) {
  return run_cub(gpu, t, [=](void *memory, size_t &bytes, auto x, auto sum, int n) {
    return cub::DeviceReduce::Sum(memory, bytes, x, sum, n, gpu->stream);
  });
}

#if CUB_VERSION >= 300100
ulpsum_status run_cub_reproducible(device *gpu, const task *t) {
  return run_cub(gpu, t, [=](void *memory, size_t &, auto x, auto sum, int n) {
    using cuda::std::execution::env, cuda::std::execution::prop;
    const env setting{cuda::execution::require(cuda::execution::determinism::gpu_to_gpu),
                      prop{cuda::get_stream, cuda::stream_ref{gpu->stream}},
                      prop{cuda::mr::get_memory_resource, Reused{memory}}};
    return cub::DeviceReduce::Sum(x, sum, n, setting);
  });
}
#else
constexpr peer_run *run_cub_reproducible = nullptr;
#endif

ulpsum_status run_cublas_dot(device *gpu, const task *t) {
  static cublasHandle_t handle;
  if (!handle && (cublasCreate(&handle) || cublasSetStream(handle, gpu->stream) ||
                  cublasSetPointerMode(handle, CUBLAS_POINTER_MODE_DEVICE)))
    return ULPSUM_CUDA_FAILED;
  const cublasStatus_t status =
      t->type == ULPSUM_F64
          ? cublasDdot(handle, (int)t->n, (const double *)t->x, 1, (const double *)t->y, 1,
                       (double *)t->result)
          : cublasSdot(handle, (int)t->n, (const float *)t->x, 1, (const float *)t->y, 1, (float *)t->result);
  return status ? ULPSUM_CUDA_FAILED : ULPSUM_OK;
}

constexpr int READ_THREADS = 256, READ_LOADS = 8;

__global__ void read_kernel(const uint4 *x, size_t n, unsigned *out) {
  const size_t first = (size_t)blockIdx.x * READ_THREADS * READ_LOADS + threadIdx.x;
  unsigned digest = 0;
#pragma unroll
  for (size_t k = 0; k < READ_LOADS; k++) {
    const uint4 v = first + k * READ_THREADS < n ? __ldcs(x + first + k * READ_THREADS) : uint4{};
    digest ^= v.x ^ v.y ^ v.z ^ v.w;
  }
  if (digest == 0x600df00d) // rare, but the compiler cannot drop the loads
    *out = digest;
}

ulpsum_status run_read(device *gpu, const task *t) {
  const size_t n = t->n * type_bytes(t->type) / sizeof(uint4);
  const unsigned blocks = MAX(ceil_div(n, (size_t)READ_THREADS * READ_LOADS), 1);
  read_kernel<<<blocks, READ_THREADS, 0, gpu->stream>>>((const uint4 *)t->x, n, (unsigned *)t->result);
  return cudaGetLastError() ? ULPSUM_CUDA_FAILED : ULPSUM_OK;
}

} // namespace

peer_run *const cub_sum = run_cub_sum, *const cub_reproducible = run_cub_reproducible,
                *const gpu_read = run_read, *const cublas_dot = run_cublas_dot;
const int cub_version = CUB_VERSION;
