! Two global sums in one message. Any number of ranks prints the same bits.
program global_sums
  use mpi_f08
  use ulpsum
  implicit none
  double precision, allocatable :: cells(:), fields(:, :), totals(:)
  integer :: rank, ranks, i

  call MPI_Init()
  call MPI_Comm_rank(MPI_COMM_WORLD, rank)
  call MPI_Comm_size(MPI_COMM_WORLD, ranks)
  cells = [(i, i=1 + rank, 1000000, ranks)]
  fields = reshape([1/cells, cells], [size(cells), 2])
  totals = global_exact_sums(fields, MPI_COMM_WORLD)
  if (rank == 0) print '(2es25.17)', totals
  call MPI_Finalize()
end program
