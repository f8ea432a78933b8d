// The plumbing that the five examples share. They run in a scratch folder, with ulpsum on the PATH.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <string>
#include <sys/wait.h>
#include <ulpsum_cuda.h>
#include <vector>

constexpr int NO_GPU = 77; // the exit status for "skipped"

inline void check(int status, const char *doing) {
  if (status) {
    fprintf(stderr, "%s failed with status %d\n", doing, status);
    exit(1);
  }
}

inline void need_gpu() {
  int gpus = 0;
  if (cudaGetDeviceCount(&gpus) || !gpus) {
    puts("Skipped: there is no GPU.");
    exit(NO_GPU);
  }
}

template <class T> T *to_gpu(const std::vector<T> &values) {
  T *copy;
  check(cudaMalloc(&copy, values.size() * sizeof(T)), "cudaMalloc");
  check(cudaMemcpy(copy, values.data(), values.size() * sizeof(T), cudaMemcpyHostToDevice), "cudaMemcpy");
  return copy;
}

template <class T> std::vector<T> from_gpu(const T *values, size_t n) {
  std::vector<T> copy(n);
  check(cudaGetLastError(), "a kernel's launch");
  check(cudaMemcpy(copy.data(), values, n * sizeof(T), cudaMemcpyDeviceToHost), "cudaMemcpy");
  return copy;
}

inline float sum_on_gpu(const std::vector<float> &x, ulpsum_options options = {}) {
  ulpsum_workspace *workspace;
  float *values = to_gpu(x), *sum = to_gpu(std::vector<float>(1));
  check(ulpsum_cuda_create(&workspace), "ulpsum_cuda_create");
  check(ulpsum_cuda_sum(values, x.size(), ULPSUM_F32, &options, sum, workspace, nullptr), "ulpsum_cuda_sum");
  const float result = from_gpu(sum, 1)[0];
  ulpsum_cuda_destroy(workspace);
  cudaFree(values), cudaFree(sum);
  return result;
}

template <class T> std::string text_of(T value, int digits = sizeof(T) == 4 ? 9 : 17) {
  char text[40];
  snprintf(text, sizeof text, "%.*g", digits, (double)value);
  return text;
}

template <class T>
void save(const char *name, const std::vector<T> &values, size_t columns = 1, int digits = 17) {
  FILE *file = fopen(name, "w");
  check(!file, name);
  for (size_t i = 0; i < values.size(); i++)
    fprintf(file, "%s%c", text_of(values[i], digits).c_str(), (i + 1) % columns ? ',' : '\n');
  check(fclose(file), name);
}

// Shows and runs an ulpsum command, and checks its exit status.
inline void ulpsum(const std::string &arguments, int expected_status = 0) {
  printf("\n$ ulpsum %s\n", arguments.c_str());
  fflush(stdout);
  const int status = system(("ulpsum " + arguments).c_str()); // NOLINT(bugprone-command-processor)
  check(WIFEXITED(status) && WEXITSTATUS(status) == expected_status ? 0 : 1, "ulpsum");
}
