// Visiting a GPU without leaving a trace in the caller's thread, and its memory.
#include "python/core/cuda/cuda.h"

#include <dlfcn.h>

// Going back with cudaSetDevice would create a context on GPU 0 for a thread that had none, so the
// driver's own calls save and restore the context. The package must also load where there is no driver.
static int (*get_context)(void **context), (*set_context)(void *context);

static bool find_driver(void) {
  void *driver = dlopen("libcuda.so.1", RTLD_LAZY);
  if (!driver)
    return false;
  *(void **)&set_context = dlsym(driver, "cuCtxSetCurrent");
  *(void **)&get_context = dlsym(driver, "cuCtxGetCurrent");
  return get_context && set_context;
}

cudaError_t enter_gpu(int gpu, visit *v) {
  *v = (visit){false, NULL};
  int current;
  const cudaError_t error = cudaGetDevice(&current);
  if (error)
    return error;
  if ((!get_context && !find_driver()) || get_context(&v->previous))
    return cudaErrorInitializationError;
  v->switched = !v->previous || current != gpu;
  return v->switched ? cudaSetDevice(gpu) : cudaSuccess;
}

void leave_gpu(visit v) {
  if (v.switched)
    set_context(v.previous);
}

static bool has_pools(int gpu) {
  int supported = 0;
  cudaDeviceGetAttribute(&supported, cudaDevAttrMemoryPoolsSupported, gpu);
  return supported;
}

// A passing stream waits for no other, and is not captured. Allocating on the caller's can also hang the
// driver when a thread with a stream of its own ends (seen with CUDA 13.0).
cudaError_t allocate_on(int gpu, size_t bytes, void **memory) {
  if (!has_pools(gpu))
    return cudaMalloc(memory, bytes);
  cudaStream_t passing;
  cudaError_t error = cudaStreamCreateWithFlags(&passing, cudaStreamNonBlocking);
  if (error)
    return error;
  error = cudaMallocAsync(memory, bytes, passing);
  cudaStreamSynchronize(passing);
  cudaStreamDestroy(passing);
  return error;
}

void release_on(int gpu, void *memory, bool shrinks_pool) {
  cudaStream_t passing;
  if (!has_pools(gpu) || cudaStreamCreateWithFlags(&passing, cudaStreamNonBlocking)) {
    cudaFree(memory);
    return;
  }
  cudaFreeAsync(memory, passing);
  if (shrinks_pool)
    cudaStreamSynchronize(passing);
  cudaStreamDestroy(passing);
}
