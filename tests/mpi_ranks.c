// Run under mpirun by test_mpi.py. Every rank makes the same arrays and takes a random part of each.
#include <stdio.h>
#include <stdlib.h>

#include "algorithms/formats.h"
#include "tests/support/hostile.h"
#include "ulpsum_mpi.h"

enum { MOST = 30000, SUMS = 200 };
static double data[MOST];
static ulpsum_accumulator totals[SUMS];
static int failures;

static void expect(bool holds, const char *what, int trial) {
  if (!holds)
    fprintf(stderr, "trial %d: %s\n", trial, what);
  failures += !holds;
}

static bool is_value(uint64_t bits, ulpsum_type type, double want) {
  return bits == convert_bits(double_bits(want), ULPSUM_F64, type);
}

// The linker sends the library's calls of malloc here.
// NOLINTBEGIN(bugprone-reserved-identifier)
static bool has_no_memory;
void *__real_malloc(size_t bytes);
void *__wrap_malloc(size_t bytes) { return has_no_memory ? NULL : __real_malloc(bytes); }
// NOLINTEND(bugprone-reserved-identifier)

static void expect_mistake(int rank, ulpsum_status got, ulpsum_status cause, const char *what) {
  expect(got == (rank ? ULPSUM_BAD_VECTOR : cause), what, 0);
}

// Rank 0 makes each mistake. No rank may hang, and no accumulator may change.
static void make_mistakes(int rank, int ranks) {
  MPI_Comm all = MPI_COMM_WORLD;
  const ulpsum_accumulator before = totals[0];
  double sum;
  expect_mistake(rank, ulpsum_mpi_sum(rank ? data : NULL, 1, ULPSUM_F64, NULL, &sum, all),
                 ULPSUM_NULL_POINTER, "null values went unnoticed");
  expect_mistake(rank, ulpsum_mpi_allreduce(rank ? totals : NULL, 2, all), ULPSUM_NULL_POINTER,
                 "null accumulators went unnoticed");
  expect_mistake(rank, ulpsum_mpi_allreduce(totals, rank ? 2 : SIZE_MAX, all), ULPSUM_TOO_LONG,
                 "a huge count went unnoticed");
  has_no_memory = rank == 0;
  const ulpsum_status starved = ulpsum_mpi_allreduce(totals, SUMS, all);
  has_no_memory = false;
  expect_mistake(rank, starved, ULPSUM_NO_MEMORY, "a failed allocation went unnoticed");
  for (size_t count = 0; count < 2 && ranks > 1; count++)
    expect(ulpsum_mpi_allreduce(totals, rank ? 2 : count, all) == ULPSUM_COUNTS_DIFFER,
           "unequal counts went unnoticed", 0);
  expect(ulpsum_count(totals) == ulpsum_count(&before), "a failed call changed an accumulator", 0);
  expect(!ulpsum_mpi_allreduce(NULL, 0, all), "no sums at all failed", 0);
}

static void expect_refusal(MPI_Comm comm) {
  double sum;
  expect(ulpsum_mpi_sum(data, 1, ULPSUM_F64, NULL, &sum, comm) == ULPSUM_BAD_COMMUNICATOR &&
             ulpsum_mpi_allreduce(totals, 1, comm) == ULPSUM_BAD_COMMUNICATOR,
         "a bad communicator was taken", 0);
}

static void use_bad_communicators(int rank, int ranks) {
  expect_refusal(MPI_COMM_NULL);
  if (ranks == 1)
    return;
  MPI_Comm half, between;
  MPI_Comm_split(MPI_COMM_WORLD, rank % 2, rank, &half);
  MPI_Intercomm_create(half, 0, MPI_COMM_WORLD, 1 - rank % 2, 0, &between);
  expect_refusal(between);
  MPI_Comm_free(&between);
  MPI_Comm_free(&half);
}

// Rank r holds 1e9 + r and 1e9 - r.
static void merge_moments(int rank, int ranks) {
  const double mine[] = {1e9 + rank, 1e9 - rank};
  ulpsum_reduction terms = {.values = {mine, ULPSUM_F64, 1, (size_t[]){2}, NULL}};
  ulpsum_moments moments = {0}, mixed = {0};
  double variance = -1;
  expect(!ulpsum_moments_add(&moments, &terms, NULL) &&
             !ulpsum_mpi_allreduce_moments(&moments, 1, MPI_COMM_WORLD) &&
             !ulpsum_moments_round(&moments, ULPSUM_VAR, 0, ULPSUM_F64, &variance) &&
             variance == (ranks - 1) * (2 * ranks - 1) / 6.0,
         "the variance is wrong", 0);
  terms.weights = rank ? terms.weights : terms.values;
  ulpsum_moments_add(&mixed, &terms, NULL);
  expect(ulpsum_mpi_allreduce_moments(&mixed, 1, MPI_COMM_WORLD) ==
             (ranks > 1 ? ULPSUM_OTHER_TERMS : ULPSUM_OK),
         "squares were merged with products", 0);
}

