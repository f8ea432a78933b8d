// Reading the levels that Python keeps.
#pragma once

#include "algorithms/real.h"
#include "python/core/stacks/stacks.h"

// The values of 0 < lanes <= WIDTH results, from `first` on.
INLINE real load_level(const stack_level *l, size_t first, size_t lanes) {
  if (lanes < WIDTH)
    return load_partly(offset_by(l->values, first, l->type), lanes, l->type);
  return l->type == ULPSUM_F64 ? load(l->values, first, ULPSUM_F64) : load(l->values, first, ULPSUM_F32);
}
