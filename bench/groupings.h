// Scatter-add and running sums, beside their peers: error, throughput, and answers from repeated runs.
#pragma once

#include "bench/measure.h"

// For f32 or f64. The buffer holds n values, and has room for as many more.
void measure_groupings(bench *b, size_t n);
