// The exact sum of an array.
#include "kernels/cuda/exact.cuh"

ulpsum_status ulps_cuda_exact(const Call &call, uint64_t divisor, ulpsum_accumulator *total) {
  const Destination to = {call.n, divisor, call.result, call.plan.result, total};
  WITH_TYPE(call.type, return launch_exact(call, ArraySource<TYPE>(call.x, call.n), to));
}
