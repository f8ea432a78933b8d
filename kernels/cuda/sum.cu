// The one-call sums of ulpsum_cuda.h.
#include "kernels/cuda/calls.cuh"

ulpsum_status ulpsum_cuda_sum(const void *x, size_t n, ulpsum_type type, const ulpsum_options *options,
                              void *result, ulpsum_workspace *workspace, ulpsum_stream stream) {
  Call call = {x, n, type, {}, result, workspace, stream};
  if (const ulpsum_status status = check_call(call, options))
    return status;
  if (call.plan.method == ULPSUM_EXACT)
    return ulps_cuda_exact(call, 1, nullptr);
  return call.plan.accumulator == ULPSUM_F64 ? ulps_cuda_ordered64(call) : ulps_cuda_ordered32(call);
}

ulpsum_status ulpsum_cuda_mean(const void *x, size_t n, ulpsum_type type, const ulpsum_options *options,
                               void *result, ulpsum_workspace *workspace, ulpsum_stream stream) {
  Call call = {x, n, type, {}, result, workspace, stream};
  const ulpsum_status status = check_exact_call(call, options);
  return status ? status : ulps_cuda_exact(call, n, nullptr);
}
