// Run under mpirun by test_mpi.py. Every rank makes the same arrays and takes a random part of each.
#include <stdio.h>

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
      if (r == rank)
        begin = at, count = share;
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

  expect(ulpsum_mpi_sum(rank ? data : NULL, 1, ULPSUM_F64, NULL, want, MPI_COMM_WORLD) ==
             (rank ? ULPSUM_BAD_VECTOR : ULPSUM_NULL_POINTER),
         "one rank's mistake went unnoticed", 0);
  MPI_Finalize();
  return failures != 0;
}
