! Checks the module on any number of ranks. With an argument, it makes that mistake instead.
program fortran_sums
  use, intrinsic :: iso_fortran_env, only: real32, real64, real128
  use, intrinsic :: ieee_exceptions
  use mpi
  use ulpsum
  implicit none
  real(real64) :: x(6, 5, 4), area(6, 5)
  real(real32) :: single(6, 5, 4)
  real(real64), allocatable :: none(:)
  logical :: shown(6, 5, 4), raised(3)
  character(20) :: mistake
  integer :: rank, ranks, error, i, k

  call MPI_Init(error)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
  call MPI_Comm_size(MPI_COMM_WORLD, ranks, error)
  ! These span so few bits that real128 adds them, and their products, exactly.
  single = reshape([(sin(real(i))*2.0**mod(i, 20), i=1, size(single))], shape(single))
  x = single*(1 + 2.0_real64**(-20))
  area = 1 + abs(cos(single(:, :, 1)))
  shown = single > -100

  call get_command_argument(1, mistake)
  if (mistake == 'mask') print *, exact_sum(x, shown(:5, :, :))
  if (mistake == 'weights') print *, exact_sum(x, weights=nint(area))
  if (mistake == 'rank') print *, global_exact_sum(x, MPI_COMM_WORLD, shown(:6 - rank, :, :))

  call check(exact_sum(x) == real(sum(wide(x)), real64), 1)
  call check(exact_sum(single) == real(sum(real(single, real128)), real32), 2)
  call check(exact_sum(x(6:1:-2, 2:, 3), shown(6:1:-2, 2:, 3)) == &
             real(sum(wide(x(6:1:-2, 2:, 3)), shown(6:1:-2, 2:, 3)), real64), 3)
  call check(exact_sum(single, shown, area) == real(sum(single*wide(spread(area, 3, 4)), shown), real32), 4)
  call check(exact_sum(x, weights=single) == real(sum(wide(x)*single), real64), 5)
  call check(exact_sum([1e30, 1.0, -1e30]) == 1 .and. exact_sum(3d0, .true., 2.0) == 6, 6)
  call check(exact_sum(x, .false.) == 0 .and. exact_sum(x(3:1, :, 3:1)) == 0, 7)
  allocate (none(3:1))
  call check(exact_sum(none, none > 0, none) == 0, 8)

  i = rank + 1 ! with over six ranks, some have no values
  call check(global_exact_sum(single(i::ranks, :, :), MPI_COMM_WORLD) == exact_sum(single), 9)
  call check(all(global_exact_sums(x(i::ranks, :, :), MPI_COMM_WORLD, shown(i::ranks, :, :)) == &
                 [(exact_sum(x(:, :, k), shown(:, :, k)), k=1, 4)]), 10)
  call check(all(global_exact_sums(single(i::ranks, :, :), MPI_COMM_WORLD, weights=area(i::ranks, :)) == &
                 [(exact_sum(single(:, :, k), weights=area), k=1, 4)]), 11)
  call check(all(global_exact_sums([1d0, 2d0], MPI_COMM_WORLD) == [ranks, 2*ranks]), 12)
  call ieee_get_flag(ieee_usual, raised)
  call check(.not. any(raised), 13)
  if (rank == 0) print '(a)', 'right'
  call MPI_Finalize(error)

contains

  elemental real(real128) function wide(value)
    real(real64), intent(in) :: value
    wide = value
  end function

  subroutine check(holds, number)
    logical, intent(in) :: holds
    integer, intent(in) :: number
    if (.not. holds) error stop number
  end subroutine
end program
