// The accumulator of ulpsum_cuda.h. One thread runs the very code that the host runs.
#include "algorithms/exact/accumulator.h"
#include "kernels/cuda/calls.cuh"

static __global__ void merge_kernel(ulpsum_accumulator *total, const ulpsum_accumulator *other) {
  accumulator_merge(total, other);
}

static __global__ void round_kernel(const ulpsum_accumulator *total, void *result, ulpsum_type type) {
  store_bits(result, 0, type, accumulator_round(total, 1, type));
}

static __global__ void export_kernel(const ulpsum_accumulator *total, int64_t *vector) {
  accumulator_export(total, VECTOR_TAG_V1, vector);
}

static __global__ void import_kernel(ulpsum_accumulator *total, const int64_t *vector,
                                     ulpsum_status *verdict) {
  const ulpsum_status status = accumulator_import(total, VECTOR_TAG_V1, vector);
  if (status) {
    *total = {};
    total->count = 1;
    total->seen = SEEN_NAN;
  }
  if (verdict)
    *verdict = status;
}

// With no workspace the launch does not overlap earlier work, so these kernels need not wait for it.
template <class Kernel, class Total, class Other, class... More>
static ulpsum_status in_one_thread(cudaStream_t stream, Kernel kernel, Total *total, Other *other,
                                   size_t other_alignment, More... more) {
  Call call = {};
  call.stream = stream;
  ulpsum_status status = check_pointer(total, alignof(Total));
  if (!status)
    status = check_pointer(other, other_alignment);
  return status ? status : launch(call, kernel, 1, 1, total, other, more...);
}

ulpsum_status ulpsum_cuda_merge(ulpsum_accumulator *total, const ulpsum_accumulator *other,
                                ulpsum_stream stream) {
  return in_one_thread(stream, merge_kernel, total, other, alignof(ulpsum_accumulator));
}

ulpsum_status ulpsum_cuda_round(const ulpsum_accumulator *total, ulpsum_type type, void *result,
                                ulpsum_stream stream) {
  return type_is_valid(type) ? in_one_thread(stream, round_kernel, total, result, type_bytes(type), type)
                             : ULPSUM_BAD_TYPE;
}

ulpsum_status ulpsum_cuda_export(const ulpsum_accumulator *total, int64_t *vector, ulpsum_stream stream) {
  return in_one_thread(stream, export_kernel, total, vector, sizeof *vector);
}

ulpsum_status ulpsum_cuda_import(ulpsum_accumulator *total, const int64_t *vector, ulpsum_status *verdict,
                                 ulpsum_stream stream) {
  return in_one_thread(stream, import_kernel, total, vector, sizeof *vector, verdict);
}
