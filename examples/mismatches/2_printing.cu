// Printing: Gauss-Jordan elimination seems to differ, because one side wrote only six digits.
#include "common.cuh"

constexpr int ROWS = 5, COLUMNS = 2 * ROWS;

// The matrix is followed by the identity, which turns into its inverse. fma() rounds alike on both sides.
__host__ __device__ void invert(double *m) {
  for (int p = 0; p < ROWS; p++) {
    const double pivot = m[p * COLUMNS + p];
    for (int c = 0; c < COLUMNS; c++)
      m[p * COLUMNS + c] /= pivot;
    for (int r = 0; r < ROWS; r++) {
      const double factor = r == p ? 0 : m[r * COLUMNS + p];
      for (int c = 0; c < COLUMNS; c++)
        m[r * COLUMNS + c] = fma(-factor, m[p * COLUMNS + c], m[r * COLUMNS + c]);
    }
  }
}

__global__ void invert_on_gpu(double *m) { invert(m); }

int main() {
  need_gpu();
  std::vector<double> cpu(ROWS * COLUMNS);
  for (int r = 0; r < ROWS; r++) {
    for (int c = 0; c < ROWS; c++)
      cpu[r * COLUMNS + c] = drand48() + (r == c);
    cpu[r * COLUMNS + ROWS + r] = 1;
  }
  double *m = to_gpu(cpu);
  invert(cpu.data());
  invert_on_gpu<<<1, 1>>>(m);
  const std::vector<double> gpu = from_gpu(m, cpu.size());

  save("cpu.csv", cpu, COLUMNS);
  save("gpu.csv", gpu, COLUMNS, 6); // what a C++ stream prints unless told otherwise
  ulpsum("diff cpu.csv gpu.csv");

  puts("\nThe cure: 17 digits on both.");
  save("gpu.csv", gpu, COLUMNS);
  ulpsum("diff --max-ulps 0 cpu.csv gpu.csv");
}
