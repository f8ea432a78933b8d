// One point of the sweep: errors, times and repeats of every contender on the first n values of a buffer.
#pragma once

#include "bench/reference.h"
#include "bench/settings.h"

// The buffer, on the host and mirrored on the GPU, and what it holds now.
typedef struct {
  const settings *s;
  device *gpu; // null if it takes no part
  void *host, *mirror, *gpu_result;
  size_t capacity; // bytes

  ulpsum_type type, accumulator;
  char data[DATASET_NAME_SIZE];
  uint64_t seed;
  size_t held, n;
  reference truth; // of the first n
} bench;

enum {
  ERRORS = 1,
  TIMES = 2,
  REPEATS = 4,
  RANKED = 8,      // the figures count towards the closing table
  EXACT_ONLY = 16, // only exact and the plain peers, and only back to back
  SPARE_GPU = 32,  // sequential takes seconds there, for the bits that the CPU has just given
  NO_PEERS = 64,
  IN_TABLE = 128, // the size has a row in the closing table
};

// Where the contenders run: on one thread, on all, and on the GPU.
typedef struct {
  device *on;
  int threads;
  bool only_timed; // as the next has the same errors
} venue;
enum { MAX_VENUES = 3 };
size_t list_venues(const bench *b, venue venues[MAX_VENUES]);

// Checks every answer before it records anything about it.
void measure(bench *b, size_t n, unsigned what);

// Stops the run on a failure.
void must(ulpsum_status status, const char *doing);
