// Exact sums over MPI ranks: the same bits for any number of ranks and any split of the data.
// All calls are collective, over an intracommunicator. If one rank has bad arguments or lacks memory, it
// returns the cause and the others return ULPSUM_BAD_VECTOR: none is left waiting. Reference: docs/c.md.
#ifndef ULPSUM_MPI_H
#define ULPSUM_MPI_H

#include <mpi.h>

#include "ulpsum.h"

#ifdef __cplusplus
extern "C" {
#endif

// Sums the n values of every rank, and writes the correctly rounded result on each.
ULPSUM_API ulpsum_status ulpsum_mpi_sum(const void *x, size_t n, ulpsum_type type,
                                        const ulpsum_options *options, void *result, MPI_Comm comm);

// Replaces each of `count` accumulators by its merge over all ranks, all in one message.
// Every rank gives the same count, at most ULPSUM_MPI_MAX_COUNT. A short message before it checks that.
#define ULPSUM_MPI_MAX_COUNT (INT32_MAX / ULPSUM_VECTOR_LENGTH)
ULPSUM_API ulpsum_status ulpsum_mpi_allreduce(ulpsum_accumulator *totals, size_t count, MPI_Comm comm);

// The same for moments, up to INT32_MAX / ULPSUM_MOMENTS_LENGTH of them.
ULPSUM_API ulpsum_status ulpsum_mpi_allreduce_moments(ulpsum_moments *totals, size_t count, MPI_Comm comm);

#ifdef __cplusplus
}
#endif
#endif
