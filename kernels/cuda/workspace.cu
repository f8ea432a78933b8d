// Creating workspaces, and reporting CUDA's errors.
#include "kernels/cuda/workspace.cuh"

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

static __global__ void prepare(Scratch *scratch) {
  scratch->atomic32 = -0.0f;
  scratch->atomic64 = -0.0;
}

static cudaError_t create_workspace(ulpsum_workspace *w) {
  cudaFuncAttributes built = {};
  cudaError_t error = cudaGetDevice(&w->device);
  if (!error)
    error = cudaDeviceGetAttribute(&w->multiprocessors, cudaDevAttrMultiProcessorCount, w->device);
  if (!error)
    error = cudaDeviceGetAttribute(&w->threads_per_multiprocessor, cudaDevAttrMaxThreadsPerMultiProcessor,
                                   w->device);
  if (!error)
    error = cudaFuncGetAttributes(&built, prepare);
  if (!error)
    error = cudaMalloc(&w->scratch, sizeof(Scratch));
  if (error)
    return error;
  // Code built for an older card lacks the wait in await_earlier_work, even where it runs on a new one.
  // Graphs can capture an overlapped launch from CUDA 12.3.
  w->overlaps_launches = built.ptxVersion >= 90 && CUDART_VERSION >= 12030;
  void *arguments[] = {(void *)&w->scratch};
  error = cudaMemsetAsync(w->scratch, 0, sizeof(Scratch), cudaStreamPerThread);
  if (!error)
    error = cudaLaunchKernel(prepare, 1, 1, arguments, 0, cudaStreamPerThread);
  return error ? error : cudaStreamSynchronize(cudaStreamPerThread);
}

ulpsum_status ulpsum_cuda_create(ulpsum_workspace **workspace) {
  if (!workspace)
    return ULPSUM_NULL_POINTER;
  *workspace = (ulpsum_workspace *)calloc(1, sizeof **workspace);
  const ulpsum_status status = *workspace ? ulps_cuda_status(create_workspace(*workspace)) : ULPSUM_NO_MEMORY;
  if (status) {
    ulpsum_cuda_destroy(*workspace);
    *workspace = nullptr;
  }
  return status;
}

void ulpsum_cuda_destroy(ulpsum_workspace *workspace) {
  if (workspace && workspace->scratch)
    cudaFree(workspace->scratch);
  free(workspace);
}
