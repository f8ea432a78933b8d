// Not rounding at all: sums over pairwise distances are far off, and the square root gets the blame.
#include "common.cuh"

constexpr int POINTS = 200;

__host__ __device__ float distance_sum(const float *x, const float *y, int i, bool slip, bool fast_root) {
  float sum = 0;
  for (int j = 0; j < POINTS; j++) {
    const float dx = x[i] - x[j], dy = y[slip ? j : i] - y[j], square = fmaf(dx, dx, dy * dy);
#ifdef __CUDA_ARCH__
    if (fast_root && square > 0) {
      sum += square * rsqrtf(square);
      continue;
    }
#endif
    sum += sqrtf(square);
  }
  return (void)fast_root, sum;
}

__global__ void sums_on_gpu(const float *x, const float *y, float *sums, bool slip, bool fast_root) {
  sums[threadIdx.x] = distance_sum(x, y, threadIdx.x, slip, fast_root);
}

int main() {
  need_gpu();
  std::vector<float> x(POINTS), y(POINTS), cpu(POINTS);
  for (int i = 0; i < POINTS; i++) {
    x[i] = (float)drand48();
    y[i] = (float)(40 * drand48());
  }
  for (int i = 0; i < POINTS; i++)
    cpu[i] = distance_sum(x.data(), y.data(), i, false, false);
  save("cpu.txt", cpu);

  const auto run = [&, sums = to_gpu(cpu)](const char *name, bool slip, bool fast_root) {
    sums_on_gpu<<<1, POINTS>>>(to_gpu(x), to_gpu(y), sums, slip, fast_root);
    save(name, from_gpu(sums, POINTS));
  };
  run("gpu.txt", true, true);
  ulpsum("diff --type f32 cpu.txt gpu.txt", 1);

  puts("\nIs it the square root? With sqrtf for x * rsqrtf(x), only the last bits move.");
  run("gpu_sqrtf.txt", true, false);
  ulpsum("diff --type f32 gpu.txt gpu_sqrtf.txt");

  puts("\nThe cure: y[i] where y[j] was typed.");
  run("gpu.txt", false, false);
  ulpsum("diff --type f32 --max-ulps 0 cpu.txt gpu.txt");
}
