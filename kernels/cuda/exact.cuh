// Grid layer of the exact sum: any source of values, added to the counters of counters.cuh.
#pragma once

#include "algorithms/accumulator.h"
#include "kernels/cuda/counters.cuh"

// What a thread learns about special values, at about one instruction for each value it adds.
// Infinities and NaN leave nonsense in the counters, which is then never read.
struct Specials {
  uint32_t signs = ~0u; // the top bit stays set while every value has a minus sign
  unsigned seen = 0;

  __device__ unsigned flags() const { return seen | (signs >> 31 ? 0 : SEEN_PLUS); }

  template <ulpsum_type T, int N> __device__ void note_signs(const Pack<T, N> &pack) {
    signs &= pack.common_sign();
  }
};

// A source hands out its values in chunks, one to a block at a time: load(chunk) gives this thread's
// share, and add() puts that share in the counters.
template <ulpsum_type T> struct ArraySource {
  using Layout = LayoutFor<T>;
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

// Adds chunks first, first + stride, ... of the source. Thread r gets the sum of row r, and the
// SEEN_KINDS threads after the last row each get whether their flag was seen.
template <class Source>
__device__ int64_t sum_chunks(const Source &source, size_t first, size_t stride,
                              Counters<typename Source::Layout> &counters) {
  using Layout = typename Source::Layout;
  constexpr unsigned CHUNKS_PER_DRAIN = Counters<Layout>::CAPACITY / Source::CHUNK;
  static_assert(CHUNKS_PER_DRAIN > 0 && Layout::ROWS + SEEN_KINDS <= MIN(EXACT_THREADS, MAX_ROWS));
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
    Source::add(now, counters.column(), specials);
    if (++added == CHUNKS_PER_DRAIN) {
      row_sum += counters.drain();
      added = 0;
    }
  }
  row_sum += counters.drain();
#pragma unroll
  for (int kind = 0; kind < SEEN_KINDS; kind++)
    if (__syncthreads_or(specials.flags() >> kind & 1) && threadIdx.x == Layout::ROWS + kind)
      row_sum = 1;
  return row_sum;
}

// Adds up the rows of `blocks` blocks in `totals`. True for the last block, which gets the sums and
// leaves the totals zero.
template <class Layout>
__device__ bool gather_rows(int64_t &row_sum, unsigned long long *totals, unsigned *ticket, unsigned blocks) {
  if (blocks == 1)
    return true;
  if (row_sum)
    atomicAdd(totals + threadIdx.x, (unsigned long long)row_sum);
  if (!is_last_block(ticket, blocks))
    return false;
  if (threadIdx.x < Layout::ROWS + SEEN_KINDS) {
    row_sum = (int64_t)totals[threadIdx.x];
    totals[threadIdx.x] = 0;
  }
  return true;
}

// What becomes of an exact sum of `count` values.
struct Destination {
  uint64_t count, divisor;
  void *result;
  ulpsum_type type;
  ulpsum_accumulator *total; // if not null, the sum is added to this and not rounded

  template <class Layout> __device__ void finish(int64_t row_sum, size_t index) const {
    constexpr bool PRODUCTS = Layout::LEAST < SUM_LEAST;
    __shared__ int64_t digit[PRODUCTS ? DOT_DIGITS : ULPSUM_DIGITS];
    __shared__ bool flag[SEEN_KINDS];
    const digits d = PRODUCTS ? dot_digits(digit) : sum_digits(digit);
    if (threadIdx.x - Layout::ROWS < SEEN_KINDS)
      flag[threadIdx.x - Layout::ROWS] = row_sum != 0;
    const extent used = rows_to_digits<Layout>(row_sum, d);
    if (threadIdx.x != 0)
      return;
    unsigned seen = 0;
#pragma unroll
    for (int kind = 0; kind < SEEN_KINDS; kind++)
      seen |= (unsigned)flag[kind] << kind;
    if (!total) {
      store_bits(result, index, type, round_total(d, used, seen, count, divisor, type));
      return;
    }
    for (int i = used.low; i < used.high && !(seen & SEEN_NONFINITE); i++)
      total->digit[i] += digit[i];
    total->seen |= seen;
    total->count += count;
    accumulator_note(total, 3 * DIGIT_BITS / Layout::WIDTH);
  }
};

template <class Source>
__global__ void EXACT_BOUNDS exact_kernel(Source source, Scratch *scratch, Destination to) {
  using Layout = typename Source::Layout;
  __shared__ Counters<Layout> counters;
  counters.clear();
  await_earlier_work();
  int64_t row_sum = sum_chunks(source, blockIdx.x, gridDim.x, counters);
  if (gather_rows<Layout>(row_sum, scratch->row_total[0], &scratch->ticket, gridDim.x))
    to.finish<Layout>(row_sum, 0);
}

// As many blocks as the card runs at once.
inline size_t resident_exact_blocks(const ulpsum_workspace *w) {
  return (size_t)w->multiprocessors * MIN(EXACT_BLOCKS_PER_SM, w->threads_per_multiprocessor / EXACT_THREADS);
}

template <class Source> ulpsum_status launch_exact(const Call &call, Source source, Destination to) {
  const size_t blocks = MIN(source.chunks(), resident_exact_blocks(call.workspace));
  return launch(call, exact_kernel<Source>, MAX(blocks, 1), EXACT_THREADS, source, call.workspace->scratch,
                to);
}
