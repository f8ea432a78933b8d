// What the library is timed against.
#pragma once

#include "analysis/device.h"

typedef ulpsum_status peer_run(device *, const task *);

typedef struct {
  const char *name;
  peer_run *run;
  bool on_gpu;
  bool only_reads; // it has no answer, and takes any type; the others take f32 and f64
  bool one_thread;
  bool is_mine;                    // the user's own
  bool breaks_graphs;              // it does what a CUDA graph cannot capture
  void (*finished)(ulpsum_status); // as for a contender
} peer;

// Whether or not this build has them all.
#define PEER_NAMES "read, openmp, openblas, textbook-kahan, cub, cub-reproducible"
bool is_peer_name(const char *name);

// Null for one that this run lacks.
enum { PEERS = 8 };
const peer *peer_at(size_t index);

const peer *read_peer(bool on_gpu);
const peer *sum_peer(bool on_gpu);
const peer *dot_peer(bool on_gpu);
const peer *kahan_peer(void);

// Sets how many threads OpenBLAS and OpenMP use.
void peers_use_threads(int threads);

// The versions of the peers' libraries.
const char *peers_versions(void);

// In peers_cuda.cu. cub_reproducible is null before CCCL 3.1.
extern peer_run *const cub_sum, *const cub_reproducible, *const gpu_read, *const cublas_dot;
extern const int cub_version;

// In read.c, for each instruction set: reads the bytes and returns a digest of them.
typedef uint64_t read_loop(const void *x, size_t bytes);
