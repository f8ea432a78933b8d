// The loops that people write by hand, with nothing added.
#pragma once

#include "ulpsum.h"

double scalar_kahan32(const void *x, size_t n);
double scalar_kahan64(const void *x, size_t n);

// Kahan's loop with one accumulator of the values' own type, f32 or f64.
static inline double scalar_kahan(const void *x, size_t n, ulpsum_type type) {
  return type == ULPSUM_F64 ? scalar_kahan64(x, n) : scalar_kahan32(x, n);
}
