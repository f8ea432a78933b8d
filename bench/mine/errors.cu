// Linked with the user's .cu file, whose copy of the CUDA runtime keeps its own last error.
extern "C" const char *ulpsum_take_cuda_error() {
  const cudaError_t error = cudaGetLastError();
  return error ? cudaGetErrorString(error) : nullptr;
}
