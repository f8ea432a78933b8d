// Finite-element assembly: each element adds its load to its two nodes. With atomicAdd the sums change from
// run to run. The three lines marked "exact" make them repeatable, and correctly rounded.
#include <cstdio>
#include <set>
#include <ulpsum_device.cuh>
#include <vector>

constexpr int NODES = 64, ELEMENTS = 1 << 20, THREADS = 256, RUNS = 10;

__device__ float load_on(int element) { return sinf((float)element) - 0.00002f; }

__global__ void assemble(float *forces) {
  const int element = blockIdx.x * THREADS + threadIdx.x;
  for (int node = element; node < element + 2; node++)
    atomicAdd(forces + node % NODES, load_on(element));
}

__global__ void assemble(ulpsum_cells<float> forces) { // exact
  const int element = blockIdx.x * THREADS + threadIdx.x;
  for (int node = element; node < element + 2; node++)
    forces.add(node % NODES, load_on(element)); // exact
}

__global__ void read_out(ulpsum_cells<float> cells, float *forces) {
  forces[threadIdx.x] = cells.sum(threadIdx.x); // exact
}

int main() {
  float *forces;
  ulpsum_cells<float> cells = {nullptr, NODES};
  if (cudaMalloc(&forces, NODES * sizeof *forces) || cudaMalloc(&cells.memory, cells.bytes(NODES))) {
    puts("Skipped: there is no GPU.");
    return 77;
  }
  std::set<std::vector<float>> answers[2];
  for (int run = 0; run < 2 * RUNS; run++) {
    cudaMemset(forces, 0, NODES * sizeof *forces);
    cudaMemset(cells.memory, 0, cells.bytes(NODES));
    if (run < RUNS) {
      assemble<<<ELEMENTS / THREADS, THREADS>>>(forces);
    } else {
      assemble<<<ELEMENTS / THREADS, THREADS>>>(cells);
      read_out<<<1, NODES>>>(cells, forces);
    }
    std::vector<float> answer(NODES);
    if (cudaMemcpy(answer.data(), forces, NODES * sizeof *forces, cudaMemcpyDeviceToHost))
      return 1;
    answers[run / RUNS].insert(answer);
  }
  printf("Answers in %d runs: %zu from atomicAdd, and %zu from the cells.\n", RUNS, answers[0].size(),
         answers[1].size());
  return answers[1].size() != 1;
}
