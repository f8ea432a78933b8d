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

// Adds arrays of n values element by element, and writes the n correctly rounded sums on each rank. A rank
// gives any number of `rows`, one after another, so the same rows give the same bits however they are dealt
// out. If the types are the same, `result` may be the first row. Every rank gives the same n and types.
#define ULPSUM_MPI_MAX_ROWS (1 << 27) // a rank's, times the number of ranks
ULPSUM_API ulpsum_status ulpsum_mpi_sum_arrays(const void *x, size_t rows, size_t n, ulpsum_type type,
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
