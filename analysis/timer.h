// Times contenders against each other. docs/benchmark.md explains the method.
#pragma once

#include "analysis/device.h"

typedef enum {
  BATCH,    // back to back, each call on the next part of the buffer
  GRAPH,    // the same, replayed from a CUDA graph, which takes away the cost of launching
  COLD,     // one call, after emptying the GPU's L2 cache
  TRANSFER, // one call, from host memory to the GPU and back, by the wall clock
} timing;

const char *timing_name(timing how);

// A call that takes longer than this is timed once.
#define SLOW_CALL_SECONDS 0.2

typedef struct {
  const char *name;
  ulpsum_status (*run)(device *, const task *); // null for the library
  ulpsum_options options;
  void (*finished)(ulpsum_status); // if not null, is told when its calls so far have ended

  double answer, first_seconds; // from first_call()
  double seconds, spread;       // from race(): the median, and the interquartile range over the median
  int samples;
} contender;

// What the contenders run on. `work.x` holds `held` values, of which each call takes `work.n`.
typedef struct {
  device *on;
  task work;
  size_t held;
  const void *host; // the same values in host memory
  bool patient;     // sample even the slow calls
} course;

// Runs the contender once, for an answer to check before it is timed.
ulpsum_status first_call(const course *track, contender *one);

// Takes samples of all contenders in turn. Precondition: each has had its first call, and for GRAPH a race
// in BATCH.
enum { MAX_CONTENDERS = 32 };
ulpsum_status race(const course *track, timing how, contender *all, size_t count);
