// What every rank checks before a long message.
#pragma once

#include "algorithms/portable.h"
#include "ulpsum_mpi.h"

// Over an intercommunicator, each group would get the other's sum. Every rank finds the same here.
static inline ulpsum_status check_communicator(MPI_Comm comm) {
  int is_inter = 1;
  if (comm != MPI_COMM_NULL && MPI_Comm_test_inter(comm, &is_inter) != MPI_SUCCESS)
    return ULPSUM_MPI_FAILED;
  return is_inter ? ULPSUM_BAD_COMMUNICATOR : ULPSUM_OK;
}

// OK on every rank or on none. A rank that has failed cannot know how long a message the others will send.
static inline ulpsum_status agree(ulpsum_status mine, size_t count, MPI_Comm comm) {
  const int64_t own_count = mine ? 0 : (int64_t)count;
  int64_t most[3] = {mine != ULPSUM_OK, own_count, -own_count};
  if (MPI_Allreduce(MPI_IN_PLACE, most, LENGTH(most), MPI_INT64_T, MPI_MAX, comm) != MPI_SUCCESS)
    return ULPSUM_MPI_FAILED;
  if (mine)
    return mine;
  if (most[0])
    return ULPSUM_BAD_VECTOR;
  return most[1] == -most[2] ? ULPSUM_OK : ULPSUM_COUNTS_DIFFER;
}
