// Gaps, counted in the values of a type that lie between the two sides.
#pragma once

#include <math.h>
#include <stddef.h>
#include <stdint.h>

enum { ULP_RANGES = 6 };
#define INFINITE_ULPS INT64_MAX // beside a NaN or an infinity

static const int64_t ulp_range_ends[ULP_RANGES] = {1, 4, 64, 4096, 1 << 20, INFINITE_ULPS};

static inline double ulps_as_double(int64_t ulps) { return ulps == INFINITE_ULPS ? INFINITY : (double)ulps; }

typedef struct {
  size_t histogram[ULP_RANGES];
  size_t a_larger, b_larger;
} ulp_counts;
