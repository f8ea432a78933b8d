// Rounds one estimate without the digits, where it can prove the result.
#pragma once

#include "kernels/cpu/lanes.h"

#include "algorithms/estimate.h"

// Rounds v to that type.
INLINE void store_result(void *result, ulpsum_type type, double v) {
  if (type == ULPSUM_F32)
    memcpy(result, &(float){(float)v}, sizeof(float));
  else if (type == ULPSUM_F64)
    memcpy(result, &v, sizeof v);
  else
    store_value(result, 0, type, v);
}

// Precondition: all lanes of `e` are alike.
INLINE bool store_if_certain(estimate e, certifier proof, void *result) {
  truth sure;
  const double v = certify(e, &proof, &sure)[0];
  if (sure[0])
    store_result(result, proof.result, v);
  return sure[0];
}

// The same for a sum that is within `error` of a finite p.
INLINE bool store_if_enclosed(partial p, double error, uint64_t divisor, ulpsum_type type, void *result) {
  const certifier proof = {.growth = 2, .safe_size = INFINITY, .divisor = (double)divisor, .result = type};
  return store_if_certain((estimate){p, splat(error), splat(0)}, proof, result);
}
