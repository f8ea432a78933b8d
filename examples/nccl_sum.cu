// An exact sum over all the GPUs of one machine, with NCCL's ordinary integer all-reduce.
//   nvcc nccl_sum.cu $(pkg-config --cflags --libs ulpsum_cuda) -lnccl && ./a.out
#include <cstdio>
#include <cstdlib>
#include <nccl.h>
#include <ulpsum_cuda.h>
#include <vector>

#define CHECK(call)                                                                                          \
  if (const int status = (call))                                                                             \
  fprintf(stderr, "%s failed with status %d\n", #call, status), exit(1)

constexpr int N = 1000000;

struct Memory {
  double x[N], sum;
  ulpsum_accumulator total;
  int64_t vector[ULPSUM_VECTOR_LENGTH];
};

int main() {
  int gpus = 0;
  CHECK(cudaGetDeviceCount(&gpus));
  std::vector<ncclComm_t> comm(gpus);
  std::vector<Memory *> on(gpus);
  std::vector<ulpsum_workspace *> workspace(gpus);
  CHECK(ncclCommInitAll(comm.data(), gpus, nullptr));

  for (int g = 0; g < gpus; g++) {
    std::vector<double> share; // of the harmonic series
    for (int i = g; i < N; i += gpus)
      share.push_back(1.0 / (i + 1));
    CHECK(cudaSetDevice(g));
    CHECK(cudaMalloc(&on[g], sizeof(Memory)));
    CHECK(cudaMemset(on[g], 0, sizeof(Memory)));
    CHECK(cudaMemcpy(on[g]->x, share.data(), share.size() * sizeof(double), cudaMemcpyHostToDevice));
    CHECK(ulpsum_cuda_create(&workspace[g]));
    CHECK(ulpsum_cuda_add(&on[g]->total, on[g]->x, share.size(), ULPSUM_F64, workspace[g], nullptr));
    CHECK(ulpsum_cuda_export(&on[g]->total, on[g]->vector, nullptr));
  }

  CHECK(ncclGroupStart());
  for (int g = 0; g < gpus; g++)
    CHECK(ncclAllReduce(on[g]->vector, on[g]->vector, ULPSUM_VECTOR_LENGTH, ncclInt64, ncclSum, comm[g],
                        nullptr));
  CHECK(ncclGroupEnd());

  for (int g = 0; g < gpus; g++) {
    double sum;
    CHECK(cudaSetDevice(g));
    CHECK(ulpsum_cuda_import(&on[g]->total, on[g]->vector, nullptr, nullptr));
    CHECK(ulpsum_cuda_round(&on[g]->total, ULPSUM_F64, &on[g]->sum, nullptr));
    CHECK(cudaMemcpy(&sum, &on[g]->sum, sizeof sum, cudaMemcpyDeviceToHost));
    printf("%.17g on GPU %d\n", sum, g);
    ulpsum_cuda_destroy(workspace[g]);
    CHECK(cudaFree(on[g]));
    CHECK(ncclCommDestroy(comm[g]));
  }
}
