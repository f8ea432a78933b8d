// The counters' kernel, fed with an array.
#include "kernels/cuda/exact/counting.cuh"

ulpsum_status ulps_cuda_count_values(const Call &call, const reduction &r, Destination to) {
  WITH_TYPE(r.type,
            return launch_counting(call, r, ArraySource<TYPE>(r.first[THE_VALUES], r.summed.count), to));
}
