# Builds the examples against an installed ulpsum:
#   cmake -S examples -B /tmp/examples -DCMAKE_PREFIX_PATH=$HOME/.local && cmake --build /tmp/examples
cmake_minimum_required(VERSION 3.18)
project(ulpsum_examples C)

find_package(ulpsum REQUIRED)
find_package(OpenMP REQUIRED)

add_executable(openmp_sum openmp_sum.c)
target_link_libraries(openmp_sum ulpsum::ulpsum OpenMP::OpenMP_C)

if(TARGET ulpsum::mpi)
  add_executable(mpi_sum mpi_sum.c)
  target_link_libraries(mpi_sum ulpsum::mpi)
endif()

include(CheckLanguage)
check_language(CUDA)
if(TARGET ulpsum::cuda AND CMAKE_CUDA_COMPILER)
  set(CMAKE_CUDA_ARCHITECTURES 75)
  enable_language(CUDA)
  add_executable(gpu_sum gpu_sum.cu)
  target_link_libraries(gpu_sum ulpsum::cuda)
endif()

if(TARGET ulpsum::fortran)
  enable_language(Fortran)
  add_executable(ocean_heat ocean_heat.f90)
  target_link_libraries(ocean_heat ulpsum::fortran)
endif()
