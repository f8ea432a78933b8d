// The second pass for any reduction: a block, or several, counts each result that needs it.
#include "kernels/cuda/exact/any_counter.cuh"

namespace {

constexpr int BLOCKS_PER_SM = 2;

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
        return i < steps.count ? *(const Bits<T> *)(first + position_in(steps, i).bytes[THE_VALUES])
                               : (Bits<T>)sign_bit(T);
      });
    return share;
  }
};

template <ulpsum_type T> struct PlainCounter {
  using Layout = LayoutFor<T>;

  static __device__ bool is_settled_before(const reduction &, Destination to, const Scratch *scratch) {
    return to.only_unsure && !scratch->is_unsure;
  }

  static __device__ void count(const Job &job) {
    __shared__ Counters<Layout> counters;
    counters.clear();
    const StridedSource<T> source(job.r.first[THE_VALUES] + job.terms.origin.bytes[THE_VALUES], job.r.summed);
    int64_t row_sum = sum_chunks(source, blockIdx.y, gridDim.y, counters);
    if (gather_rows<Layout>(row_sum, job.rows, job.ticket, gridDim.y))
      finish_one_total<Layout>(row_sum, job.r.summed.count, job.r.finish, job.to, job.terms.origin.result);
  }
};

// Block (x, y) looks after a run of the results. With few results, gridDim.y blocks share each one.
template <class Counter>
__global__ void __launch_bounds__(EXACT_THREADS, BLOCKS_PER_SM)
    results_kernel(const __grid_constant__ reduction r, Scratch *scratch, Destination to) {
  __shared__ unsigned listed[EXACT_THREADS], listed_count;
  await_earlier_work();
  if (Counter::is_settled_before(r, to, scratch))
    return;

  const ulpsum_type type = r.finish.result;
  const size_t each = ceil_div(r.kept.count, gridDim.x), end = MIN((blockIdx.x + 1) * each, r.kept.count);
  const unsigned slot = gridDim.y > 1 ? blockIdx.x : 0;
  for (size_t start = blockIdx.x * each; start < end; start += EXACT_THREADS) {
    __syncthreads();
    if (threadIdx.x == 0)
      listed_count = 0;
    __syncthreads();
    const size_t mine = start + threadIdx.x;
    if (mine < end && (!to.only_unsure || to.shares ||
                       load_bits(to.results, position_in(r.kept, mine).result, type) == unsure_mark(type)))
      listed[atomicAdd(&listed_count, 1)] = threadIdx.x;
    __syncthreads();
    for (unsigned k = 0; k < listed_count; k++) {
      Counter::count({r,
                      {position_in(r.kept, start + listed[k]), 0, r.summed.count},
                      blockIdx.y,
                      gridDim.y,
                      {scratch->row_total[slot]},
                      &scratch->tickets[slot],
                      to});
      __syncthreads();
    }
  }
  if (to.only_unsure && is_last_block(&scratch->ticket, gridDim.x * gridDim.y) && threadIdx.x == 0)
    end_second_pass(scratch);
}

} // namespace

ulpsum_status ulps_cuda_count_results(const Call &call, const reduction &r, Destination to) {
  constexpr size_t CHUNK_BYTES = EXACT_THREADS * EXACT_LOADS * 16, LIKELY_UNSURE = 8;
  const size_t resident = (size_t)call.workspace->multiprocessors * BLOCKS_PER_SM, results = r.kept.count;
  const size_t chunks = ceil_div(r.summed.count * type_bytes(r.type), CHUNK_BYTES);
  const size_t shares =
      results > MAX_SHARED_RESULTS ? 1 : MIN(chunks, resident / MIN(results, LIKELY_UNSURE));
  const dim3 blocks = shares > 1 ? dim3(results, shares) : dim3(MIN(results, resident));
  auto kernel = results_kernel<AnyCounter>;
  if (is_plain(&r))
    WITH_TYPE(r.type, kernel = results_kernel<PlainCounter<TYPE>>);
  return launch(call, kernel, blocks, EXACT_THREADS, r, call.workspace->scratch, to);
}
