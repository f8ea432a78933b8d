// Checks the arguments of a public call.
#pragma once

#include "algorithms/plan.h"
#include "kernels/cuda/workspace.cuh"

// A misaligned access would end the caller's CUDA context, so it is refused beforehand.
inline ulpsum_status check_pointer(const void *pointer, size_t alignment) {
  return !pointer ? ULPSUM_NULL_POINTER : (uintptr_t)pointer % alignment ? ULPSUM_MISALIGNED : ULPSUM_OK;
}

// Fills in call.plan.
inline ulpsum_status check_call(Call &call, const ulpsum_options *options) {
  ulpsum_status status = call.workspace ? make_plan(call.type, options, &call.plan) : ULPSUM_NULL_POINTER;
  if (!status && call.n)
    status = call.n > MAX_VALUES ? ULPSUM_TOO_LONG : check_pointer(call.x, type_bytes(call.type));
  if (!status)
    status = check_pointer(call.result, type_bytes(call.plan.result));
  int device = 0;
  if (!status)
    status = ulps_cuda_status(cudaGetDevice(&device));
  return status ? status : device == call.workspace->device ? ULPSUM_OK : ULPSUM_WRONG_DEVICE;
}

inline ulpsum_status check_exact_call(Call &call, const ulpsum_options *options) {
  const ulpsum_status status = check_call(call, options);
  return status || call.plan.method == ULPSUM_EXACT ? status : ULPSUM_EXACT_ONLY;
}
