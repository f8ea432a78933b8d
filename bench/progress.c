#include "bench/progress.h"

#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

#include "analysis/clock.h"

enum { SECONDS_BETWEEN_LOG_LINES = 15 };

static double total, done, started, last_shown;
static volatile sig_atomic_t interrupted;

static void note_interrupt(int signal) { interrupted = signal; }

static void clear_line(void) {
  if (isatty(STDERR_FILENO))
    fputs("\r\033[K", stderr);
}

void progress_start(void) {
  const struct sigaction action = {.sa_handler = note_interrupt, .sa_flags = SA_RESTART};
  sigaction(SIGINT, &action, NULL);
  sigaction(SIGTERM, &action, NULL);
  started = wall_seconds();
}

bool progress_step(double seconds, const char *format, ...) {
  if (started == 0)
    total += seconds;
  if (started == 0 || interrupted)
    return false;
  const double now = wall_seconds();
  const bool terminal = isatty(STDERR_FILENO);
  if (now - last_shown > (terminal ? 0.1 : SECONDS_BETWEEN_LOG_LINES)) {
    // The estimates count as they are at first, then more and more as this machine has borne them out.
    const double trust = 0.02 * total, pace = (now - started + trust) / (done + trust);
    const int left = (int)((total - done) * pace + 0.5);
    clear_line();
    fprintf(stderr, "%3.0f%%, %d:%02d left: ", 100 * done / total, left / 60, left % 60);
    va_list arguments;
    va_start(arguments, format);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    fputs(terminal ? "" : "\n", stderr);
    last_shown = now;
  }
  done += seconds;
  return true;
}

void progress_note(const char *format, ...) {
  if (started == 0)
    return;
  clear_line();
  va_list arguments;
  va_start(arguments, format);
  vfprintf(stderr, format, arguments);
  va_end(arguments);
  fputc('\n', stderr);
}

bool progress_interrupted(void) { return interrupted; }

void progress_finish(void) { clear_line(); }
