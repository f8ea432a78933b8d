// First passes for values with weights of their own type along one axis, and for all the rest.
#include "kernels/cuda/exact/tiling.cuh"

ulpsum_status ulps_cuda_enclose_pairs(const Call &call, const reduction &r) {
  if (can_load_along(r))
    WITH_TYPE(r.type, return launch_enclosing<Shape<PAIRS, TYPE, ALONG>, false>(call, r));
  return ulps_cuda_enclose_any(call, r);
}

ulpsum_status ulps_cuda_enclose_any(const Call &call, const reduction &r) {
  return launch_enclosing<AnyShape<NESTED_AXES>>(call, r);
}
