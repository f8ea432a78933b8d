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

cudaError_t allocate_on(int gpu, cudaStream_t stream, size_t bytes, void **memory) {
  return has_pools(gpu) ? cudaMallocAsync(memory, bytes, stream) : cudaMalloc(memory, bytes);
}

void release_on(int gpu, cudaStream_t stream, void *memory) {
  if (has_pools(gpu))
    cudaFreeAsync(memory, stream);
  else
    cudaFree(memory);
}
