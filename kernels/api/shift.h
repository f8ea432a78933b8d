// Chooses what to take off the values before their variance is estimated.
#pragma once

#include "kernels/api/reduction.h"

enum { SHIFT_PROBES = 8 };

// Up to SHIFT_PROBES values are read, from all over one result's. The first that counts and is finite is the
// shift, if the next such differs from it by at most `closeness` of its size. Otherwise the shift is 0.
// Sets *candidate to that first value, or to 0.
INLINE double find_shift(const reduction *r, position origin, double closeness, double *candidate) {
  bool has_candidate = false;
  *candidate = 0;
  for (size_t probe = 0; probe < SHIFT_PROBES && r->summed.count; probe++) {
    const size_t from_end = r->summed.count / (SHIFT_PROBES + 1) * (probe / 2);
    const position at = locate(origin, &r->summed, probe % 2 ? r->summed.count - 1 - from_end : from_end, 0);
    const double v = load_value(r->first[THE_VALUES] + at.bytes[THE_VALUES], 0, r->type);
    if (!isfinite(v) || (r->first[THE_MASK] && !r->first[THE_MASK][at.bytes[THE_MASK]]))
      continue;
    if (has_candidate)
      return fabs(v - *candidate) <= closeness * fabs(*candidate) ? *candidate : 0;
    has_candidate = true;
    *candidate = v;
  }
  return *candidate;
}
