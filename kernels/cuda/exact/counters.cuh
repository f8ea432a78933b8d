// Thread and block layers of the exact sum. docs/exact.md has the proof.
//
// A block keeps a table of 32-bit counters in shared memory: a row for each 8 or 16 bits of the range,
// and a column for each lane of a warp. A value is split into pieces along the rows' edges, and each piece
// is one native atomic add that meets no bank conflict. So the cost does not depend on the data, and the
// table is 34 KB at most, whatever the block size: every card has room for it.
#pragma once

#include "algorithms/exact/products.h"
#include "kernels/cuda/loads.cuh"
#include "kernels/cuda/workspace.cuh"

// A layout gives: ROWS; row r's weight, 2^(LEAST + WIDTH r); and a bound 2^PIECE_BITS on any piece.
// Its add() takes the thread's column, whose counter for row r is column[r * WARP].

// For floats with PRECISION significant bits, split by floating-point additions.
template <int PRECISION> struct FloatLayout {
  static constexpr bool SPLIT = PRECISION > 11;
  static constexpr int WIDTH = 8, FIELDS = 256, HIGH_PIECE_ROW = 2;
  static constexpr int ROWS = FIELDS / WIDTH + HIGH_PIECE_ROW;
  static constexpr int LEAST = 1 - (FIELDS / 2 - 1) - PRECISION;
  static constexpr int PIECE_BITS = SPLIT ? HIGH_PIECE_ROW * WIDTH - 1 : PRECISION + WIDTH - 1;

  static __device__ void add(int *column, float x) {
    // With exponent field 8 r + s, x * scale is below 2^(s + 1) and is a multiple of 2^(1 - PRECISION).
    const uint32_t high_exponent = __float_as_uint(x) & 0x7c000000;
    const float scale = __uint_as_float(high_exponent ^ 0x7f000000);
    int *counter = column + (high_exponent >> 26) * WARP;
    // Adding 1.5 * 2^k rounds to a multiple of 2^(k - 23), and leaves that multiple in the low bits.
    constexpr float low_primer = 0x1.8p24f / (1 << PRECISION), high_primer = low_primer * 0x1p16f;
    if constexpr (SPLIT) {
      const float high = __fmaf_rn(x, scale, high_primer);
      atomicAdd(counter + HIGH_PIECE_ROW * WARP, __float_as_int(high) - __float_as_int(high_primer));
      const float low = __fmaf_rn(x, scale, high_primer - high) + low_primer;
      atomicAdd(counter, __float_as_int(low) - __float_as_int(low_primer));
    } else {
      atomicAdd(counter, __float_as_int(__fmaf_rn(x, scale, low_primer)) - __float_as_int(low_primer));
    }
  }
};

// For doubles, split by shifts: most cards are slow at double arithmetic.
struct DoubleLayout {
  static constexpr int WIDTH = 16, PIECES = 4, PRECISION = 53, LEAST = SUM_LEAST;
  static constexpr int HIGHEST_PLACE = DOUBLE_BITS - PRECISION + 1; // of the last bit, even of an infinity
  static constexpr int ROWS = HIGHEST_PLACE / WIDTH + PIECES;
  static constexpr int PIECE_BITS = PRECISION + WIDTH - 1 - (PIECES - 1) * WIDTH;

  static __device__ void add(int *column, double x) {
    const term v = decompose(double_bits(x), ULPSUM_F64);
    const unsigned place = v.exponent - LEAST, shift = place % WIDTH;
    int *counter = column + place / WIDTH * WARP;
    const uint64_t low = (uint64_t)v.mantissa << shift;
    atomicAdd(counter, (int)(low & 0xffff));
    atomicAdd(counter + WARP, (int)(low >> 16 & 0xffff));
    atomicAdd(counter + 2 * WARP, (int)(low >> 32 & 0xffff));
    atomicAdd(counter + 3 * WARP, (int)(v.mantissa >> (48 - shift)));
  }
};

// For the 106 bits of a product of doubles.
struct ProductLayout {
  static constexpr int WIDTH = 16, PIECES = 8, LEAST = PRODUCT_LEAST, PIECE_BITS = WIDTH;
  static constexpr int ROWS = 2 * DoubleLayout::HIGHEST_PLACE / WIDTH + PIECES;

