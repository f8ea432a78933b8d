// Runs every method on the user's own values, on each device that is present.
#pragma once

#include "algorithms/methods.h"
#include "analysis/device.h"
#include "analysis/table.h"

typedef struct {
  const char *device, *method;
  bool reproducible;
  double sum, ulps;
  double seconds, copy_seconds; // the second is for moving the values to the device
} trial;

typedef struct {
  ulpsum_type type; // of the sums
  trial trials[2 * METHOD_COUNT];
  size_t count;
  // The fastest within the limit, counting the copy; and on the GPU, not counting it. -1 if there is none.
  int best, best_on_gpu;
} advice;

// `gpu` may be null. The options give the accumulator and the threads.
ulpsum_status advise(const table *values, device *gpu, ulpsum_options options, double max_ulps, advice *out);
