// Times exact sums over ranks beside plain ones through MPI_Allreduce, and prints CSV.
#include <stdio.h>

#include "algorithms/formats.h"
#include "ulpsum_mpi.h"

enum { MOST = 1 << 24, SAMPLES = 9 };
static double x[MOST];

static double seconds(size_t n, bool exact) {
  const size_t calls = MIN(MOST / n, 2000);
  double sum;
  MPI_Barrier(MPI_COMM_WORLD);
  const double started = MPI_Wtime();
  for (size_t k = 0; k < calls; k++) {
    const ulpsum_options options = {.method = exact ? ULPSUM_EXACT : ULPSUM_SHUFFLE, .threads = 1};
    if (exact ? ulpsum_mpi_sum(x, n, ULPSUM_F64, &options, &sum, MPI_COMM_WORLD) != ULPSUM_OK
              : ulpsum_sum(x, n, ULPSUM_F64, &options, &sum) ||
                    MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD))
      MPI_Abort(MPI_COMM_WORLD, 1);
  }
  return (MPI_Wtime() - started) / (double)calls;
}

static double seconds_for_arrays(size_t n, ulpsum_type type, bool exact) {
  const size_t calls = MIN(MOST / 4 / n, 200);
  MPI_Datatype plain = type == ULPSUM_F64 ? MPI_DOUBLE : MPI_FLOAT;
  MPI_Barrier(MPI_COMM_WORLD);
  const double started = MPI_Wtime();
  for (size_t k = 0; k < calls; k++)
    if (exact ? ulpsum_mpi_sum_arrays(x, 1, n, type, &(ulpsum_options){.threads = 1}, x + MOST / 2,
                                      MPI_COMM_WORLD) != ULPSUM_OK
              : MPI_Allreduce(x, x + MOST / 2, (int)n, plain, MPI_SUM, MPI_COMM_WORLD) != MPI_SUCCESS)
      MPI_Abort(MPI_COMM_WORLD, 1);
  return (MPI_Wtime() - started) / (double)calls;
}

static void time_arrays(int rank, int ranks) {
  for (ulpsum_type type = ULPSUM_F32; type <= ULPSUM_F64; type++)
    for (size_t n = 100; n <= 1000000; n *= 100) {
      for (size_t i = 0; i < n; i++)
        store_value(x, i, type, sin((double)(i * 31 + (size_t)rank)));
      double best[2] = {INFINITY, INFINITY};
      for (int sample = 0; sample < 2 * SAMPLES; sample++)
        best[sample % 2] = fmin(best[sample % 2], seconds_for_arrays(n, type, sample % 2));
      if (rank == 0)
        printf("MPI %d ranks,arrays,%s,%zu,MPI_Allreduce,%.4g,%.4g,%.3g\n", ranks, ulpsum_type_name(type), n,
               best[1], best[0], best[0] / best[1]);
    }
}

int main(int argc, char **argv) {
  int rank, ranks;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  for (size_t i = 0; i < MOST; i++)
    x[i] = 1.0 / (double)(i % 1000 + 1 + rank);
  for (size_t n = 16; n <= MOST; n *= 1024) {
    double best[2] = {INFINITY, INFINITY};
    for (int sample = 0; sample < 2 * SAMPLES; sample++)
      best[sample % 2] = fmin(best[sample % 2], seconds(n, sample % 2));
    if (rank == 0)
      printf("MPI %d ranks,sum,f64,%zu,MPI_Allreduce,%.4g,%.4g,%.3g\n", ranks, n, best[1], best[0],
             best[0] / best[1]);
  }
  time_arrays(rank, ranks);
  MPI_Finalize();
}
