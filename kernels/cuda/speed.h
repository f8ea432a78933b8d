// What decides between the two ways to an exact result on a GPU. Tests set it, to try both on one card.
#pragma once

#include <stdbool.h>

#include "ulpsum_cuda.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct {
  bool has_fast_doubles;
  int bytes_per_cycle; // that memory delivers to each multiprocessor
  size_t long_bytes;   // an array this long repays a second launch
} card_speed;

card_speed *ulps_cuda_speed(ulpsum_workspace *workspace);

// How many calls have needed a second pass. Waits for the device.
unsigned ulps_cuda_second_passes(const ulpsum_workspace *workspace);

#ifdef __cplusplus
}
#endif
