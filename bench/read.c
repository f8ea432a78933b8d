// The machine's limit: a loop that only reads. Beyond the caches it takes four pages at once, or one on
// Zen 4. No other pattern tried was faster on Intel and AMD servers, with or without prefetching.
#include "bench/peers.h"
#include "kernels/cpu/simd/vectors.h"

enum { CHAINS = STREAMS * CACHE_LINE / VECTOR_BYTES, STEP = STREAMS * CACHE_LINE };

// Reads a line from each of STREAMS places that lie `apart`.
INLINE void read_lines(words64 digest[CHAINS], const char *p, size_t apart) {
  UNROLL
  for (size_t c = 0; c < CHAINS; c++) {
    words64 v;
    memcpy(&v, p + c * VECTOR_BYTES / CACHE_LINE * apart + c * VECTOR_BYTES % CACHE_LINE, sizeof v);
    digest[c] |= v;
  }
}

read_loop FOR_ISA(read_bytes);

uint64_t FOR_ISA(read_bytes)(const void *x, size_t bytes) {
  const char *p = x, *end = p + bytes;
  words64 digest[CHAINS] = {{0}};
  const bool in_streams = route_for(bytes) == FAR_IN_STREAMS;
  for (; in_streams && end - p >= LAP; p += LAP)
    for (size_t line = 0; line < PAGE; line += CACHE_LINE)
      read_lines(digest, p + line, PAGE);
  for (; end - p >= STEP; p += STEP)
    read_lines(digest, p, CACHE_LINE);
  UNROLL
  for (int c = 1; c < CHAINS; c++)
    digest[0] |= digest[c];
  uint64_t all = 0;
  for (int l = 0; l < WIDTH; l++)
    all |= digest[0][l];
  for (; p < end; p++)
    all |= (uint64_t)*p;
  return all;
}
