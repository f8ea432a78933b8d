// Compiled once per accumulator type, because a step is.
#include "analysis/loops.h"

#if ACCUMULATOR_BITS == 64
typedef double real;
#else
typedef float real;
#endif
#define REAL_IS_DEFINED
#include "algorithms/steps/kahan.h"

double PASTE(scalar_kahan, ACCUMULATOR_BITS)(const void *x, size_t n) {
  partial p = {0, 0};
  for (size_t i = 0; i < n; i++)
    p = kahan_step(p, ((const real *)x)[i]);
  return p.sum;
}
