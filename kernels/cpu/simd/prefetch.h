// Software prefetching for arrays that lie beyond the caches.
//
// The hardware follows one stream in each page, and on Intel servers one stream leaves a third of a
// core's bandwidth unused. So while a kernel works through a lap of four pages in any order it likes,
// it asks for the next lap as four interleaved streams.
//
// Zen 4 is the reverse: it reads one stream, left alone, half as fast again as four. There a kernel that
// can go straight up the array does so, and only those that must jump about ask for laps.
#pragma once

#include "algorithms/portable.h"

enum { CACHE_LINE = 64, PAGE = 4096, STREAMS = 4, LAP = STREAMS * PAGE, CACHED_BYTES = 2 << 20 };

// How an array is read. Within the caches, prefetching only costs.
typedef enum { NEAR, FAR_IN_STREAMS, FAR_STRAIGHT } route;

// Set when the kernels are chosen.
extern _Atomic bool ulps_favours_one_stream __attribute__((visibility("hidden")));

INLINE route route_for(size_t bytes) {
  return bytes <= CACHED_BYTES ? NEAR : ulps_favours_one_stream ? FAR_STRAIGHT : FAR_IN_STREAMS;
}

// As `offset` walks upwards in steps of `bytes`, this asks for the same laps, counted from `origin`.
// They need not exist.
INLINE void prefetch_from(uintptr_t origin, uintptr_t offset, size_t bytes) {
  UNROLL
  for (size_t done = 0; done < bytes; done += (size_t)STREAMS * CACHE_LINE) {
    const uintptr_t at = offset + done, first = origin + at / LAP * LAP + at % LAP / STREAMS;
    UNROLL
    for (size_t line = 0; line < STREAMS; line++) {
      if (line * CACHE_LINE >= bytes)
        continue;
      const size_t stream = bytes < (size_t)STREAMS * CACHE_LINE ? (at / CACHE_LINE + line) % STREAMS : line;
      __builtin_prefetch((const void *)(first + stream * PAGE), 0, 2); // NOLINT(performance-no-int-to-ptr)
    }
  }
}

// For a walk up the array that has reached x.
INLINE void prefetch(const void *x, size_t bytes) { prefetch_from(LAP, (uintptr_t)x, bytes); }

// For a walk that stops to work between blocks, and so needs a lead on any processor.
INLINE void prefetch_blocks(const char *x, size_t bytes, route way) {
  if (way == FAR_IN_STREAMS)
    prefetch(x, bytes);
  UNROLL
  for (size_t at = 0; at < bytes; at += CACHE_LINE)
    if (way == FAR_STRAIGHT)
      __builtin_prefetch(x + at + LAP / 2, 0, 2);
}

// For a walk up two arrays. On Zen 4 a short lead helps if they lie a large power of two apart.
INLINE void prefetch_pair(const char *x, const char *y, size_t bytes, route way) {
  enum { LEAD = 4 * CACHE_LINE };
  if (way == FAR_IN_STREAMS) {
    prefetch(x, bytes);
    prefetch(y, bytes);
  }
  UNROLL
  for (size_t at = 0; at < bytes && way == FAR_STRAIGHT; at += CACHE_LINE) {
    __builtin_prefetch(x + at + LEAD);
    __builtin_prefetch(y + at + LEAD);
  }
}
