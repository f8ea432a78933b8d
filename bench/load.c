#include "bench/load.h"

#include <time.h>

#include "analysis/clock.h"

#define SPIN_SECONDS 0.1
#define FAIR_SHARE 0.8

static double processor_seconds(void) {
  struct timespec t;
  clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &t);
  return (double)t.tv_sec + 1e-9 * (double)t.tv_nsec;
}

bool is_machine_busy(int threads) {
  const double started = wall_seconds(), used = processor_seconds();
#pragma omp parallel num_threads(threads)
  while (wall_seconds() < started + SPIN_SECONDS) {
  }
  return processor_seconds() - used < FAIR_SHARE * threads * (wall_seconds() - started);
}
