// Checks the arguments of a public call.
#pragma once

#include "kernels/api/plan.h"
#include "kernels/cuda/workspace.cuh"

// A misaligned access would end the caller's CUDA context, so it is refused beforehand.
inline ulpsum_status check_pointer(const void *pointer, size_t alignment) {
  return !pointer ? ULPSUM_NULL_POINTER : (uintptr_t)pointer % alignment ? ULPSUM_MISALIGNED : ULPSUM_OK;
}

inline ulpsum_status check_workspace(const ulpsum_workspace *workspace) {
  int device = 0;
  const ulpsum_status status = workspace ? ulps_cuda_status(cudaGetDevice(&device)) : ULPSUM_NULL_POINTER;
  return status ? status : device == workspace->device ? ULPSUM_OK : ULPSUM_WRONG_DEVICE;
}

// Fills in call.plan.
inline ulpsum_status check_call(Call &call, const ulpsum_options *options) {
  ulpsum_status status = make_plan(call.type, options, &call.plan);
  if (!status && call.n)
    status = call.n > MAX_VALUES ? ULPSUM_TOO_LONG : check_pointer(call.x, type_bytes(call.type));
  if (!status)
    status = check_pointer(call.result, type_bytes(call.plan.result));
  return status ? status : check_workspace(call.workspace);
}
