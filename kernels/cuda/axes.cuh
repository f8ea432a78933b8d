// What the two passes of an axis sum share.
#pragma once

#include "algorithms/axes.h"
#include "kernels/cuda/workspace.cuh"

// The first pass writes this where it is not sure. No result is ever a NaN with a minus sign.
__device__ inline uint64_t doubt_mark(ulpsum_type t) { return sign_bit(t) | nan_bits(t); }

static __device__ __noinline__ ptrdiff_t nested_offset(const walk &w, size_t i) {
  return locate(&w, i, 0).bytes;
}

// The call alone costs 30 registers, so kernels for a single loop are built without it.
template <bool MAY_NEST = true> __device__ ptrdiff_t offset_of(const walk &w, size_t i) {
  if (!MAY_NEST || w.dims == 1)
    return (ptrdiff_t)i * w.loop[0].stride;
  if (w.dims > 2 || w.count > UINT32_MAX)
    return nested_offset(w, i);
  const unsigned length = w.loop[0].length, outer = (unsigned)i / length; // the common case, in 32 bits
  return ((unsigned)i - outer * length) * w.loop[0].stride + outer * w.loop[1].stride;
}

// Sums each result in full, or only those that bear the mark. Adds to `total` if that is not null.
ulpsum_status ulps_cuda_strided(const Call &call, const reduction &r, bool only_doubted, uint64_t divisor,
                                ulpsum_accumulator *total);
