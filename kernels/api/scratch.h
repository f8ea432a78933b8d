// Hands out the parts of a grouping's working memory. With no memory, it only adds up their sizes.
#pragma once

#include "kernels/api/reduction.h"

enum { SCRATCH_ALIGNMENT = 16 };

typedef struct {
  char *memory;
  size_t used;
} arena;

static inline void *take_bytes(arena *a, size_t bytes) {
  char *part = a->memory ? a->memory + a->used : NULL;
  a->used += ceil_div(bytes, SCRATCH_ALIGNMENT) * SCRATCH_ALIGNMENT;
  return part;
}

static inline ulpsum_status check_scratch(const ulpsum_grouping *g, size_t needed) {
  const bool suits =
      g->scratch && g->scratch_bytes >= needed && (uintptr_t)g->scratch % SCRATCH_ALIGNMENT == 0;
  return suits || !needed ? ULPSUM_OK : ULPSUM_BAD_SCRATCH;
}
