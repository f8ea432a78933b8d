// Which points are measured, and in what order.
#pragma once

#include "bench/measure.h"

// Measures everything that the settings ask of b->type and b->accumulator, as far as the buffer allows.
void sweep(bench *b);
