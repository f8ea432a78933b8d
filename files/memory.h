// Allocations that give up on failure.
#pragma once

#include <stdlib.h>

#include "files/messages.h"

// Returns what an allocation gave, or gives up if that is null.
static inline void *checked(void *memory) {
  if (!memory)
    give_up("out of memory");
  return memory;
}

static inline void *resize(void *memory, size_t count, size_t size) {
  void *resized = reallocarray(memory, count ? count : 1, size);
  if (!resized)
    give_up("out of memory: %.3g GB were needed. Only an exact sum or mean can do without holding the values",
            1e-9 * (double)count * (double)size);
  return resized;
}
