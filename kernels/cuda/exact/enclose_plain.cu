// First passes for plain sums and means.
#include "kernels/cuda/exact/tiling.cuh"

// Several results to a thread make wider loads, but slower merges.
template <ulpsum_type T> static bool pays_across(const reduction &r) {
  const size_t length = r.summed.count;
  return length <= Shape<PLAIN, T, ACROSS>::IN_FLIGHT ||
         (T != ULPSUM_F32 && length > Shape<PLAIN, T, SINGLE>::IN_FLIGHT &&
          length * r.kept.count >= AXES_ACROSS_VALUES);
}

template <ulpsum_type T> static ulpsum_status enclose(const Call &call, const reduction &r) {
  if (r.summed.dims > 1)
    return can_load_along(r) ? launch_enclosing<Shape<PLAIN, T, ALONG, NESTED_AXES>>(call, r)
                             : launch_enclosing<Shape<PLAIN, T, SINGLE, NESTED_AXES>>(call, r);
  if (can_load_along(r))
    return launch_enclosing<Shape<PLAIN, T, ALONG>>(call, r);
  if constexpr (T != ULPSUM_F64)
    if (pays_across<T>(r) && can_pack(r, r.kept, Shape<PLAIN, T, ACROSS>::PACKED * sizeof(Bits<T>)))
      return launch_enclosing<Shape<PLAIN, T, ACROSS>>(call, r);
  return launch_enclosing<Shape<PLAIN, T, SINGLE>>(call, r);
}

ulpsum_status ulps_cuda_enclose_plain(const Call &call, const reduction &r) {
  WITH_TYPE(r.type, return enclose<TYPE>(call, r));
}
