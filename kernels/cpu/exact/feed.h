// Hands the terms of one result to the kernels, a piece at a time: in place if they lie side by side, are of
// one type and all count, or else through buffers that stay in the cache.
#pragma once

#include "kernels/cpu/kernels.h"

enum { BUFFERED = 2048 };

typedef struct {
  const void *x, *weights; // of the reduction's term_type()
  size_t n;
  size_t skipped;         // terms that do not count, whether they are padded or left out of the n
  const char *sources[2]; // where they came from, which is what to prefetch after
  bool is_in_order;       // whether those lie side by side too
} piece;

typedef struct {
  const reduction *r;
  position origin;
  size_t next, end;
  bool skips_nan;
  uint64_t padding; // stands for a value that does not count. Its weight becomes 0
  _Alignas(64) uint64_t buffers[2][BUFFERED];
  uint32_t narrow[BUFFERED];
  uint8_t mask[BUFFERED];
  uint32_t chosen[BUFFERED];
} feed;

// For values [begin, end) of the result.
INLINE void open_feed(feed *f, const reduction *r, position origin, size_t begin, size_t end) {
  f->r = r;
  f->origin = origin;
  f->next = begin;
  f->end = end;
  f->skips_nan = r->skips_nan;
  f->padding = sign_bit(term_type(r));
}

INLINE bool feed_leaves_some_out(const feed *f) { return f->skips_nan || f->r->first[THE_MASK]; }

// Up to `most` terms. The piece lasts until the next call. Precondition: next < end.
piece ulps_next_piece(feed *f, size_t most);

void ulps_gather(void *to, const char *from, ptrdiff_t stride, size_t n, size_t bytes);

// The n values side by side: in place if they are, or else copied to `buffer`.
INLINE const void *together(void *buffer, const void *x, ptrdiff_t stride, size_t n, ulpsum_type type) {
  if (stride == (ptrdiff_t)type_bytes(type))
    return x;
  ulps_gather(buffer, x, stride, n, type_bytes(type));
  return buffer;
}
