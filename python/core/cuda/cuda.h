// What the binding needs of CUDA: the caller's device, memory in stream order, and workspaces.
// Call these with the GIL held.
#pragma once

#include <cuda_runtime_api.h>
#include <stdbool.h>

#include "ulpsum_cuda.h"

// In devices.c.
typedef struct {
  bool switched;
  void *previous; // the thread's context, perhaps null
} visit;

// Makes that GPU current. Call leave_gpu() afterwards, even on a failure.
cudaError_t enter_gpu(int gpu, visit *v);
void leave_gpu(visit v);

// Neither waits for other work where the GPU has memory pools. Release only what no queued work uses.
cudaError_t allocate_on(int gpu, size_t bytes, void **memory);
void release_on(int gpu, void *memory, bool shrinks_pool);

// In leases.c. A workspace, and who may use it.
typedef struct lease {
  void *memory;
  ulpsum_workspace *workspace; // null until its first user prepares it
  int gpu;
  unsigned long long owner; // the id of a stream or of a capture
  cudaStream_t branch;      // within a capture
  cudaEvent_t used;         // follows its last use; null if it never changes hands
  _Atomic bool abandoned;   // its graph is gone
  struct lease *next;
} lease;

// A lease that no other work uses by the time that the stream gets to what is queued next.
cudaError_t take_lease(int gpu, cudaStream_t stream, lease **taken);

// Call once that work is queued.
cudaError_t note_use(const lease *held, cudaStream_t stream);
