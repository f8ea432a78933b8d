// Contraction and absorption, in a finite-element update. nvcc fuses a*b + c unless told --fmad=false,
// and cancellation makes that one rounding visible. Then small loads vanish beside a large one.
#include "common.cuh"

constexpr int ELEMENTS = 100;
constexpr double STIFFNESS = 2.1e11 / 3;

__host__ __device__ double force(const double *u, int e, bool stable) {
  return stable ? STIFFNESS * (u[e + 1] - u[e]) : STIFFNESS * u[e + 1] - STIFFNESS * u[e];
}

__global__ void forces_on_gpu(const double *u, double *f, bool stable) {
  f[threadIdx.x] = force(u, threadIdx.x, stable);
}

static void save_forces(const std::vector<double> &u, bool stable) {
  std::vector<double> cpu(ELEMENTS);
  double *gpu = to_gpu(cpu);
  forces_on_gpu<<<1, ELEMENTS>>>(to_gpu(u), gpu, stable);
  for (int e = 0; e < ELEMENTS; e++)
    cpu[e] = force(u.data(), e, stable);
  save("cpu.txt", cpu);
  save("gpu.txt", from_gpu(gpu, ELEMENTS));
}

int main() {
  need_gpu();
  std::vector<double> u(ELEMENTS + 1, 650);
  for (int node = 1; node <= ELEMENTS; node++)
    u[node] = u[node - 1] + 1e-11 * (1 + drand48());
  save_forces(u, false);
  ulpsum("diff cpu.txt gpu.txt", 1);

  puts("\nThe cure: subtract first, which leaves nothing to fuse and nothing to cancel.");
  save_forces(u, true);
  ulpsum("diff --max-ulps 0 cpu.txt gpu.txt");

  puts("\nAbsorption: 10000 loads of -0.00002 on a node that holds 650, in f32.");
  std::vector<float> loads(10001, -0.00002f);
  loads[0] = 650;
  float cpu = 0;
  for (const float load : loads)
    cpu += load;
  ulpsum_options atomic_adds = {};
  atomic_adds.method = ULPSUM_ATOMIC;
  save("loads.txt", loads);
  ulpsum("explain loads.txt --type f32 " + text_of(cpu) + " " + text_of(sum_on_gpu(loads, atomic_adds)));

  puts("\nThe cure: the exact sum on both.");
  ulpsum("diff --type f32 --max-ulps 0 " + text_of(ulpsum_f32(loads.data(), loads.size())) + " " +
         text_of(sum_on_gpu(loads)));
}
