// Uses ulpsum_device.cuh as a user's kernels would. test_device_header.c checks what these give.
#include "tests/kernels/device_header.h"

#include <ulpsum_device.cuh>
#include <vector>

namespace {

constexpr int THREADS = 96, ITEMS = 3;

// Thread i adds value i, again and again, to cell 1 of 3.
template <class T> __global__ void add_to_cell(const T *x, size_t n, int repeats, ulpsum_cells<T> cells) {
  const size_t i = (size_t)blockIdx.x * THREADS + threadIdx.x;
  for (int k = 0; i < n && k < repeats; k++)
    cells.add(1, x[i]);
}

template <class T> __global__ void read_cell(ulpsum_cells<T> cells, T *sum) { *sum = cells.sum(1); }

template <class T> __global__ void sum_in_team(const T *x, int n, team who, T *sum) {
  __shared__ typename ulpsum_warp_reduce<T>::TempStorage of_warps[THREADS / 32];
  __shared__ typename ulpsum_block_reduce<T, THREADS>::TempStorage of_block;
  const int rank = threadIdx.y * blockDim.x + threadIdx.x;
  T items[ITEMS];
  for (int k = 0; k < ITEMS; k++) {
    const int i = who == WARP_TEAM ? rank % 32 : k * THREADS + rank;
    items[k] = x[i < n ? i : n];
  }
  const T mine = who == WARP_TEAM    ? ulpsum_warp_reduce<T>(of_warps[rank / 32]).Sum(items[0], n)
                 : who == BLOCK_TEAM ? ulpsum_block_reduce<T, THREADS>(of_block).Sum(items[0], n)
                                     : ulpsum_block_reduce<T, THREADS>(of_block).Sum(items);
  if (rank == (who == WARP_TEAM ? 32 : 0))
    *sum = mine;
}

template <class T> void sum_in_cell(const T *x, size_t n, int repeats, void *memory, T *sum) {
  const ulpsum_cells<T> cells = {memory, 3};
  cudaMemset(memory, 0, cells.bytes(cells.count));
  add_to_cell<<<n / THREADS + 1, THREADS>>>(x, n, repeats, cells);
  read_cell<<<1, 1>>>(cells, sum);
}

// The additions without atomics, and the rounding, run on the host too.
template <class T> void sum_on_host(const T *x, size_t n, T *sum) {
  std::vector<long long> words(ulpsum_cells<T>::bytes(1) / sizeof(long long));
  for (size_t i = 0; i < n; i++) {
    const ulpsum_detail::addend parts = ulpsum_detail::take_apart(x[i]);
    words[parts.digit] += parts.piece[0];
    words[parts.digit + 1] += parts.piece[1];
    words.back() |= parts.flags;
  }
  *sum = ulpsum_cells<T>{words.data(), 1}.sum(0);
}

} // namespace

void header_sum_in_cell(const void *x, size_t n, int repeats, bool are_doubles, void *memory, void *sum) {
  if (are_doubles)
    sum_in_cell((const double *)x, n, repeats, memory, (double *)sum);
  else
    sum_in_cell((const float *)x, n, repeats, memory, (float *)sum);
}

void header_sum_in_team(const void *x, int n, team who, bool are_doubles, void *sum) {
  if (are_doubles)
    sum_in_team<<<1, dim3(THREADS / 2, 2)>>>((const double *)x, n, who, (double *)sum);
  else
    sum_in_team<<<1, dim3(THREADS / 2, 2)>>>((const float *)x, n, who, (float *)sum);
}

void header_sum_on_host(const void *x, size_t n, bool are_doubles, void *sum) {
  if (are_doubles)
    sum_on_host((const double *)x, n, (double *)sum);
  else
    sum_on_host((const float *)x, n, (float *)sum);
}

static_assert(ulpsum_cells<float>::bytes(1) == 88 && ulpsum_cells<double>::bytes(1) == 544,
              "as the header says");
