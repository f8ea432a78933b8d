// What algorithms/real.h defines, for vectors.
#pragma once

#if ACCUMULATOR_BITS == 64
#include "kernels/cpu/simd/lanes.h"
#else
#include "kernels/cpu/simd/vectors.h"
#endif
