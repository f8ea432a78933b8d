! Times exact_sum beside the intrinsic sum, and prints CSV.
program fortran
  use, intrinsic :: iso_fortran_env, only: int64, real64
  use ulpsum
  implicit none
  character(*), parameter :: CASES(4) = [character(22) :: 'whole', 'without a halo', 'masked', 'masked and weighted']
  integer, parameter :: SIDES(3) = [10, 100, 2000]
  real(real64), allocatable :: x(:, :), area(:, :)
  logical, allocatable :: is_sea(:, :)
  real(real64) :: mine, plain
  integer :: side, n, case

  do side = 1, size(SIDES)
    n = SIDES(side)
    allocate (x(n, n), area(n, n))
    call random_number(x)
    call random_number(area)
    is_sea = area > 0.3
    do case = 1, size(CASES)
      mine = seconds_of(.true.)
      plain = seconds_of(.false.)
      print '(3a, i0, a, i0, a, es9.3, a, es9.3, a, g0.3)', 'Fortran,', trim(CASES(case)), ',f64,', n, 'x', n, &
        ',sum,', mine, ',', plain, ',', plain/mine
    end do
    deallocate (x, area)
  end do

contains

  real(real64) function total(is_exact)
    logical, intent(in) :: is_exact
    select case (merge(case, -case, is_exact))
    case (1); total = exact_sum(x)
    case (-1); total = sum(x)
    case (2); total = exact_sum(x(2:n - 1, 2:n - 1))
    case (-2); total = sum(x(2:n - 1, 2:n - 1))
    case (3); total = exact_sum(x, is_sea)
    case (-3); total = sum(x, is_sea)
    case (4); total = exact_sum(x, is_sea, area)
    case default; total = sum(x*area, is_sea)
    end select
  end function

  ! The least time for one call. Each result goes back into the values, so that no call is left out.
  real(real64) function seconds_of(is_exact)
    logical, intent(in) :: is_exact
    integer(int64) :: started, ended, rate
    integer :: sample, k, calls
    calls = max(1000000/size(x), 1)
    seconds_of = huge(seconds_of)
    do sample = 1, 11
      call system_clock(started, rate)
      do k = 1, calls
        x(2, 2) = total(is_exact)/size(x)
      end do
      call system_clock(ended)
      seconds_of = min(seconds_of, real(ended - started, real64)/rate/calls)
    end do
  end function
end program
