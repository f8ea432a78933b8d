// The CPU and the GPU behind one small interface, for code that runs and times sums on both.
#pragma once

#include <stdbool.h>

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
  const void *y;       // for DOT
  ulpsum_array layout; // for the axis sums: of the n values at x, whatever its own data and type
  uint64_t axes;
} task;

// The task's array, and the size of what it writes.
ulpsum_array array_of(const task *t);
size_t result_bytes(const task *t);

typedef struct device device;
struct device {
  const char *name; // "cpu" or "gpu"
  char model[256];
  bool is_gpu;
  ulpsum_workspace *workspace;
  ulpsum_stream stream;

  ulpsum_status (*run)(device *, const task *);
  size_t (*free_bytes)(void);
  void *(*allocate)(size_t bytes);
  void (*release)(void *memory);
  // Copies in either direction, once earlier work is done, and waits.
  ulpsum_status (*copy)(device *, void *to, const void *from, size_t bytes);
  // Locks or unlocks host memory for faster copies, where that is possible.
  void (*pin)(void *host, size_t bytes, bool pinned);
  // A stopwatch around queued work. A cold start first empties the GPU's L2 cache.
  void (*start)(device *, bool cold);
  ulpsum_status (*stop)(device *, double *seconds);
};

device *cpu_device(void);

// The process's one handle on the current GPU, or null with the reason in *why.
device *gpu_device(const char **why);

double wall_seconds(void);

// Runs a task whose pointers are all in host memory, copying to and from the device as needed.
ulpsum_status run_from_host(device *on, const task *work);
