// The CPU and the GPU behind one small interface, for code that runs and times sums on both.
#pragma once

#include <stdbool.h>

#include "analysis/task.h"

typedef struct device device;
struct device {
  const char *name; // "cpu" or "gpu"
  char model[256];  // of a GPU
  bool is_gpu;
  ulpsum_workspace *workspace;
  ulpsum_stream stream;

  ulpsum_status (*run)(device *, const task *);
  size_t (*scratch_bytes)(const ulpsum_reduction *, const ulpsum_options *);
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
  // On a GPU, another: the work is captured in a CUDA graph, which then runs twice. The second run is timed.
  void (*capture)(device *);
  ulpsum_status (*replay)(device *, double *seconds);
};

device *cpu_device(void);
const char *cpu_model(void);

// The process's one handle on the current GPU, or null with the reason in *why.
device *gpu_device(const char **why);

// Runs a task whose pointers are all in host memory, and whose arrays have no gaps, copying to and from the
// device as needed.
ulpsum_status run_from_host(device *on, const task *work);
