! An area-weighted sum over the sea, without the halo of the grid.
program ocean_heat
  use ulpsum
  implicit none
  real :: heat(0:3, 0:3) = 1, area(2, 2) = 2
  logical :: is_sea(2, 2) = .true.

  heat(1, 1:2) = [1e30, -1e30]
  is_sea(2, 2) = .false.
  print '(f3.1)', exact_sum(heat(1:2, 1:2), mask=is_sea, weights=area) ! 2.0
end program
