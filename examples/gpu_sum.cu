// The smallest CUDA program.
//   nvcc gpu_sum.cu $(pkg-config --cflags --libs ulpsum_cuda) && ./a.out
#include <cstdio>
#include <ulpsum_cuda.h>

__device__ float values[3] = {1e30f, 1, -1e30f}, result;

int main() {
  ulpsum_workspace *workspace;
  ulpsum_status status = ulpsum_cuda_create(&workspace);
  void *x = nullptr, *sum = nullptr;
  cudaGetSymbolAddress(&x, values);
  cudaGetSymbolAddress(&sum, result);
  if (!status)
    status = ulpsum_cuda_sum(x, 3, ULPSUM_F32, nullptr, sum, workspace, nullptr);

  float answer = 0;
  if (status || cudaMemcpy(&answer, sum, sizeof answer, cudaMemcpyDeviceToHost))
    fprintf(stderr, "%s\n", ulpsum_status_message(status ? status : ULPSUM_CUDA_FAILED));
  else
    printf("%g\n", answer);
  ulpsum_cuda_destroy(workspace);
  return answer != 1;
}
