#include "bench/mine/watch.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "files/messages.h"

// A call may take 10 seconds, and 0.1 microseconds more for each value.
#define PATIENCE_SECONDS 10
#define SECONDS_PER_VALUE 1e-7
enum { POLLS_PER_SECOND = 50 };

typedef struct {
  volatile size_t calls, n;
  volatile ulpsum_type type;
  volatile bool is_inside;
  char report[REPORT_BYTES];
} shared_state;

static shared_state *shared;
static pid_t child;

void watch_call(size_t n, ulpsum_type type) {
  shared->n = n;
  shared->type = type;
  shared->calls++;
  shared->is_inside = true;
}

void watch_return(void) { shared->is_inside = false; }
char *shared_report(void) { return shared->report; }

static void tell_fault(const char *what) {
  fprintf(stderr, "\nmine fails on %zu %s value%s: %s. Earlier results are as they were.\n", shared->n,
          ulpsum_type_name(shared->type), shared->n == 1 ? "" : "s", what);
}

void end_with_fault(const char *what) {
  tell_fault(what);
  watch_return();
  exit(1);
}

static void pass_on(int signal) { kill(child, signal); }

// Counts polls and not the clock, so that a job that was suspended is not taken for hung.
static bool ends_in_time(int *status) {
  size_t calls = shared->calls;
  for (size_t polls = 0; waitpid(child, status, WNOHANG) == 0; polls++) {
    if (calls != shared->calls || !shared->is_inside)
      polls = 0;
    calls = shared->calls;
    if ((double)polls / POLLS_PER_SECOND > PATIENCE_SECONDS + SECONDS_PER_VALUE * (double)shared->n) {
      kill(child, SIGKILL);
      waitpid(child, status, 0);
      return false;
    }
    usleep(1000000 / POLLS_PER_SECOND);
  }
  return true;
}

static void start_child(int work(const void *), const void *context, bool is_quiet) {
  if (!shared)
    shared = mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  fflush(NULL);
  if (shared == MAP_FAILED || (child = fork()) < 0)
    give_up("cannot start a process: %s", strerror(errno));
  if (child)
    return;
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (is_quiet && (!freopen("/dev/null", "w", stdout) || !freopen("/dev/null", "w", stderr)))
    exit(2);
  exit(work(context));
}

int run_watched(int work(const void *context), const void *context, bool is_quiet) {
  start_child(work, context, is_quiet);
  signal(SIGINT, pass_on);
  signal(SIGTERM, pass_on);
  int status = 0;
  const bool ended = ends_in_time(&status), was_inside = shared->is_inside;
  signal(SIGINT, SIG_DFL);
  signal(SIGTERM, SIG_DFL);
  watch_return();
  const int killer = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
  if (killer == SIGINT || killer == SIGTERM)
    exit(128 + killer);
  if (!was_inside && !killer)
    return WEXITSTATUS(status);
  char what[160] = "it hangs, and was stopped";
  if (ended && !killer)
    snprintf(what, sizeof what, "it called exit(%d)", WEXITSTATUS(status));
  else if (ended)
    snprintf(what, sizeof what, "%s (%s)",
             was_inside ? "it crashed"
                        : "the benchmark crashed afterwards, perhaps "
                          "from memory that it spoiled",
             strsignal(killer));
  if (!is_quiet)
    tell_fault(what);
  return 1;
}