// Every rank makes all the rows, and takes a random run of them.
static void add_arrays(int rank, int ranks) {
  static double column[MOST], sums[MOST];
  generator g = {9, 0};
  for (int trial = 0; trial < 60; trial++) {
    const ulpsum_type type = ULPSUM_F16 + trial % 4, result = ULPSUM_F16 + trial / 4 % 4;
    const size_t rows = trial % 3 ? random_below(&g, 20) : (size_t)ranks, n = random_length(&g, 1000);
    fill_hostile(&g, data, rows * n, type, result);
    const size_t begin = rows * (size_t)rank / (size_t)ranks, end = rows * (size_t)(rank + 1) / (size_t)ranks;
    expect(!ulpsum_mpi_sum_arrays(offset_by(data, begin * n, type), end - begin, n, type,
                                  &(ulpsum_options){.result = result}, sums, MPI_COMM_WORLD),
           "adding arrays failed", trial);
    for (size_t i = 0; i < n; i += 1 + n / 50) {
      for (size_t row = 0; row < rows; row++)
        store_bits(column, row, type, load_bits(data, row * n + i, type));
      expect(is_value(load_bits(sums, i, result), result, true_sum(column, rows, type, result)),
             "an element's sum is wrong", trial);
    }
  }
  expect_mistake(rank,
                 ulpsum_mpi_sum_arrays(rank ? data : NULL, 1, 5, ULPSUM_F64, NULL, sums, MPI_COMM_WORLD),
                 ULPSUM_NULL_POINTER, "a null array went unnoticed");
  expect(ulpsum_mpi_sum_arrays(data, 1, 5, rank ? ULPSUM_F32 : ULPSUM_F64, NULL, sums, MPI_COMM_WORLD) ==
             (ranks > 1 ? ULPSUM_COUNTS_DIFFER : ULPSUM_OK),
         "unequal types went unnoticed", 0);
}

// In place, and in several rounds. Rows 0 to 3 are 1e8, 1, -1e8 and 1, dealt out in turn.
static void add_long_arrays(int rank, int ranks) {
  enum { N = 5000001 };
  const size_t rows = rank < 4 ? (size_t)(3 - rank) / (size_t)ranks + 1 : 0;
  float *x = calloc(MAX(rows, 1) * N, sizeof *x);
  for (size_t i = 0; i < rows * N; i++)
    x[i] = (float[]){1e8f, 1, -1e8f, (float)(i % N % 7)}[(size_t)rank + i / N * (size_t)ranks];
  bool are_right = !ulpsum_mpi_sum_arrays(x, rows, N, ULPSUM_F32, NULL, x, MPI_COMM_WORLD);
  for (size_t i = 0; i < N; i++)
    are_right &= x[i] == (float)(1 + i % 7);
  expect(are_right, "a long array is wrong", 0);
  free(x);
}

int main(int argc, char **argv) {
  int rank, ranks;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  generator g = {7, 0}, cuts = {8, 0};
  double want[SUMS];
  for (int trial = 0; trial < SUMS; trial++) {
    const ulpsum_type type = ULPSUM_F16 + trial % 4, result = ULPSUM_F16 + trial / 4 % 4;
    const size_t n = random_length(&g, MOST);
    fill_hostile(&g, data, n, type, result);
    want[trial] = true_sum(data, n, type, result);
    size_t begin = 0, count = 0;
    for (int r = 0, at = 0; r < ranks; r++) {
      const size_t share = r == ranks - 1 ? n - at : random_below(&cuts, n - at + 1);
      if (r == rank) {
        begin = at;
        count = share;
      }
      at += (int)share;
    }
    const void *mine = offset_by(data, begin, type);
    uint64_t bits = 0;
    expect(!ulpsum_mpi_sum(mine, count, type, &(ulpsum_options){.result = result}, &bits, MPI_COMM_WORLD) &&
               is_value(bits, result, want[trial]) && !ulpsum_add(&totals[trial], mine, count, type, NULL),
           "one sum is wrong", trial);
  }

  expect(!ulpsum_mpi_allreduce(totals, SUMS, MPI_COMM_WORLD), "the all-reduce failed", 0);
  for (int trial = 0; trial < SUMS; trial++) {
    const ulpsum_type result = ULPSUM_F16 + trial / 4 % 4;
    uint64_t bits = 0;
    expect(!ulpsum_round(&totals[trial], result, &bits) && is_value(bits, result, want[trial]),
           "a sum among many is wrong", trial);
  }

  merge_moments(rank, ranks);
  add_arrays(rank, ranks);
  add_long_arrays(rank, ranks);
  make_mistakes(rank, ranks);
  use_bad_communicators(rank, ranks);
  MPI_Finalize();
  return failures != 0;
}
