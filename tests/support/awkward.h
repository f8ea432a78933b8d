// Seeded values aimed at what breaks a variance, a norm or a weighted mean.
#pragma once

#include "tests/support/hostile.h"

// Fills x with values of the type, as doubles, and returns the family's name.
const char *fill_awkward(generator *g, double *x, size_t n, ulpsum_type type, ulpsum_type result);
