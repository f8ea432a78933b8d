// Progress, with the time left. The sweep is walked twice: once to weigh its steps, then to take them.
#pragma once

#include <stdbool.h>

// Ends the weighing, and starts the clock.
void progress_start(void);

// Announces a step that should take about `seconds`. Returns whether to take it: not while weighing,
// and not once the user has interrupted.
__attribute__((format(printf, 2, 3))) bool progress_step(double seconds, const char *format, ...);

// Prints a line that stays. Nothing is printed while weighing.
__attribute__((format(printf, 1, 2))) void progress_note(const char *format, ...);

bool progress_interrupted(void);
void progress_finish(void);
