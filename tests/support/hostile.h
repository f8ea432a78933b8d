// Seeded arrays aimed at what breaks exact sums.
#pragma once

#include "ulpsum.h"

typedef struct {
  uint64_t seed, drawn;
} generator;

uint64_t random_word(generator *g);
size_t random_below(generator *g, size_t limit);

// A length up to `most`, as likely to be near 10 as near 10000.
size_t random_length(generator *g, size_t most);

void shuffle_values(generator *g, void *x, size_t n, ulpsum_type type);

// Fills x from a family of inputs chosen at random, and returns the family's name.
// Ties are ties in the `result` type.
const char *fill_hostile(generator *g, void *x, size_t n, ulpsum_type type, ulpsum_type result);

// The correctly rounded sum, from MPFR.
double true_sum(const void *x, size_t n, ulpsum_type type, ulpsum_type result);
