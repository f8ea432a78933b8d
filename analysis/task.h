// Any one call of the library, as data.
#pragma once

#include "ulpsum_cuda.h"

typedef enum { SUM, ADD, MEAN, DOT, SUM_AXES, MEAN_AXES } operation; // ADD's result is an accumulator

// One call of the library. Its values and its result are in the memory of the device that runs it.
typedef struct {
  const void *x;
  size_t n;
  ulpsum_type type;
  ulpsum_options options;
  void *result;
  operation operation;
  const void *y; // for DOT
  // Of the n values at x, whatever its own data and type. ADD and DOT may leave it empty.
  ulpsum_array layout;
  ptrdiff_t y_stride; // for DOT with a layout
  uint64_t axes;
} task;

// The size of what it writes.
size_t result_bytes(const task *t);

ulpsum_status run_on_cpu(const task *t);

// Only in a CUDA build.
ulpsum_status queue_on_gpu(const task *t, ulpsum_workspace *workspace, ulpsum_stream stream);
