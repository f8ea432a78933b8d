// The results folder. A run writes to a folder of its own, and takes the place of the last run only
// once it is complete.
#pragma once

#include <stdio.h>

#include "bench/settings.h"

typedef enum {
  SPEED_CSV,
  ACCURACY_CSV,
  REPEATS_CSV,
  CHOICE_CSV,
  OPERATIONS_CSV,
  GROUPINGS_CSV,
  MACHINE_TXT,
  README_MD,
  RESULT_FILES
} result_file;

// `gpu` may be null.
void open_results(const settings *s, const device *gpu);

// Writes at once, so that even a killed run keeps what it measured.
__attribute__((format(printf, 2, 3))) void record(result_file file, const char *format, ...);

// Returns the folder that holds the results.
const char *close_results(const settings *s, bool complete);
