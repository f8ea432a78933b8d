// Exported vectors merge by addition, so the stock MPI_SUM does all the work.
#include "ulpsum_mpi.h"

#include <stdlib.h>

typedef int64_t vector[ULPSUM_VECTOR_LENGTH];

static ulpsum_status add_over_ranks(vector *vectors, size_t count, MPI_Comm comm) {
  const int words = (int)(count * ULPSUM_VECTOR_LENGTH);
  return MPI_Allreduce(MPI_IN_PLACE, vectors, words, MPI_INT64_T, MPI_SUM, comm) == MPI_SUCCESS
             ? ULPSUM_OK
             : ULPSUM_MPI_FAILED;
}

ulpsum_status ulpsum_mpi_sum(const void *x, size_t n, ulpsum_type type, const ulpsum_options *options,
                             void *result, MPI_Comm comm) {
  ulpsum_accumulator total = {0};
  const ulpsum_status mine = result ? ulpsum_add(&total, x, n, type, options) : ULPSUM_NULL_POINTER;
  vector v;
  ulpsum_export(&total, v);
  if (mine)
    v[0] = 0; // spoils the tag, which every rank's import then notices
  ulpsum_status status = add_over_ranks(&v, 1, comm);
  if (!status)
    status = mine ? mine : ulpsum_import(&total, v);
  return status ? status : ulpsum_round(&total, ulpsum_result_type(type, options), result);
}

ulpsum_status ulpsum_mpi_allreduce(ulpsum_accumulator *totals, size_t count, MPI_Comm comm) {
  if (count == 0)
    return ULPSUM_OK;
  if (!totals)
    return ULPSUM_NULL_POINTER;
  if (count > ULPSUM_MPI_MAX_COUNT)
    return ULPSUM_TOO_LONG;
  vector *vectors = malloc(count * sizeof *vectors);
  if (!vectors)
    return ULPSUM_NO_MEMORY;
  for (size_t i = 0; i < count; i++)
    ulpsum_export(&totals[i], vectors[i]);
  ulpsum_status status = add_over_ranks(vectors, count, comm);
  for (size_t i = 0; i < count && !status; i++)
    status = ulpsum_import(&totals[i], vectors[i]);
  free(vectors);
  return status;
}
