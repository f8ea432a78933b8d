// Grid layer of the exact sum: any source of values, added to the counters of counters.cuh.
#pragma once

#include "algorithms/exact/accumulator.h"
#include "kernels/cuda/exact/counters.cuh"
#include "kernels/cuda/exact/shares.cuh"

// What a thread learns about special values, at about one instruction for each value it adds.
// Infinities and NaN leave nonsense in the counters, which is then never read.
struct Specials {
  uint32_t signs = ~0u; // the top bit stays set while every value has a minus sign
  unsigned seen = 0;
  uint64_t skipped = 0; // values that do not count

  __device__ unsigned flags() const { return seen | (signs >> 31 ? 0 : SEEN_PLUS); }

  template <ulpsum_type T, int N> __device__ void note_signs(const Pack<T, N> &pack) {
    signs &= pack.common_sign();
  }
};

// A source hands out its values in chunks, one to a block at a time: load(chunk) gives this thread's
// share, and add() puts that share in the counters.
template <ulpsum_type T> struct ArraySource {
  using Layout = LayoutFor<T>;
  static constexpr bool OF_DOUBLES = T == ULPSUM_F64;
  using Wide = Pack<T, 16 / sizeof(Bits<T>)>;
  static constexpr unsigned PACKED = 16 / sizeof(Bits<T>), CHUNK = EXACT_THREADS * EXACT_LOADS * PACKED;
  struct Share {
    Wide packs[EXACT_LOADS];
  };

  const Bits<T> *aligned; // the 16-byte boundary at or before the first value
  size_t begin, end;      // where the values lie from there

  __host__ __device__ ArraySource(const void *x, size_t n)
      : begin((uintptr_t)x % 16 / sizeof(Bits<T>)), end(begin + n) {
    aligned = (const Bits<T> *)x - begin;
  }

  // The same formula, with what this source implies as constants.
  static __device__ formula known(formula f) {
    return sum_formula(f.below == THE_COUNT ? THE_COUNT : JUST_ONE, f.result);
  }

  __host__ __device__ size_t chunks() const { return ceil_div(end, CHUNK); }

  __device__ Share load(size_t chunk) const {
    const size_t first = chunk * CHUNK;
    const Bits<T> *x = aligned + first;
    Share share;
    if (first >= begin && first + CHUNK <= end) {
#pragma unroll
      for (int p = 0; p < EXACT_LOADS; p++)
        share.packs[p] = Wide::load(x + (p * EXACT_THREADS + threadIdx.x) * PACKED);
    } else {
      const unsigned from = first ? 0 : begin, count = MIN(end - first, CHUNK) - from;
#pragma unroll
      for (int p = 0; p < EXACT_LOADS; p++) {
        const unsigned i = (p * EXACT_THREADS + threadIdx.x) * PACKED;
        share.packs[p] =
            Wide::gather([=](int k) { return i + k - from < count ? x[i + k] : (Bits<T>)sign_bit(T); });
      }
    }
    return share;
  }

  static __device__ void add(const Share &share, int *column, Specials &specials) {
    bool nonfinite = false;
#pragma unroll
    for (int p = 0; p < EXACT_LOADS; p++) {
      specials.note_signs(share.packs[p]);
      nonfinite |= share.packs[p].has_nonfinite();
    }
    if (nonfinite) {
#pragma unroll
      for (int i = 0; i < EXACT_LOADS * PACKED; i++)
        specials.seen |= classify(share.packs[i / PACKED].bits(i % PACKED), T);
    }
#pragma unroll
    for (int p = 0; p < EXACT_LOADS; p++)
#pragma unroll
      for (int k = 0; k < PACKED; k++)
        Layout::add(column, share.packs[p][k]);
  }
};

// Adds chunks first, first + stride, ... of the source, and returns this thread's row.
template <class Source>
__device__ int64_t sum_chunks(const Source &source, size_t first, size_t stride,
                              Counters<typename Source::Layout> &counters) {
  using Layout = typename Source::Layout;
  constexpr unsigned CHUNKS_PER_DRAIN = Counters<Layout>::CAPACITY / Source::CHUNK;
  static_assert(CHUNKS_PER_DRAIN > 0 && Layout::ROWS + EXTRA_ROWS <= MAX_ROWS);
  const size_t chunks = source.chunks();
  int64_t row_sum = 0;
  Specials specials;
  typename Source::Share share;
  if (first < chunks)
    share = source.load(first);
  for (size_t chunk = first, added = 0; chunk < chunks;) {
    const auto now = share;
    chunk += stride;
    if (chunk < chunks)
      share = source.load(chunk); // in flight while the last is added
    source.add(now, counters.column(), specials);
    if (++added == CHUNKS_PER_DRAIN) {
      row_sum += counters.drain();
      added = 0;
    }
  }
#pragma unroll
  for (int kind = 0; kind < SEEN_KINDS; kind++)
    if (__any_sync(~0u, specials.flags() >> kind & 1) && threadIdx.x % WARP == 0)
      atomicOr((unsigned *)&counters.extra[kind], 1);
  if (specials.skipped)
    atomicAdd(&counters.extra[SKIPPED_ROW], (unsigned long long)specials.skipped);
  row_sum += counters.drain();
  const unsigned extra = threadIdx.x - Layout::ROWS;
  if (extra < EXTRA_ROWS) {
    row_sum = (int64_t)counters.extra[extra];
    counters.extra[extra] = 0;
  }
  return row_sum;
}

