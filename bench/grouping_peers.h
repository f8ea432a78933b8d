// The peers of scatter-add and of running sums on the GPU.
#pragma once

#include "bench/peers.h"

// The keys are int64, and the cells of ulpsum_device.cuh lie in the scratch memory.
extern peer_run *const atomic_scatter, *const cells_scatter, *const cub_scan;
size_t cells_bytes(size_t groups, ulpsum_type type);
