// Sorts many floats, some ten times as fast as qsort.
#pragma once

#include "analysis/table.h"

// The values in rising order, with NaN at either end. The caller frees them. Null if there is no memory.
double *sorted_values(const table *values);
