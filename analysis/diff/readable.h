// An array that can be read from its start several times, a piece at a time.
#pragma once

#include "analysis/table.h"

typedef struct {
  const table *t; // its type and shape; and its values too, if `next` is null
  void (*rewind)(void *state);
  // The count of floats in the next piece, which lasts until the next call. 0 at the end.
  size_t (*next)(void *state, const void **values);
  void *state;
} readable;
