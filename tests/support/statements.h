// Each method's order, stated as plainly as possible. The kernels must match these bit for bit.
#pragma once

#include <stdbool.h>

#include "ulpsum.h"

// False if the method has no statement here. `atomic` is stated for one thread.
bool stated_sum(const void *x, size_t n, ulpsum_type type, ulpsum_options options, double *sum);
