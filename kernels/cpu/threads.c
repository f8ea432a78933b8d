#include "kernels/cpu/threads.h"

#include <omp.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#include "kernels/cpu/modes.h"

enum { MIN_BYTES = 512 << 10, MIN_BYTES_PER_THREAD = 64 << 10 };

// GNU OpenMP's pool does not survive fork(): a parallel region in the child would wait for ever.
static bool in_forked_child;
static void note_fork(void) { in_forked_child = true; }

// The library may also be loaded after the fork, into a child whose parent had a pool.
__attribute__((constructor)) static void watch_forks(void) {
  enum { FORKED_WITHOUT_EXEC = 0x40 }; // PF_FORKNOEXEC, in the ninth field: see proc(5)
  pthread_atfork(NULL, NULL, note_fork);
  char line[256];
  FILE *stat = fopen("/proc/self/stat", "re");
  const char *field = stat && fgets(line, sizeof line, stat) ? strrchr(line, ')') : NULL;
  for (int k = 2; field && k < 9; k++)
    field = strchr(field + 1, ' ');
  in_forked_child = field && strtoul(field, NULL, 10) & FORKED_WITHOUT_EXEC;
  if (stat)
    fclose(stat);
}

// All or one: GNU OpenMP ends and starts threads whenever a team's size changes.
int ulps_threads_for(size_t bytes, int limit) {
  if (bytes < MIN_BYTES || in_forked_child)
    return 1;
  const int allowed = limit ? limit : omp_get_max_threads(), team = MIN(allowed, MAX_THREADS);
  return bytes / MIN_BYTES_PER_THREAD >= (size_t)team ? team : 1;
}

static void run_part(int part, int parts, size_t count, range_work *work, void *context) {
  const size_t each = count / (size_t)parts, extra = count % (size_t)parts, p = (size_t)part;
  const size_t begin = p * each + MIN(p, extra);
  const uint64_t modes = enter_default_modes();
  work(context, part, begin, begin + each + (p < extra));
  restore_modes(modes);
}

void ulps_in_parallel(int threads, size_t count, range_work *work, void *context) {
  if (threads == 1) {
    run_part(0, 1, count, work, context);
    return;
  }
#pragma omp parallel for num_threads(threads) schedule(static)
  for (int part = 0; part < threads; part++)
    run_part(part, threads, count, work, context);
}
