// First passes for variances, norms and sums that skip NaN, along one axis.
#include "kernels/cuda/exact/tiling.cuh"

ulpsum_status ulps_cuda_enclose_statistics(const Call &call, const reduction &r) {
  if (can_load_along(r))
    WITH_TYPE(r.type, return launch_enclosing<Shape<STATISTICS, TYPE, ALONG>>(call, r));
  WITH_TYPE(r.type, return launch_enclosing<Shape<STATISTICS, TYPE, SINGLE>>(call, r));
}
