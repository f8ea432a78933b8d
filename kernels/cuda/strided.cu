// Full exact sums of strided values: of a whole array, and of the results that axes.cu could not certify.
#include "kernels/cuda/axes.cuh"
#include "kernels/cuda/exact.cuh"

namespace {

template <ulpsum_type T> struct StridedSource : ArraySource<T> {
  using Array = ArraySource<T>;
  const char *first;
  const walk &steps;

  __device__ StridedSource(const char *start, const walk &w)
      : Array(nullptr, w.count), first(start), steps(w) {}

  __device__ typename Array::Share load(size_t chunk) const {
    typename Array::Share share;
#pragma unroll
    for (int p = 0; p < EXACT_LOADS; p++)
      share.packs[p] = Array::Wide::gather([&](int k) {
        const size_t i = chunk * Array::CHUNK + (p * Array::PACKED + k) * EXACT_THREADS + threadIdx.x;
        return i < steps.count ? *(const Bits<T> *)(first + offset_of(steps, i)) : (Bits<T>)sign_bit(T);
      });
    return share;
  }
};

// Block (x, y) looks after a run of the results. With few results, gridDim.y blocks share each one.
template <ulpsum_type T>
__global__ void __launch_bounds__(EXACT_THREADS, 2)
    strided_kernel(const __grid_constant__ reduction r, bool only_doubted, Scratch *scratch, Destination to) {
  using Layout = LayoutFor<T>;
  __shared__ Counters<Layout> counters;
  __shared__ unsigned doubted[EXACT_THREADS], doubted_count;
  await_earlier_work();
  if (only_doubted && !scratch->has_doubts)
    return;
  counters.clear();

  const size_t each = ceil_div(r.kept.count, gridDim.x), end = MIN((blockIdx.x + 1) * each, r.kept.count);
  for (size_t start = blockIdx.x * each; start < end; start += EXACT_THREADS) {
    __syncthreads();
    if (threadIdx.x == 0)
      doubted_count = 0;
    __syncthreads();
    const size_t mine = start + threadIdx.x;
    if (mine < end && (!only_doubted ||
                       load_bits(to.result, locate(&r.kept, mine, 0).result, to.type) == doubt_mark(to.type)))
      doubted[atomicAdd(&doubted_count, 1)] = threadIdx.x;
    __syncthreads();
    for (unsigned k = 0; k < doubted_count; k++) {
      const position p = locate(&r.kept, start + doubted[k], 0);
      int64_t row_sum =
          sum_chunks(StridedSource<T>(r.first + p.bytes, r.summed), blockIdx.y, gridDim.y, counters);
      const unsigned slot = gridDim.y > 1 ? blockIdx.x : 0;
      if (gather_rows<Layout>(row_sum, scratch->row_total[slot], &scratch->tickets[slot], gridDim.y))
        to.finish<Layout>(row_sum, p.result);
      __syncthreads();
    }
  }
  if (only_doubted && is_last_block(&scratch->ticket, gridDim.x * gridDim.y) && threadIdx.x == 0)
    scratch->has_doubts = 0;
}

} // namespace

ulpsum_status ulps_cuda_strided(const Call &call, const reduction &r, bool only_doubted, uint64_t divisor,
                                ulpsum_accumulator *total) {
  const size_t resident = resident_exact_blocks(call.workspace), results = r.kept.count;
  const size_t chunks = ceil_div(r.summed.count * type_bytes(r.type), EXACT_THREADS * EXACT_LOADS * 16);
  const size_t shares = results > MAX_SHARED_RESULTS ? 1 : MIN(chunks, resident / MIN(results, 8));
  const dim3 blocks = shares > 1 ? dim3(results, shares) : dim3(MIN(results, resident));
  const Destination to = {r.summed.count, divisor, call.result, call.plan.result, total};
  WITH_TYPE(r.type, return launch(call, strided_kernel<TYPE>, blocks, EXACT_THREADS, r, only_doubted,
                                  call.workspace->scratch, to));
}
