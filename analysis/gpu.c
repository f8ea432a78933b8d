// The GPU as a device.
#include "analysis/device.h"

#ifndef ULPSUM_CUDA

device *gpu_device(const char **why) {
  *why = "this build has no CUDA, as nvcc was not found";
  return NULL;
}

#else

#include <cuda_runtime_api.h>
#include <stdio.h>

static cudaEvent_t started, stopped;
static void *cache_filler;
static size_t cache_bytes;

static ulpsum_status checked(cudaError_t error) { return error ? ULPSUM_CUDA_FAILED : ULPSUM_OK; }

static ulpsum_status gpu_run(device *gpu, const task *t) {
  return queue_on_gpu(t, gpu->workspace, gpu->stream);
}

static size_t gpu_free_bytes(void) {
  size_t available = 0, total;
  cudaMemGetInfo(&available, &total);
  return available;
}

static void *gpu_allocate(size_t bytes) {
  void *memory;
  if (cudaMalloc(&memory, bytes ? bytes : 1) == cudaSuccess)
    return memory;
  cudaGetLastError();
  return NULL;
}

static void gpu_release(void *memory) { cudaFree(memory); }

static ulpsum_status gpu_copy(device *gpu, void *to, const void *from, size_t bytes) {
  const cudaError_t error = cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, gpu->stream);
  return checked(error ? error : cudaStreamSynchronize(gpu->stream));
}

static void gpu_pin(void *host, size_t bytes, bool pinned) {
  if (pinned ? cudaHostRegister(host, bytes, cudaHostRegisterDefault) : cudaHostUnregister(host))
    cudaGetLastError();
}

static void gpu_start(device *gpu, bool cold) {
  if (cold)
    cudaMemsetAsync(cache_filler, 0, cache_bytes, gpu->stream);
  cudaEventRecord(started, gpu->stream);
}

static ulpsum_status gpu_stop(device *gpu, double *seconds) {
  float milliseconds = 0;
  const bool failed = cudaEventRecord(stopped, gpu->stream) || cudaEventSynchronize(stopped) ||
                      cudaEventElapsedTime(&milliseconds, started, stopped);
  *seconds = 1e-3 * milliseconds;
  return failed ? ULPSUM_CUDA_FAILED : ULPSUM_OK;
}

static void gpu_capture(device *gpu) { cudaStreamBeginCapture(gpu->stream, cudaStreamCaptureModeGlobal); }

static ulpsum_status gpu_replay(device *gpu, double *seconds) {
  cudaGraph_t graph = NULL;
  cudaGraphExec_t runnable = NULL;
  bool failed = cudaStreamEndCapture(gpu->stream, &graph) || cudaGraphInstantiate(&runnable, graph, 0) ||
                cudaGraphLaunch(runnable, gpu->stream);
  gpu_start(gpu, false);
  failed = failed || cudaGraphLaunch(runnable, gpu->stream);
  const ulpsum_status status = gpu_stop(gpu, seconds);
  if (runnable)
    cudaGraphExecDestroy(runnable);
  if (graph)
    cudaGraphDestroy(graph);
  return failed ? ULPSUM_CUDA_FAILED : status;
}

// Null, or why the GPU cannot be used.
static const char *open_gpu(device *gpu) {
  const ulpsum_status status = ulpsum_cuda_create(&gpu->workspace);
  if (status)
    return status == ULPSUM_NO_DEVICE ? ulpsum_status_message(status) : ulpsum_cuda_last_error();
  struct cudaDeviceProp properties;
  if (cudaGetDeviceProperties(&properties, 0) || cudaStreamCreate(&gpu->stream) ||
      cudaEventCreate(&started) || cudaEventCreate(&stopped) ||
      cudaMalloc(&cache_filler, cache_bytes = 2 * (size_t)properties.l2CacheSize))
    return cudaGetErrorString(cudaGetLastError());
  snprintf(gpu->model, sizeof gpu->model, "%s", properties.name);
  return NULL;
}

device *gpu_device(const char **why) {
  static device gpu = {.name = "gpu",
                       .is_gpu = true,
                       .run = gpu_run,
                       .scratch_bytes = ulpsum_cuda_scratch_bytes,
                       .free_bytes = gpu_free_bytes,
                       .allocate = gpu_allocate,
                       .release = gpu_release,
                       .copy = gpu_copy,
                       .pin = gpu_pin,
                       .start = gpu_start,
                       .stop = gpu_stop,
                       .capture = gpu_capture,
                       .replay = gpu_replay};
  static const char *failure;
  if (!gpu.model[0] && !failure)
    failure = open_gpu(&gpu);
  *why = failure;
  return failure ? NULL : &gpu;
}

#endif
