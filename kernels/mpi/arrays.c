// Element-wise sums over ranks. Each rank gets one slice of every array, sums it exactly, and shares the
// result. With one array each, that moves as many bytes as a ring does.
#include <stdlib.h>

#include "algorithms/formats.h"
#include "kernels/mpi/agree.h"

enum { MOST_ROUND_BYTES = 32 << 20 }; // that a rank receives at a time

typedef struct {
  const char *x;
  char *result;
  size_t n, rows;
  ulpsum_type type, result_type;
  const ulpsum_options *options;
  MPI_Comm comm;
  int rank, ranks;
  int *rows_of;           // each rank
  int *counts[2];         // to send to each rank, and to receive from it,
  int *places[2];         // and where
  size_t all_rows, slice; // over all ranks; and the most values in a slice
  char *received, *packed;
} exchange;

static ulpsum_status checked(int error) { return error == MPI_SUCCESS ? ULPSUM_OK : ULPSUM_MPI_FAILED; }

// Of a round's `count` values, rank r takes those from slice_start(r) up to slice_start(r + 1).
static size_t slice_start(const exchange *e, size_t count, int rank) {
  return count * (size_t)rank / (size_t)e->ranks;
}

static size_t slice_length(const exchange *e, size_t count, int rank) {
  return slice_start(e, count, rank + 1) - slice_start(e, count, rank);
}

// Puts all that goes to each rank together. One row is so already.
static const char *pack(const exchange *e, size_t first, size_t count) {
  const size_t bytes = type_bytes(e->type);
  if (e->rows == 1)
    return e->x + first * bytes;
  char *to = e->packed;
  for (int r = 0; r < e->ranks; r++)
    for (size_t row = 0; row < e->rows; row++) {
      const size_t length = slice_length(e, count, r) * bytes;
      memcpy(to, e->x + (row * e->n + first + slice_start(e, count, r)) * bytes, length);
      to += length;
    }
  return e->packed;
}

static ulpsum_status sum_round(const exchange *e, size_t first, size_t count) {
  const size_t bytes = type_bytes(e->type);
  const size_t mine = slice_length(e, count, e->rank);
  for (int r = 0; r < e->ranks; r++) {
    e->counts[0][r] = (int)(e->rows * slice_length(e, count, r) * bytes);
    e->counts[1][r] = (int)((size_t)e->rows_of[r] * mine * bytes);
    for (int way = 0; way < 2; way++)
      e->places[way][r] = r ? e->places[way][r - 1] + e->counts[way][r - 1] : 0;
  }
  ulpsum_status status = checked(MPI_Alltoallv(pack(e, first, count), e->counts[0], e->places[0], MPI_BYTE,
                                               e->received, e->counts[1], e->places[1], MPI_BYTE, e->comm));
  const size_t result_bytes = type_bytes(e->result_type);
  char *results = e->result + first * result_bytes;
  for (int r = 0; r < e->ranks; r++) {
    e->counts[1][r] = (int)(slice_length(e, count, r) * result_bytes);
    e->places[1][r] = (int)(slice_start(e, count, r) * result_bytes);
  }
  const ulpsum_array slices = {e->received, e->type, 2, (size_t[]){e->all_rows, mine}, NULL};
  if (!status)
    status = ulpsum_sum_axes(&slices, 1, e->options, results + e->places[1][e->rank]);
  return status ? status
                : checked(MPI_Allgatherv(MPI_IN_PLACE, 0, MPI_BYTE, results, e->counts[1], e->places[1],
                                         MPI_BYTE, e->comm));
}

static ulpsum_status check_arguments(const exchange *e) {
  if (e->n && (!e->result || (e->rows && !e->x)))
    return ULPSUM_NULL_POINTER;
  if (e->n >> 48 || e->rows > ULPSUM_MPI_MAX_ROWS / (size_t)e->ranks)
    return ULPSUM_TOO_LONG;
  uint64_t nothing;
  return ulpsum_mean(NULL, 0, e->type, e->options, &nothing);
}

// A round has about MOST_ROUND_BYTES for the rank with most to send or receive, but at least a value for
// each.
static ulpsum_status make_buffers(exchange *e) {
  size_t most_rows = 1;
  for (int r = 0; r < e->ranks; r++) {
    e->all_rows += (size_t)e->rows_of[r];
    most_rows = MAX(most_rows, (size_t)e->rows_of[r]);
  }
  const size_t bytes = type_bytes(e->type);
  const size_t ranks = (size_t)e->ranks;
  e->slice = MAX(MIN(MOST_ROUND_BYTES / sizeof(double) / most_rows / ranks, ceil_div(e->n, ranks)), 1);
  e->received = malloc(MAX(e->all_rows, 1) * e->slice * bytes);
  e->packed = e->rows == 1 ? NULL : malloc(MAX(e->rows, 1) * ranks * e->slice * bytes);
  return e->received && (e->packed || e->rows == 1) ? ULPSUM_OK : ULPSUM_NO_MEMORY;
}

static ulpsum_status prepare(exchange *e) {
  enum { LISTS = 5, TYPES = ULPSUM_F64 + 1 };
  const size_t ranks = (size_t)e->ranks;
  e->rows_of = malloc(LISTS * ranks * sizeof *e->rows_of);
  const ulpsum_status mine = e->rows_of ? check_arguments(e) : ULPSUM_NO_MEMORY;
  ulpsum_status status = agree(mine, (e->n * TYPES + e->type) * TYPES + e->result_type, e->comm);
  if (status || mine)
    return status;
  for (size_t way = 0; way < 2; way++) {
    e->counts[way] = e->rows_of + (1 + way) * ranks;
    e->places[way] = e->rows_of + (3 + way) * ranks;
  }
  status = checked(MPI_Allgather(&(int){(int)e->rows}, 1, MPI_INT, e->rows_of, 1, MPI_INT, e->comm));
  return status ? status : agree(make_buffers(e), 0, e->comm);
}

ulpsum_status ulpsum_mpi_sum_arrays(const void *x, size_t rows, size_t n, ulpsum_type type,
                                    const ulpsum_options *options, void *result, MPI_Comm comm) {
  ulpsum_status status = check_communicator(comm);
  if (status)
    return status;
  exchange e = {
      .x = x, .result = result, .n = n, .rows = rows, .type = type, .options = options, .comm = comm};
  e.result_type = ulpsum_result_type(type, options);
  MPI_Comm_rank(comm, &e.rank);
  MPI_Comm_size(comm, &e.ranks);
  status = prepare(&e);
  const size_t round = e.slice * (size_t)e.ranks;
  for (size_t first = 0; first < n && !status; first += round)
    status = sum_round(&e, first, MIN(n - first, round));
  free(e.rows_of);
  free(e.received);
  free(e.packed);
  return status;
}
