// The workspace, and how kernels are launched.
#pragma once

#include <cuda_runtime.h>

#include "algorithms/exact/digits.h"
#include "kernels/cuda/speed.h"
#include "kernels/cuda/tuning.cuh"
#include "ulpsum_cuda.h"

constexpr size_t MAX_VALUES = size_t(1) << 36;
constexpr int MAX_PARTIALS = 1 << 17;
constexpr int MAX_ROWS = EXACT_THREADS; // of the exact kernels' totals, which have a thread for each
constexpr int MAX_SHARED_RESULTS = 64;  // exact sums that several blocks work on at once
constexpr int MAX_TICKETS = 2048;

// In device memory. Between calls the atomic cells are -0, and all else but `partials` and `second_passes` is
// zero.
struct Scratch {
  unsigned ticket, is_unsure; // whether some result awaits a second pass
  unsigned second_passes;     // a count, for tests
  float atomic32;
  double atomic64;
  unsigned tickets[MAX_TICKETS]; // for groups of blocks
  unsigned long long row_total[MAX_SHARED_RESULTS][MAX_ROWS];
  double2 partials[MAX_PARTIALS];
};

struct ulpsum_workspace {
  Scratch *scratch;
  int device, multiprocessors, threads_per_multiprocessor;
  int most_shared_bytes; // of a block
  bool overlaps_launches, owns_scratch;
  card_speed speed;
};

// One call's arguments, checked.
struct Call {
  const void *x;
  size_t n;
  ulpsum_type type;
  ulpsum_options plan;
  void *result;
  const ulpsum_workspace *workspace;
  cudaStream_t stream;
  size_t shared_bytes; // for each block of the next launch
};

// Records the error for ulpsum_cuda_last_error.
ulpsum_status ulps_cuda_status(cudaError_t error);

// Every kernel calls this before it touches global memory. From sm_90 a kernel may start while the one
// before it still runs (programmatic dependent launch), which hides most of the gap between them.
// That kernel may write the input while this one lives, so no load may be of the read-only kind (__ldg).
__device__ inline void await_earlier_work() {
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.wait;" ::: "memory");
  asm volatile("griddepcontrol.launch_dependents;");
#endif
}

template <class... Parameters, class... Arguments>
ulpsum_status launch(const Call &call, void (*kernel)(Parameters...), dim3 blocks, int threads,
                     Arguments... arguments) {
  cudaLaunchAttribute overlap = {};
  overlap.id = cudaLaunchAttributeProgrammaticStreamSerialization;
  overlap.val.programmaticStreamSerializationAllowed = 1;
  const bool overlaps = call.workspace && call.workspace->overlaps_launches;
  const cudaLaunchConfig_t config = {blocks,      dim3(threads), call.shared_bytes,
                                     call.stream, &overlap,      overlaps};
  return ulps_cuda_status(cudaLaunchKernelEx(&config, kernel, arguments...));
}

// For a kernel that strides over `count` items.
inline size_t blocks_for(size_t count, size_t each, const Call &call, size_t most_per_multiprocessor) {
  return MAX(MIN(ceil_div(count, each), most_per_multiprocessor * call.workspace->multiprocessors), 1);
}

#define EACH_IN_GRID(i, count)                                                                               \
  for (size_t i = (size_t)blockIdx.x * blockDim.x + threadIdx.x; (i) < (count);                              \
       (i) += (size_t)gridDim.x * blockDim.x)

// True, in all its threads, for the last of `blocks` to get here. That block sees all that the others
// wrote before they got here, and the ticket is zero again.
__device__ inline bool is_last_block(unsigned *ticket, unsigned blocks) {
  __syncthreads();
  unsigned drawn = 0;
  if (threadIdx.x == 0)
    asm volatile("atom.acq_rel.gpu.global.inc.u32 %0, [%1], %2;"
                 : "=r"(drawn)
                 : "l"(__cvta_generic_to_global(ticket)), "r"(blocks - 1)
                 : "memory");
  return __syncthreads_or(threadIdx.x == 0 && drawn == blocks - 1);
}

// These take every method but exact.
ulpsum_status ulps_cuda_ordered32(const Call &call);
ulpsum_status ulps_cuda_ordered64(const Call &call);
