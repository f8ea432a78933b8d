// Software prefetching for arrays that lie beyond the caches.
//
// The hardware follows one stream in each page, and on Intel servers one stream leaves a third of a
// core's bandwidth unused. So while a kernel works through a window of four pages in any order it likes,
// it asks for the next window as four interleaved streams.
//
// Zen 4 is the reverse: it reads one stream, left alone, half as fast again as four. There a kernel that
// can go straight up the array does so, and only those that must jump about ask for windows.
#pragma once

#include "algorithms/portable.h"

enum { CACHE_LINE = 64, PAGE = 4096, STREAMS = 4, WINDOW = STREAMS * PAGE, CACHED_BYTES = 2 << 20 };

// Within the caches, prefetching only costs.
INLINE bool should_prefetch(size_t bytes) { return bytes > CACHED_BYTES; }

// Set when the kernels are chosen.
extern _Atomic bool ulps_favours_one_stream __attribute__((visibility("hidden")));

// As `offset` walks upwards in steps of `bytes`, this asks for the same windows, counted from `origin`.
// They need not exist.
INLINE void prefetch_from(uintptr_t origin, uintptr_t offset, size_t bytes) {
  UNROLL
  for (size_t done = 0; done < bytes; done += (size_t)STREAMS * CACHE_LINE) {
    const uintptr_t at = offset + done, first = origin + at / WINDOW * WINDOW + at % WINDOW / STREAMS;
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
INLINE void prefetch(const void *x, size_t bytes) { prefetch_from(WINDOW, (uintptr_t)x, bytes); }

// For a walk up two arrays. On Zen 4 a short lead helps if they lie a large power of two apart.
INLINE void prefetch_pair(const char *x, const char *y, size_t bytes, bool one_stream) {
  enum { AHEAD = 4 * CACHE_LINE };
  if (!one_stream) {
    prefetch(x, bytes), prefetch(y, bytes);
    return;
  }
  UNROLL
  for (size_t at = AHEAD; at < AHEAD + bytes; at += CACHE_LINE)
    __builtin_prefetch(x + at), __builtin_prefetch(y + at);
}
