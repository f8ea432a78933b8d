// An exact sum over MPI ranks. Any number of ranks prints the same bits.
//   mpicc mpi_sum.c $(pkg-config --cflags --libs ulpsum_mpi) && mpirun -n 3 ./a.out
#include <stdio.h>
#include <ulpsum_mpi.h>

enum { N = 1000000 };
static double x[N];

int main(int argc, char **argv) {
  int rank, ranks;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);

  size_t n = 0; // this rank's share of the harmonic series
  for (int i = rank; i < N; i += ranks)
    x[n++] = 1.0 / (i + 1);

  double sum;
  const ulpsum_status status = ulpsum_mpi_sum(x, n, ULPSUM_F64, NULL, &sum, MPI_COMM_WORLD);
  if (status)
    fprintf(stderr, "%s\n", ulpsum_status_message(status));
  else if (rank == 0)
    printf("%.17g\n", sum);
  MPI_Finalize();
  return status != ULPSUM_OK;
}
