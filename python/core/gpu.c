// Running on the caller's device and stream.
#include "python/core/core.h"

#ifndef ULPSUM_CUDA

static bool no_cuda(void) {
  PyErr_SetString(PyExc_RuntimeError,
                  "this ulpsum was built without CUDA: install it again with nvcc on the PATH");
  return false;
}

bool run_on_gpu(const given_array *o, task work, size_t host_bytes, PyObject *allocate) {
  return (void)o, (void)work, (void)host_bytes, (void)allocate, no_cuda();
}

bool copy_from_gpu(const given_array *o, void *to, const void *from, size_t bytes) {
  return (void)o, (void)to, (void)from, (void)bytes, no_cuda();
}

PyObject *core_locate(PyObject *module, PyObject *const *arguments, Py_ssize_t count) {
  (void)module;
  (void)arguments;
  (void)count;
  no_cuda();
  return NULL;
}

#else

#include "python/core/cuda/cuda.h"

static bool cuda_succeeded(cudaError_t error) {
  if (!error)
    return true;
  cudaGetLastError();
  PyErr_Format(error == cudaErrorMemoryAllocation ? PyExc_MemoryError : PyExc_RuntimeError, "CUDA: %s",
               cudaGetErrorString(error));
  return false;
}

static bool library_succeeded(ulpsum_status status) {
  if (status != ULPSUM_CUDA_FAILED)
    return succeeded(status);
  PyErr_Format(PyExc_RuntimeError, "CUDA: %s", ulpsum_cuda_last_error());
  return false;
}

// The GIL is held throughout, so two threads' calls on one stream cannot interleave.
static bool queue(const given_array *o, const task *work) {
  lease *held;
  if (!cuda_succeeded(take_lease(o->gpu, o->stream, &held)))
    return false;
  ulpsum_status status = ULPSUM_OK;
  if (!held->workspace)
    status = ulpsum_cuda_create_in(&held->workspace, held->memory, o->stream);
  if (!status)
    status = queue_on_gpu(work, held->workspace, o->stream);
  const cudaError_t error = note_use(held, o->stream);
  return library_succeeded(status) && cuda_succeeded(error);
}

static bool fetch(void *to, const void *from, size_t bytes, cudaStream_t stream) {
  PyThreadState *state = PyEval_SaveThread();
  cudaError_t error = cudaMemcpyAsync(to, from, bytes, cudaMemcpyDeviceToHost, stream);
  if (!error)
    error = cudaStreamSynchronize(stream);
  PyEval_RestoreThread(state);
  return cuda_succeeded(error);
}

// With room at the end for the verdict on the keys.
static size_t scratch_bytes(task *work) {
  enum { VERDICT_BYTES = 16 }; // so that what follows is aligned
  if (!work->grouping.kind)
    return 0;
  work->grouping.scratch_bytes =
      ulpsum_cuda_scratch_bytes((ulpsum_reduction[]){describe_task(work)}, &work->options);
  return work->grouping.scratch_bytes + VERDICT_BYTES;
}

// This waits for the verdict, except in a graph, where bad keys make the results NaN.
static bool queue_with_scratch(const given_array *o, task work, char *scratch) {
  enum cudaStreamCaptureStatus capture = cudaStreamCaptureStatusNone;
  const bool has_keys = work.grouping.kind == ULPSUM_KEYS;
  if (has_keys && !cuda_succeeded(cudaStreamIsCapturing(o->stream, &capture)))
    return false;
  work.grouping.scratch = scratch;
  if (has_keys && capture == cudaStreamCaptureStatusNone)
    work.grouping.verdict = (ulpsum_status *)(scratch + work.grouping.scratch_bytes);
  ulpsum_status verdict = ULPSUM_OK;
  return queue(o, &work) &&
         (!work.grouping.verdict || fetch(&verdict, work.grouping.verdict, sizeof verdict, o->stream)) &&
         succeeded(verdict);
}

static bool queue_in_place(const given_array *o, task work, PyObject *allocate) {
  const size_t bytes = scratch_bytes(&work);
  if (!bytes)
    return queue(o, &work);
  PyObject *memory = PyObject_CallFunction(allocate, "n", (Py_ssize_t)bytes);
  char *scratch = memory ? PyLong_AsVoidPtr(PyTuple_GetItem(memory, 0)) : NULL;
  const bool done = scratch && queue_with_scratch(o, work, scratch);
  Py_XDECREF(memory);
  return done;
}

static bool queue_and_fetch(const given_array *o, task work, size_t bytes) {
  void *on_host = work.result, *memory;
  const size_t before = scratch_bytes(&work);
  if (!cuda_succeeded(allocate_on(o->gpu, before + bytes, &memory)))
    return false;
  work.result = (char *)memory + before;
  const bool done = cuda_succeeded(cudaMemsetAsync(work.result, 0, bytes, o->stream)) &&
                    queue_with_scratch(o, work, memory) && fetch(on_host, work.result, bytes, o->stream);
  if (!done)
    cudaStreamSynchronize(o->stream);
  release_on(o->gpu, memory, false);
  return done;
}

bool copy_from_gpu(const given_array *o, void *to, const void *from, size_t bytes) {
  visit v;
  const bool done = cuda_succeeded(enter_gpu(o->gpu, &v)) && fetch(to, from, bytes, o->stream);
  leave_gpu(v);
  return done;
}

bool run_on_gpu(const given_array *o, task work, size_t host_bytes, PyObject *allocate) {
  visit v;
  const bool done = cuda_succeeded(enter_gpu(o->gpu, &v)) &&
                    (host_bytes ? queue_and_fetch(o, work, host_bytes) : queue_in_place(o, work, allocate));
  leave_gpu(v);
  return done;
}

static bool wait_for(int gpu, cudaStream_t stream) {
  visit v;
  cudaError_t error = enter_gpu(gpu, &v);
  if (!error) {
    PyThreadState *state = PyEval_SaveThread();
    error = cudaStreamSynchronize(stream);
    PyEval_RestoreThread(state);
  }
  leave_gpu(v);
  return cuda_succeeded(error);
}

PyObject *core_locate(PyObject *module, PyObject *const *arguments, Py_ssize_t count) {
  (void)module;
  if (!has_arguments(count, 2))
    return NULL;
  const void *address = PyLong_AsVoidPtr(arguments[0]);
  cudaStream_t stream = PyLong_AsVoidPtr(arguments[1]);
  struct cudaPointerAttributes found;
  if (PyErr_Occurred() || !cuda_succeeded(cudaPointerGetAttributes(&found, address)))
    return NULL;
  if (found.type == cudaMemoryTypeUnregistered)
    return PyErr_Format(PyExc_ValueError, "CUDA knows no memory at this array's address, %p", address);
  return !stream || wait_for(found.device, stream) ? PyLong_FromLong(found.device) : NULL;
}

#endif