// Where several blocks add up their rows. The last of them takes the sums, and leaves zeros.
struct SharedRows {
  unsigned long long *totals;

  __device__ void add(int64_t row_sum) const {
    if (row_sum)
      atomicAdd(totals + threadIdx.x, (unsigned long long)row_sum);
  }

  template <class Layout> __device__ int64_t take() const {
    if (threadIdx.x >= Layout::ROWS + EXTRA_ROWS)
      return 0;
    const int64_t row_sum = (int64_t)totals[threadIdx.x];
    totals[threadIdx.x] = 0;
    return row_sum;
  }
};

// True for the last of `blocks` blocks, which gets the sums of all their rows.
template <class Layout>
__device__ bool gather_rows(int64_t &row_sum, SharedRows rows, unsigned *ticket, unsigned blocks) {
  if (blocks == 1)
    return true;
  rows.add(row_sum);
  if (!is_last_block(ticket, blocks))
    return false;
  row_sum = rows.take<Layout>();
  return true;
}

// A total in digits, in shared memory. All of the block's threads read it together.
template <class Layout> struct Total {
  static constexpr bool PRODUCTS = Layout::LEAST < SUM_LEAST;
  int64_t digit[PRODUCTS ? PRODUCT_DIGITS : ULPSUM_DIGITS], extra[EXTRA_ROWS];

  __device__ digits all() { return PRODUCTS ? product_digits(digit) : sum_digits(digit); }

  __device__ extent read(int64_t row_sum) {
    if (threadIdx.x - Layout::ROWS < EXTRA_ROWS)
      extra[threadIdx.x - Layout::ROWS] = row_sum;
    return rows_to_digits<Layout>(row_sum, all());
  }

  __device__ unsigned seen() const {
    unsigned flags = 0;
#pragma unroll
    for (int kind = 0; kind < SEEN_KINDS; kind++)
      flags |= (unsigned)(extra[kind] != 0) << kind;
    return flags;
  }

  // For one thread.
  __device__ void add_to(ulpsum_accumulator *total, extent used, uint64_t count) const {
    for (int i = used.low; i < used.high && !(seen() & SEEN_NONFINITE); i++)
      total->digit[i] += digit[i];
    total->seen |= seen();
    total->count += count;
    accumulator_note(total, 3 * DIGIT_BITS / Layout::WIDTH);
  }
};

// For a sum, a mean or a dot product of `count` terms.
template <class Layout>
__device__ void finish_one_total(int64_t row_sum, size_t count, formula f, Destination to, size_t index) {
  __shared__ Total<Layout> total;
  const extent used = total.read(row_sum);
  if (threadIdx.x == 0 && to.total)
    total.add_to(to.total, used, count);
  else if (threadIdx.x == 0)
    store_bits(
        to.results, index, f.result,
        round_total(total.all(), used, total.seen(), count, f.below == THE_COUNT ? count : 1, f.result));
}

template <class Source>
__global__ void EXACT_BOUNDS counting_kernel(Source source, size_t count, formula f, Scratch *scratch,
                                             Destination to) {
  using Layout = typename Source::Layout;
  __shared__ Counters<Layout> counters;
  counters.clear();
  await_earlier_work();
  if (is_settled<Source::OF_DOUBLES>(to, Source::known(f), count, false, scratch))
    return;
  int64_t row_sum = sum_chunks(source, blockIdx.x, gridDim.x, counters);
  if (!gather_rows<Layout>(row_sum, {scratch->row_total[0]}, &scratch->ticket, gridDim.x))
    return;
  if (to.only_unsure && threadIdx.x == 0)
    end_second_pass(scratch);
  finish_one_total<Layout>(row_sum, count, f, to, 0);
}

// As many blocks as the card runs at once.
inline size_t resident_exact_blocks(const ulpsum_workspace *w) {
  return (size_t)w->multiprocessors * MIN(EXACT_BLOCKS_PER_SM, w->threads_per_multiprocessor / EXACT_THREADS);
}

template <class Source>
ulpsum_status launch_counting(const Call &call, const reduction &r, Source source, Destination to) {
  const size_t wanted = to.shares ? ceil_div(source.chunks(), STANDBY_CHUNKS) : source.chunks();
  const size_t resident = resident_exact_blocks(call.workspace);
  const size_t blocks = MIN(wanted, to.shares ? resident * 2 / 3 : resident);
  return launch(call, counting_kernel<Source>, MAX(blocks, 1), EXACT_THREADS, source, r.summed.count,
                r.finish, call.workspace->scratch, to);
}
