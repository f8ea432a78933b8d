// The second pass for short results: one thread adds up each unsure one in digits of its own.
#include "kernels/api/recount.h"
#include "kernels/cuda/exact/passes.cuh"

namespace {

constexpr int THREADS = 256, BLOCKS_PER_SM = 4, SCANNED = 16 * THREADS;

__device__ uint64_t count_alone(const reduction &r, position origin) {
  int64_t digit[ULPSUM_DIGITS];
  recount c = start_recount(&r, digit);
  for (size_t i = 0; i < r.summed.count; i++)
    recount_term(&c, &r, load_term(&r, term_at(r, origin, i)));
  return round_statistic(c.totals, r.finish, c.spare);
}

__device__ position position_of_result(const walk &kept, size_t result) {
  position p = the_origin();
  for (int d = 0; d < kept.dims; d++) {
    const axis *along = &kept.loop[d];
    p = advance(p, along, kept.dims == 1 ? result : result / along->step % along->length);
  }
  return p;
}

// Bit k is set if result first + k THREADS is unsure. All the loads are in flight together.
template <ulpsum_type T> __device__ unsigned find_marks(const void *results, size_t first, size_t count) {
  unsigned marks = 0;
#pragma unroll
  for (size_t k = 0; k < SCANNED / THREADS; k++)
    marks |= (load_bits(results, MIN(first + k * THREADS, count - 1), T) == unsure_mark(T) &&
              first + k * THREADS < count)
             << k;
  return marks;
}

// The unsure results are listed first, so that a warp has one for each thread.
__global__ void __launch_bounds__(THREADS, BLOCKS_PER_SM)
    threads_kernel(const __grid_constant__ reduction r, void *results, Scratch *scratch) {
  __shared__ uint16_t listed[SCANNED];
  __shared__ unsigned listed_count;
  await_earlier_work();
  if (!scratch->is_unsure)
    return;
  const ulpsum_type type = r.finish.result;
  for (size_t start = (size_t)blockIdx.x * SCANNED; start < r.kept.count;
       start += (size_t)gridDim.x * SCANNED) {
    __syncthreads();
    if (threadIdx.x == 0)
      listed_count = 0;
    __syncthreads();
    unsigned marks = 0;
    WITH_TYPE(type, marks = find_marks<TYPE>(results, start + threadIdx.x, r.kept.count));
    for (; marks; marks &= marks - 1)
      listed[atomicAdd(&listed_count, 1)] = (__ffs(marks) - 1) * THREADS + threadIdx.x;
    __syncthreads();
    for (unsigned k = threadIdx.x; k < listed_count; k += THREADS) {
      const position origin = position_of_result(r.kept, start + listed[k]);
      store_bits(results, origin.result, type, count_alone(r, origin));
    }
  }
  if (is_last_block(&scratch->ticket, gridDim.x) && threadIdx.x == 0)
    end_second_pass(scratch);
}

} // namespace

bool ulps_cuda_fits_a_thread(const reduction &r) {
  return r.summed.count <= THREAD_RECOUNT_TERMS && recounts_in_few_digits(&r);
}

ulpsum_status ulps_cuda_count_in_threads(const Call &call, const reduction &r) {
  const size_t blocks =
      MIN(ceil_div(r.kept.count, SCANNED), (size_t)call.workspace->multiprocessors * BLOCKS_PER_SM);
  return launch(call, threads_kernel, blocks, THREADS, r, call.result, call.workspace->scratch);
}
