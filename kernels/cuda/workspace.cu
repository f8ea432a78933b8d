// Creating workspaces, and reporting CUDA's errors.
#include "kernels/cuda/calls.cuh"

#include <atomic>
#include <limits.h>
#include <stdlib.h>

static thread_local cudaError_t last_error;

ulpsum_status ulps_cuda_status(cudaError_t error) {
  if (error == cudaSuccess)
    return ULPSUM_OK;
  last_error = error;
  cudaGetLastError(); // it has been reported: the caller's next check should not find it again
  switch (error) {
  case cudaErrorMemoryAllocation: return ULPSUM_NO_MEMORY;
  case cudaErrorNoDevice:
  case cudaErrorStubLibrary:
  case cudaErrorInsufficientDriver:
  case cudaErrorNoKernelImageForDevice: return ULPSUM_NO_DEVICE;
  default: return ULPSUM_CUDA_FAILED;
  }
}

const char *ulpsum_cuda_last_error(void) { return cudaGetErrorString(last_error); }

constexpr int PREPARE_THREADS = 1024;

static __global__ void prepare(Scratch *scratch) {
  await_earlier_work();
  for (size_t i = threadIdx.x; i < offsetof(Scratch, partials) / sizeof(uint4); i += PREPARE_THREADS)
    ((uint4 *)scratch)[i] = {};
  __syncthreads();
  if (threadIdx.x == 0) {
    scratch->atomic32 = -0.0f;
    scratch->atomic64 = -0.0;
  }
}

// CUDA takes a millisecond to tell a clock's rate, so each card is asked once.
static cudaError_t find_speed(int device, int multiprocessors, card_speed *speed) {
  constexpr int REMEMBERED = 64, FAST_RATIO = 4;
  static std::atomic<int> remembered[REMEMBERED];
  int ratio = 0, bytes_per_cycle = device < REMEMBERED ? remembered[device].load() : 0;
  cudaError_t error = cudaDeviceGetAttribute(&ratio, cudaDevAttrSingleToDoublePrecisionPerfRatio, device);
  if (!error && !bytes_per_cycle) {
    const cudaDeviceAttr wanted[] = {cudaDevAttrMemoryClockRate, cudaDevAttrGlobalMemoryBusWidth,
                                     cudaDevAttrClockRate};
    int found[LENGTH(wanted)] = {};
    for (size_t k = 0; k < LENGTH(wanted) && !error; k++)
      error = cudaDeviceGetAttribute(&found[k], wanted[k], device);
    const int64_t delivered = (int64_t)found[0] * 2 * found[1] / CHAR_BIT; // on both edges of the clock
    bytes_per_cycle = (int)(delivered / MAX((int64_t)found[2] * multiprocessors, 1));
    if (device < REMEMBERED)
      remembered[device] = bytes_per_cycle;
  }
  *speed = {ratio <= FAST_RATIO, bytes_per_cycle, LONG_BYTES};
  return error;
}

card_speed *ulps_cuda_speed(ulpsum_workspace *workspace) { return &workspace->speed; }

unsigned ulps_cuda_second_passes(const ulpsum_workspace *workspace) {
  unsigned count = 0;
  cudaDeviceSynchronize();
  cudaMemcpy(&count, &workspace->scratch->second_passes, sizeof count, cudaMemcpyDeviceToHost);
  return count;
}

static cudaError_t describe_device(ulpsum_workspace *w) {
  cudaFuncAttributes built = {};
  cudaError_t error = cudaGetDevice(&w->device);
  if (!error)
    error = cudaDeviceGetAttribute(&w->multiprocessors, cudaDevAttrMultiProcessorCount, w->device);
  if (!error)
    error = cudaDeviceGetAttribute(&w->threads_per_multiprocessor, cudaDevAttrMaxThreadsPerMultiProcessor,
                                   w->device);
  if (!error)
    error = cudaDeviceGetAttribute(&w->most_shared_bytes, cudaDevAttrMaxSharedMemoryPerBlockOptin, w->device);
  if (!error)
    error = find_speed(w->device, w->multiprocessors, &w->speed);
  if (!error)
    error = cudaFuncGetAttributes(&built, prepare);
  // Code built for an older card lacks the wait in await_earlier_work, even where it runs on a new one.
  // Graphs can capture an overlapped launch from CUDA 12.3.
  w->overlaps_launches = built.ptxVersion >= 90 && CUDART_VERSION >= 12030;
  return error;
}

size_t ulpsum_cuda_workspace_bytes(void) { return sizeof(Scratch); }

ulpsum_status ulpsum_cuda_create_in(ulpsum_workspace **workspace, void *memory, ulpsum_stream stream) {
  if (!workspace)
    return ULPSUM_NULL_POINTER;
  *workspace = nullptr;
  if (const ulpsum_status status = check_pointer(memory, alignof(Scratch)))
    return status;
  ulpsum_workspace *w = (ulpsum_workspace *)calloc(1, sizeof *w);
  if (!w)
    return ULPSUM_NO_MEMORY;
  w->scratch = (Scratch *)memory;
  Call call = {};
  call.stream = stream;
  ulpsum_status status = ulps_cuda_status(describe_device(w));
  if (!status)
    status = launch(call, prepare, 1, PREPARE_THREADS, w->scratch);
  if (status)
    free(w);
  else
    *workspace = w;
  return status;
}

// On a stream of its own, which waits for no other.
static ulpsum_status create_and_wait(ulpsum_workspace **workspace, void *memory) {
  cudaStream_t stream;
  ulpsum_status status = ulps_cuda_status(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  if (status)
    return status;
  status = ulpsum_cuda_create_in(workspace, memory, stream);
  if (!status)
    status = ulps_cuda_status(cudaStreamSynchronize(stream));
  cudaStreamDestroy(stream);
  return status;
}

ulpsum_status ulpsum_cuda_create(ulpsum_workspace **workspace) {
  if (!workspace)
    return ULPSUM_NULL_POINTER;
  *workspace = nullptr;
  void *memory;
  ulpsum_status status = ulps_cuda_status(cudaMalloc(&memory, sizeof(Scratch)));
  if (status)
    return status;
  status = create_and_wait(workspace, memory);
  if (status) {
    cudaFree(memory);
    free(*workspace);
    *workspace = nullptr;
    return status;
  }
  (*workspace)->owns_scratch = true;
  return ULPSUM_OK;
}

void ulpsum_cuda_destroy(ulpsum_workspace *workspace) {
  if (workspace && workspace->owns_scratch)
    cudaFree(workspace->scratch);
  free(workspace);
}
