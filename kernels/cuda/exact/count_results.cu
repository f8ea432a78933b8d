// The second pass for any reduction: a block, or several, counts each result that needs it.
#include "algorithms/exact/moments.h"
#include "kernels/cuda/exact/counting.cuh"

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

// Any terms, as doubles: those of the sum, or those of the products.
template <class Counted> struct AnySource {
  using Layout = Counted;
  static constexpr unsigned EACH = 2, CHUNK = EACH * EXACT_THREADS;
  struct Share {
    RawTerm terms[EACH];
    size_t first;
  };

  const reduction &r;
  position origin;

  __device__ size_t chunks() const { return ceil_div(r.summed.count, CHUNK); }

  __device__ Share load(size_t chunk) const {
    Share share = {{}, chunk * CHUNK + threadIdx.x};
#pragma unroll
    for (unsigned k = 0; k < EACH; k++)
      if (share.first + k * EXACT_THREADS < r.summed.count)
        share.terms[k] = RawTerm::load(r, origin, share.first + k * EXACT_THREADS);
    return share;
  }

  __device__ void add(const Share &share, int *column, Specials &specials) const {
#pragma unroll
    for (unsigned k = 0; k < EACH && share.first + k * EXACT_THREADS < r.summed.count; k++) {
      const RawTerm term = share.terms[k];
      const double x = value_of_any(term.x, r.type);
      const double factor = r.first[THE_WEIGHTS] ? value_of_any(term.weight, r.weight_type) : x;
      if (!term.counts(r)) {
        specials.skipped++;
      } else if constexpr (std::is_same_v<Layout, ProductLayout>) {
        specials.seen |= classify_product(double_bits(x), double_bits(factor), ULPSUM_F64);
        Layout::add(column, double_bits(x), double_bits(factor));
      } else {
        specials.seen |= classify(double_bits(factor), ULPSUM_F64);
        Layout::add(column, factor);
      }
    }
  }
};

// One result, of which this block takes a share if gridDim.y > 1.
struct Job {
  const reduction &r;
  position origin;
  SharedRows rows;
  unsigned *ticket;
  Destination to;
};

template <ulpsum_type T> struct PlainCounter {
  using Layout = LayoutFor<T>;

  static __device__ bool is_settled_before(const reduction &, Destination to, const Scratch *scratch) {
    return to.only_unsure && !scratch->is_unsure;
  }

  static __device__ void count(const Job &job) {
    __shared__ Counters<Layout> counters;
    counters.clear();
    const StridedSource<T> source(job.r.first[THE_VALUES] + job.origin.bytes[THE_VALUES], job.r.summed);
    int64_t row_sum = sum_chunks(source, blockIdx.y, gridDim.y, counters);
    if (gather_rows<Layout>(row_sum, job.rows, job.ticket, gridDim.y))
      finish_one_total<Layout>(row_sum, job.r.summed.count, job.r.finish, job.to, job.origin.result);
  }
};

struct AnyCounter {
  static __device__ bool is_settled_before(const reduction &r, Destination to, Scratch *scratch) {
    return is_settled<true>(to, r.finish, r.summed.count, r.skips_nan, scratch);
  }

  // The two tables take turns in the same memory.
  template <class Layout> static __device__ int64_t count_rows(const Job &job, Counters<Layout> &counters) {
    __syncthreads();
    counters.clear();
    return sum_chunks(AnySource<Layout>{job.r, job.origin}, blockIdx.y, gridDim.y, counters);
  }

  // Squares and products do not mix. Nothing can be returned from here, so the moments become NaN.
  static __device__ void add_products(ulpsum_moments *moments, Total<ProductLayout> &products, terms kind) {
    for (int i = 0; i < PRODUCT_DIGITS && !(products.seen() & SEEN_NONFINITE); i++)
      moments->digit[i] += products.digit[i];
    carry(product_digits(moments->digit));
    const unsigned spoiled = moments_take(moments, kind) ? 0 : SEEN_NAN;
    moments->seen |= products.seen() | spoiled;
    moments->sum.seen |= spoiled;
    moments->terms = kind;
  }

  static __device__ __noinline__ void finish(const Job &job, int64_t sum_row, int64_t product_row) {
    __shared__ Total<DoubleLayout> sum;
    __shared__ Total<ProductLayout> products;
    __shared__ int64_t spare[SPARE_DIGITS];
    const extent used = sum.read(sum_row);
    products.read(product_row);
    if (threadIdx.x != 0)
      return;
    const formula f = job.r.finish;
    const uint64_t count = job.r.summed.count - (has_sum(f.needs) ? sum.extra : products.extra)[SKIPPED_ROW];
    if (job.to.moments && count)
      add_products(job.to.moments, products, f.needs);
    if (job.to.total)
      sum.add_to(job.to.total, used, count);
    else
      store_bits(job.to.results, job.origin.result, f.result,
                 round_statistic({sum.all(), products.all(), sum.seen(), products.seen(), count}, f, spare));
  }

  static __device__ void count(const Job &job) {
    __shared__ union {
      Counters<DoubleLayout> of_sum;
      Counters<ProductLayout> of_products;
    } counters;
    const terms kind = job.r.finish.needs;
    int64_t sum_row = has_sum(kind) ? count_rows(job, counters.of_sum) : 0;
    int64_t product_row = has_products(kind) ? count_rows(job, counters.of_products) : 0;
    static_assert(DoubleLayout::ROWS + ProductLayout::ROWS + 2 * EXTRA_ROWS <= MAX_ROWS);
    const SharedRows product_rows = {job.rows.totals + DoubleLayout::ROWS + EXTRA_ROWS};
    if (gridDim.y > 1)
      product_rows.add(product_row);
    if (!gather_rows<DoubleLayout>(sum_row, job.rows, job.ticket, gridDim.y))
      return;
    finish(job, sum_row, gridDim.y > 1 ? product_rows.take<ProductLayout>() : product_row);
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
                      position_in(r.kept, start + listed[k]),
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
