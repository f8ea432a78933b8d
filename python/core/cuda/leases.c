// Finds each call a workspace that no other running work shares.
//
// A stream's handle and a thread's number are given out again while the old work still runs, so neither
// can own a workspace. A stream's id is never given out again, and a workspace passes to another stream
// only once its last use has finished. A graph may be replayed on any stream, so each has workspaces of its
// own, until CUDA says that it is gone.
#include "python/core/core.h"

#include "python/core/cuda/cuda.h"

static lease *of_streams, *of_graphs;

// While any thread captures a graph, CUDA refuses allocations and queries unless this thread relaxes.
static enum cudaStreamCaptureMode swap_capture_mode(enum cudaStreamCaptureMode mode) {
  cudaThreadExchangeStreamCaptureMode(&mode);
  return mode;
}

static bool is_legacy(cudaStream_t stream) { return !stream || stream == cudaStreamLegacy; }

static cudaError_t new_lease(int gpu, bool may_end, lease **made) {
  lease *l = calloc(1, sizeof *l);
  if (!l)
    return cudaErrorMemoryAllocation;
  l->gpu = gpu;
  // The legacy stream never ends, so it keeps its workspace and is spared an event for each call.
  cudaError_t error = may_end ? cudaEventCreateWithFlags(&l->used, cudaEventDisableTiming) : 0;
  if (!error)
    error = allocate_on(gpu, ulpsum_cuda_workspace_bytes(), &l->memory);
  if (error) {
    if (l->used)
      cudaEventDestroy(l->used);
    free(l);
    return error;
  }
  *made = l;
  return cudaSuccess;
}

// Streams.

static lease *unlink_at(lease **link) {
  lease *l = *link;
  *link = l->next;
  return l;
}

// The list runs from the lease that changed hands longest ago, which is the likeliest to be idle.
static cudaError_t hand_over(int gpu, cudaStream_t stream, unsigned long long id, lease **taken) {
  lease **link = &of_streams, *idle = NULL;
  while (*link) {
    const lease *l = *link;
    if (!idle && !is_legacy(stream) && l->gpu == gpu && l->used && cudaEventQuery(l->used) == cudaSuccess)
      idle = unlink_at(link);
    else
      link = &(*link)->next;
  }
  const cudaError_t error = idle ? cudaSuccess : new_lease(gpu, !is_legacy(stream), &idle);
  if (error)
    return error;
  idle->owner = id;
  idle->next = NULL;
  *taken = *link = idle;
  return cudaSuccess;
}

static cudaError_t lease_to_stream(int gpu, cudaStream_t stream, lease **taken) {
  unsigned long long id;
  cudaError_t error = cudaStreamGetId(stream, &id);
  if (error)
    return error;
  for (*taken = of_streams; *taken; *taken = (*taken)->next)
    if ((*taken)->owner == id && (*taken)->gpu == gpu)
      return cudaSuccess;
  const enum cudaStreamCaptureMode mode = swap_capture_mode(cudaStreamCaptureModeRelaxed);
  error = hand_over(gpu, stream, id, taken);
  swap_capture_mode(mode);
  return error;
}

// Graphs.

static void free_lease(lease *l) {
  visit v;
  if (!enter_gpu(l->gpu, &v)) {
    release_on(l->gpu, l->memory, true);
    cudaEventDestroy(l->used);
  }
  leave_gpu(v);
  ulpsum_cuda_destroy(l->workspace);
  free(l);
}

static int free_abandoned(void *unused) {
  (void)unused;
  const enum cudaStreamCaptureMode mode = swap_capture_mode(cudaStreamCaptureModeRelaxed);
  for (lease **link = &of_graphs; *link;)
    if ((*link)->abandoned)
      free_lease(unlink_at(link));
    else
      link = &(*link)->next;
  swap_capture_mode(mode);
  return 0;
}

// On a thread of CUDA's, which may not call CUDA. If Python's queue is full, a call in it does the work.
static void CUDART_CB abandon(void *held) {
  ((lease *)held)->abandoned = true;
  if (Py_IsInitialized())
    Py_AddPendingCall(free_abandoned, NULL);
}

static cudaError_t give_to_graph(lease *l, cudaGraph_t graph) {
  cudaUserObject_t object;
  cudaError_t error = cudaUserObjectCreate(&object, l, abandon, 1, cudaUserObjectNoDestructorSync);
  if (error) {
    l->abandoned = true;
    return error;
  }
  error = cudaGraphRetainUserObject(graph, object, 1, 0);
  cudaUserObjectRelease(object, 1);
  return error;
}

static cudaError_t new_graph_lease(int gpu, cudaGraph_t graph, lease **made) {
  const cudaError_t error = new_lease(gpu, true, made);
  if (error)
    return error;
  (*made)->next = of_graphs;
  of_graphs = *made;
  return give_to_graph(*made, graph);
}

typedef struct {
  enum cudaStreamCaptureStatus status;
  unsigned long long id;
  cudaGraph_t graph;
} capture;

// A stream has no id while it is captured. So its handle only suggests a lease, and an edge from that
// lease's last use makes it safe.
static cudaError_t lease_to_graph(int gpu, cudaStream_t stream, const capture *c, lease **taken) {
  for (*taken = of_graphs; *taken; *taken = (*taken)->next)
    if ((*taken)->owner == c->id && (*taken)->branch == stream && (*taken)->gpu == gpu)
      return cudaStreamWaitEvent(stream, (*taken)->used, 0);
  free_abandoned(NULL); // Python's main thread may have had no chance to
  const enum cudaStreamCaptureMode mode = swap_capture_mode(cudaStreamCaptureModeRelaxed);
  const cudaError_t error = new_graph_lease(gpu, c->graph, taken);
  swap_capture_mode(mode);
  if (!error) {
    (*taken)->owner = c->id;
    (*taken)->branch = stream;
  }
  return error;
}

static cudaError_t find_capture(cudaStream_t stream, capture *c) {
#if CUDART_VERSION >= 13000
  return cudaStreamGetCaptureInfo(stream, &c->status, &c->id, &c->graph, NULL, NULL, NULL);
#else
  return cudaStreamGetCaptureInfo_v2(stream, &c->status, &c->id, &c->graph, NULL, NULL);
#endif
}

cudaError_t take_lease(int gpu, cudaStream_t stream, lease **taken) {
  capture c = {cudaStreamCaptureStatusNone, 0, NULL};
  const cudaError_t error = is_legacy(stream) ? cudaSuccess : find_capture(stream, &c);
  if (error)
    return error;
  switch (c.status) {
  case cudaStreamCaptureStatusNone: return lease_to_stream(gpu, stream, taken);
  case cudaStreamCaptureStatusActive: return lease_to_graph(gpu, stream, &c, taken);
  default: return cudaErrorStreamCaptureInvalidated;
  }
}

cudaError_t note_use(const lease *held, cudaStream_t stream) {
  return held->used ? cudaEventRecord(held->used, stream) : cudaSuccess;
}
