// Launch shapes, measured on an H100. None of them changes a result.
#pragma once

#include <stddef.h>

constexpr int WARP = 32;

// Tiled methods: a warp takes a tile, with this many rows in flight. Blocks take more tiles each
// rather than outnumber TILED_BLOCKS.
constexpr int TILED_WARPS = 8;
constexpr int TILED_ROWS_IN_FLIGHT = 8;
constexpr int TILED_BLOCKS = 8192;

constexpr int SEQUENTIAL_THREADS = 256;
constexpr int SEQUENTIAL_STAGE = 2048; // values

// Exact: each thread adds EXACT_LOADS 16-byte loads while as many more are in flight.
constexpr int EXACT_THREADS = 512;
constexpr int EXACT_LOADS = 2;
constexpr int EXACT_BLOCKS_PER_SM = 3;
// An SM of sm_75 holds only 1024 threads.
#if __CUDA_ARCH__ == 750
#define EXACT_BOUNDS __launch_bounds__(EXACT_THREADS)
#else
#define EXACT_BOUNDS __launch_bounds__(EXACT_THREADS, EXACT_BLOCKS_PER_SM)
#endif

// Enclosing a short sum takes the GPU less time than counting it, but takes the host two launches. That pays
// from the first of these sizes in a graph, and from the second in a stream. Each thread then gets so many
// loads.
constexpr size_t GRAPH_BYTES = 32 << 10, STREAM_BYTES = 8 << 20;
constexpr size_t WHOLE_LOADS = 2;
// The blocks of its second pass most likely exit at once, so there is only one for so many chunks.
constexpr size_t STANDBY_CHUNKS = 16;

// From this many bytes, a whole array is enclosed first if the counters would fall behind memory. They keep
// up with so many bytes a cycle, in a sum of each type.
constexpr size_t LONG_BYTES = 128 << 20;
constexpr int COUNTED_BYTES_PER_CYCLE[] = {0, 11, 11, 19, 13};

// An unsure result of up to this many terms is counted again by one thread, and a longer one by a block.
constexpr size_t THREAD_RECOUNT_TERMS = 64;

// Enclosures: loads in flight for each thread; how many loads a worker should have before a result gets
// another; and how much of each row a block reads if the results lie along memory.
constexpr int AXES_THREADS = 256;
constexpr int AXES_BLOCKS_PER_SM = 4;
constexpr int AXES_LOADS = 4;
constexpr size_t AXES_WORKER_LOADS = 5;
constexpr size_t STATISTICS_WORKER_LOADS = 17; // as their merges and finishes take longer
constexpr size_t AXES_RUN_BYTES = 256;
// That run may shrink to a sector, until a tile's last block merges only one enclosure for so much input.
constexpr size_t AXES_MIN_RUN_BYTES = 32;
constexpr size_t AXES_BYTES_PER_ENCLOSURE = 40 << 10;
// Batches of loads that repay a merge through memory; waves of blocks that fill the card; and the fewest
// shares of each tile with which one wave does.
constexpr size_t AXES_BATCHES_PER_MERGE = 4;
constexpr size_t AXES_WAVES = 4;
constexpr size_t AXES_MIN_SHARES = 8;
// A row this long is loaded in packs, wherever it begins and ends.
constexpr size_t AXES_RAGGED_TERMS = 256;
// From this many 16-bit values on, a thread that takes several results is faster.
constexpr size_t AXES_ACROSS_VALUES = 48 << 20;
