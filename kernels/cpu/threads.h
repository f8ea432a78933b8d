// The library's one parallel region.
#pragma once

#include <stddef.h>

enum { MAX_THREADS = 256 };

// How many threads pay their way on `bytes` of input, at most `limit` (0 for OpenMP's setting).
int ulps_threads_for(size_t bytes, int limit);

// Cuts [0, count) into `threads` ranges and calls work(context, part, begin, end) on each, with part
// counting from 0, in default floating-point modes. Ranges may be empty.
typedef void range_work(void *context, int part, size_t begin, size_t end);
void ulps_in_parallel(int threads, size_t count, range_work *work, void *context);