  static __device__ void add(int *column, uint64_t a, uint64_t b) {
    const product p = multiply(decompose(a, ULPSUM_F64), decompose(b, ULPSUM_F64));
    const unsigned place = p.exponent - LEAST;
    int *counter = column + place / WIDTH * WARP;
    const int128 shifted = (int128)((uint128)p.mantissa << place % WIDTH);
#pragma unroll
    for (int k = 0; k < PIECES - 1; k++)
      atomicAdd(counter + k * WARP, (int)(shifted >> k * WIDTH) & 0xffff);
    atomicAdd(counter + (PIECES - 1) * WARP, (int)(shifted >> (PIECES - 1) * WIDTH));
  }
};

template <ulpsum_type T>
using LayoutFor = std::conditional_t<T == ULPSUM_F64, DoubleLayout,
                                     FloatLayout<T == ULPSUM_F32   ? 24
                                                 : T == ULPSUM_F16 ? 11
                                                                   : 8>>;

// A block's totals are a row for each thread: first the counters', then a flag for each kind of SEEN_, then
// this.
enum { SKIPPED_ROW = SEEN_KINDS, EXTRA_ROWS };

// The block's table. All of the block's threads call each function together.
template <class Layout> struct Counters {
  // The most values that the block may add between two calls of drain().
  static constexpr unsigned CAPACITY = WARP * ((1u << (31 - Layout::PIECE_BITS)) - 1);
  __align__(16) int counter[Layout::ROWS][WARP];
  unsigned long long extra[EXTRA_ROWS];

  __device__ int *column() { return &counter[0][threadIdx.x % WARP]; }

  __device__ void clear() {
    for (unsigned i = threadIdx.x; i < sizeof counter / sizeof(int4); i += blockDim.x)
      ((int4 *)counter)[i] = {};
    if (threadIdx.x < EXTRA_ROWS)
      extra[threadIdx.x] = 0;
    __syncthreads();
  }

  // Empties the table. Thread r gets the sum of row r.
  __device__ int64_t drain() {
    __syncthreads();
    int64_t sum = 0;
    if (threadIdx.x < Layout::ROWS) {
#pragma unroll
      for (unsigned k = 0; k < WARP / 4; k++) {
        int4 &four = ((int4 *)counter[threadIdx.x])[(k + threadIdx.x) % (WARP / 4)]; // staggered over banks
        sum += (int64_t)four.x + four.y + four.z + four.w;
        four = {};
      }
    }
    __syncthreads();
    return sum;
  }
};

// Turns the rows' sums, one in each thread, into digits in shared memory, and returns their extent.
template <class Layout> __device__ extent rows_to_digits(int64_t row_sum, digits d) {
  constexpr int ROWS_PER_DIGIT = DIGIT_BITS / Layout::WIDTH;
  __shared__ spread spreads[Layout::ROWS];
  __shared__ extent used;
  const int place = Layout::LEAST - d.least, me = (int)threadIdx.x;
  if (me < Layout::ROWS)
    spreads[me] = spread_term(row_sum, (place + Layout::WIDTH * me) % DIGIT_BITS);
  if (me == 0)
    used = {d.length, 0};
  __syncthreads();
  if (me < d.length) {
    // Digit i takes part p of the rows that start in digit i - p.
    const int first = (me - place / DIGIT_BITS) * ROWS_PER_DIGIT - place % DIGIT_BITS / Layout::WIDTH;
    int64_t sum = 0;
#pragma unroll
    for (int part = 0; part < 3; part++)
#pragma unroll
      for (int k = 0; k < ROWS_PER_DIGIT; k++) {
        const unsigned row = first - part * ROWS_PER_DIGIT + k;
        sum += row < Layout::ROWS ? spreads[row].part[part] : 0;
      }
    d.digit[me] = sum;
    if (sum) {
      atomicMin(&used.low, me);
      atomicMax(&used.high, me + 1);
    }
  }
  __syncthreads();
  return {MIN(used.low, used.high), used.high};
}
