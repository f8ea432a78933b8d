// Which method is the fastest for each accuracy, from this run's figures.
#pragma once

#include "bench/settings.h"

// The table has a row for this many values, and one for the most that were measured.
enum { TABLE_SIZE = 1 << 20 };

// One contender at one size: its worst error on any data and seed, and its lowest throughput.
// Each is NaN until it has been measured.
typedef struct {
  const char *device, *method;
  bool is_choice; // a method or the user's own, and not a peer
  ulpsum_type type, accumulator;
  size_t n;
  double worst_ulps, gb_per_s;
  double spread; // of the times behind gb_per_s
  bool was_busy;
} standing;

// Adds it if it is new. The pointer lasts until the next call.
standing *find_standing(const char *device_name, const char *method, bool is_choice, ulpsum_type type,
                        ulpsum_type accumulator, size_t n);

void note_speed(standing *one, double gb_per_s, double spread, bool was_busy);

// Writes choice.csv and README.md, and prints the table if the settings ask.
void write_ranking(const settings *s, const device *gpu);
