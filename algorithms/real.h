// `real` is what the mathematics is written in: one number, or a SIMD vector of them. So the same lines run
// in CPU lanes and in GPU threads. The build chooses: ACCUMULATOR_BITS is 32 for floats, and VECTOR_HEADER
// names a header that defines `real` and the helpers below for vectors.
#pragma once

#include "algorithms/formats.h"

#ifdef __CUDACC__
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#endif

#ifdef VECTOR_HEADER
#include VECTOR_HEADER
#elif defined(ACCUMULATOR_BITS) && ACCUMULATOR_BITS == 32
typedef float real;
#else
typedef double real;
typedef bool truth; // what a comparison of reals gives

INLINE real splat(double v) { return v; }
INLINE real pick(truth t, real yes, real no) { return t ? yes : no; }
INLINE bool all_of(truth t) { return t; }
INLINE bool any_of(truth t) { return t; }
INLINE real absolute(real v) { return fabs(v); }
INLINE real fused(real a, real b, real c) { return fma(a, b, c); }
INLINE real square_root(real v) { return sqrt(v); }

INLINE real rounded_to(real v, ulpsum_type t) {
#ifdef __CUDA_ARCH__
  if (t < ULPSUM_F32)
    return t == ULPSUM_F16 ? __half2float(__double2half(v)) : __bfloat162float(__double2bfloat16(v));
#endif
  return narrowed(v, t);
}
#endif
