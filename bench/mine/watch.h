// Runs the user's code in a child process, so that a crash or a hang there can be told and survived.
#pragma once

#include <stdbool.h>

#include "ulpsum.h"

enum { REPORT_BYTES = 1 << 14 };

// Returns the child's exit status. If it dies or hangs in the user's code, says so and returns 1. CUDA
// and OpenMP must not have been started.
int run_watched(int work(const void *context), const void *context, bool is_quiet);

// The child says when it is in the user's code, which on a GPU lasts until the stream is idle.
void watch_call(size_t n, ulpsum_type type);
void watch_return(void);
__attribute__((noreturn)) void end_with_fault(const char *what);

// Text that the parent and all its children share.
char *shared_report(void);
