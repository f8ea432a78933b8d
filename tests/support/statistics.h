// Any statistic in MPFR, straight from its definition.
#pragma once

#include <stdbool.h>

#include "ulpsum.h"

// Of the n values that count, correctly rounded to the type. `weights` may be null.
double true_statistic(ulpsum_statistic statistic, const double *x, const double *weights, size_t n, int ddof,
                      ulpsum_type result);
