// Which method is the fastest for each accuracy, from this run's figures.
#pragma once

#include "bench/settings.h"

// One contender at one size: its worst error on any data and seed, and its lowest throughput.
// Each is NaN until it has been measured.
typedef struct {
  const char *device, *method;
  bool ours;
  ulpsum_type type, accumulator;
  size_t n;
  double worst_ulps, gb_per_s;
} standing;

// Adds it if it is new. The pointer lasts until the next call.
standing *find_standing(const char *device_name, const char *method, bool ours, ulpsum_type type,
                        ulpsum_type accumulator, size_t n);

// Writes choice.csv and README.md, and prints the table if the settings ask.
void write_ranking(const settings *s, const device *gpu);
