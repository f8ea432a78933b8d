// Any one call of the library, as data.
#pragma once

#include <stdbool.h>

#include "ulpsum_cuda.h"

// SUM is by any method, and REDUCE is any statistic. ADD's result is an accumulator, and ADD_MOMENTS's is
// moments.
typedef enum { SUM, MEAN, DOT, REDUCE, ADD, ADD_MOMENTS } operation;

// One call of the library. Its values and its result are in the memory of the device that runs it.
typedef struct {
  const void *x;
  size_t n;
  ulpsum_type type;
  ulpsum_options options;
  void *result;
  operation operation;
  const void *y; // for DOT
  // Of the n values at x, whatever its own data and type. If it is empty, they are a vector.
  ulpsum_array layout;
  ptrdiff_t y_stride; // for DOT with a layout

  // As in ulpsum_reduction.
  ulpsum_statistic statistic;
  uint64_t axes;
  ulpsum_array weights, mask;
  bool skip_nan;
  int ddof;
  ulpsum_grouping grouping;
} task;

// The type and the size of what it writes.
ulpsum_type task_result_type(const task *t);
size_t result_bytes(const task *t);

// The task as ulpsum_reduce takes it. It points into the task.
ulpsum_reduction describe_task(const task *t);

ulpsum_status run_on_cpu(const task *t);

// Only in a CUDA build.
ulpsum_status queue_on_gpu(const task *t, ulpsum_workspace *workspace, ulpsum_stream stream);
