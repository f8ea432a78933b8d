// The exact mean, dot product and axis sums, beside the read limit and the BLAS dot product.
#pragma once

#include "bench/measure.h"

// On the first n values of the buffer, which must have room for n more: the results go there.
void measure_operations(bench *b, size_t n);
