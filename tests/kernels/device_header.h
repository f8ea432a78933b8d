// What device_header.cu offers. It is built with --use_fast_math.
#pragma once

#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

// They take up to 32, 96 and 288 values. One more is read, which the last of them adds in place of those it
// lacks.
typedef enum { WARP_TEAM, BLOCK_TEAM, BLOCK_OF_ITEMS } team;

// All pointers are to device memory, where `memory` has room for three cells.
void header_sum_in_cell(const void *x, size_t n, int repeats, bool are_doubles, void *memory, void *sum);
void header_sum_in_team(const void *x, int n, team who, bool are_doubles, void *sum);

// For fewer than 256 values.
void header_sum_on_host(const void *x, size_t n, bool are_doubles, void *sum);

#ifdef __cplusplus
}
#endif
