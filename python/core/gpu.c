// Running on the caller's device and stream.
#include "python/core/core.h"

#ifndef ULPSUM_CUDA

static bool no_cuda(void) {
  PyErr_SetString(PyExc_RuntimeError,
                  "this ulpsum was built without CUDA: install it again with nvcc on the PATH");
  return false;
}

bool run_on_gpu(const operand *o, task work, size_t host_bytes) {
  return (void)o, (void)work, (void)host_bytes, no_cuda();
}

bool copy_from_gpu(const operand *o, void *to, const void *from, size_t bytes) {
  return (void)o, (void)to, (void)from, (void)bytes, no_cuda();
}

#else

#include <cuda_runtime_api.h>

// One workspace for each stream, the most recent first. The GIL is held while a call's kernels are
// queued, so two threads' calls on one stream cannot interleave. A graph may be replayed on any stream,
// so each capture gets a workspace of its own, which is never freed.
typedef struct {
  int gpu;
  ulpsum_stream stream;
  unsigned long long capture;
  unsigned long thread; // for the per-thread default stream
  ulpsum_workspace *workspace;
} lease;

enum { LEASES = 64 };
static lease for_streams[LEASES], for_captures[LEASES];

static bool cuda_succeeded(cudaError_t error) {
  if (error)
    PyErr_Format(error == cudaErrorMemoryAllocation ? PyExc_MemoryError : PyExc_RuntimeError, "CUDA: %s",
                 cudaGetErrorString(error));
  return !error || (cudaGetLastError(), false);
}

static bool library_succeeded(ulpsum_status status) {
  if (status != ULPSUM_CUDA_FAILED)
    return succeeded(status);
  PyErr_Format(PyExc_RuntimeError, "CUDA: %s", ulpsum_cuda_last_error());
  return false;
}

static bool find_workspace(const operand *o, ulpsum_workspace **workspace) {
  lease key = {o->gpu, o->stream, 0, o->stream == cudaStreamPerThread ? PyThread_get_thread_ident() : 0,
               NULL};
  enum cudaStreamCaptureStatus capturing = cudaStreamCaptureStatusNone;
#if CUDART_VERSION >= 13000
  const cudaError_t error =
      o->stream ? cudaStreamGetCaptureInfo(o->stream, &capturing, &key.capture, NULL, NULL, NULL, NULL)
                : cudaSuccess;
#else
  const cudaError_t error =
      o->stream ? cudaStreamGetCaptureInfo_v2(o->stream, &capturing, &key.capture, NULL, NULL, NULL)
                : cudaSuccess;
#endif
  if (!cuda_succeeded(error))
    return false;
  key.capture = capturing ? key.capture + 1 : 0;
  lease *leases = capturing ? for_captures : for_streams;
  size_t i = 0;
  for (; i < LEASES && leases[i].workspace && !key.workspace; i++)
    if (leases[i].gpu == key.gpu && leases[i].stream == key.stream && leases[i].capture == key.capture &&
        leases[i].thread == key.thread)
      key.workspace = leases[i].workspace;
  if (!key.workspace) {
    enum cudaStreamCaptureMode mode = cudaStreamCaptureModeRelaxed; // allows allocating during a capture
    cudaThreadExchangeStreamCaptureMode(&mode);
    const ulpsum_status status = ulpsum_cuda_create(&key.workspace);
    cudaThreadExchangeStreamCaptureMode(&mode);
    if (!library_succeeded(status))
      return false;
    if (i < LEASES)
      i++;
    else if (!capturing)
      ulpsum_cuda_destroy(leases[i - 1].workspace); // waits for the device
  }
  memmove(leases + 1, leases, (i - 1) * sizeof key);
  leases[0] = key;
  *workspace = key.workspace;
  return true;
}

bool copy_from_gpu(const operand *o, void *to, const void *from, size_t bytes) {
  int previous;
  if (!cuda_succeeded(cudaGetDevice(&previous)) || !cuda_succeeded(cudaSetDevice(o->gpu)))
    return false;
  PyThreadState *state = PyEval_SaveThread();
  cudaError_t error = cudaMemcpyAsync(to, from, bytes, cudaMemcpyDeviceToHost, o->stream);
  error = error ? error : cudaStreamSynchronize(o->stream);
  PyEval_RestoreThread(state);
  cudaSetDevice(previous);
  return cuda_succeeded(error);
}

static bool run_here(const operand *o, task work, size_t host_bytes) {
  ulpsum_workspace *workspace;
  if (!find_workspace(o, &workspace))
    return false;
  if (!host_bytes)
    return library_succeeded(queue_on_gpu(&work, workspace, o->stream));
  void *result = work.result, *temporary;
  if (!cuda_succeeded(cudaMallocAsync(&temporary, host_bytes, o->stream)))
    return false;
  work.result = temporary;
  const bool done = cuda_succeeded(cudaMemsetAsync(temporary, 0, host_bytes, o->stream)) &&
                    library_succeeded(queue_on_gpu(&work, workspace, o->stream)) &&
                    copy_from_gpu(o, result, temporary, host_bytes);
  cudaFreeAsync(temporary, o->stream);
  return done;
}

bool run_on_gpu(const operand *o, task work, size_t host_bytes) {
  int previous;
  if (!cuda_succeeded(cudaGetDevice(&previous)) ||
      (previous != o->gpu && !cuda_succeeded(cudaSetDevice(o->gpu))))
    return false;
  const bool done = run_here(o, work, host_bytes);
  if (previous != o->gpu)
    cudaSetDevice(previous);
  return done;
}

#endif
