// Correctly rounded sums inside your own CUDA kernels. Reference: docs/kernels.md.
//
// This header needs no library. It computes only with integers, so no compiler flag changes a result, not
// even
// --use_fast_math. T is float or double throughout.
#ifndef ULPSUM_DEVICE_CUH
#define ULPSUM_DEVICE_CUH

#include <stddef.h>
#include <stdint.h>
#include <string.h>

// Nothing in this namespace is for callers.
namespace ulpsum_detail {

typedef unsigned long long word;

// A cell is a fixed-point number. Word i counts units of 2^(32 i) of T's least value, and the last has flags.
template <class T> struct format {
  static_assert(T(0.5) != 0 && (sizeof(T) == 4 || sizeof(T) == 8), "T must be float or double");
  static constexpr int bits = 8 * sizeof(T);
  static constexpr int precision = bits == 32 ? 24 : 53;
  static constexpr int fields = 1 << (bits - precision);  // of the exponent
  static constexpr int pieces = bits / 32;                // words that one value is added to
  static constexpr int digits = fields / 32 + pieces + 1; // the last two take carries
  static constexpr word sign = word(1) << (bits - 1);
  static constexpr word implicit = word(1) << (precision - 1);
  static constexpr word infinity = sign - implicit;
};

enum : unsigned { seen_nan = 1, seen_infinity = 2, seen_minus_infinity = 4, seen_plus = 8 };

// A value as piece[0] + piece[1] * 2^32 units of word `digit`. Each piece is below 2^55 in size.
struct addend {
  long long piece[2];
  int digit;
  unsigned flags;
};

template <class T> __host__ __device__ inline addend take_apart(T x) {
  typedef format<T> f;
  word all = 0;
  memcpy(&all, &x, sizeof x);
  const word size = all & (f::sign - 1);
  const bool is_negative = all != size;
  if (size >= f::infinity)
    return {{0, 0}, 0, size > f::infinity ? seen_nan : is_negative ? seen_minus_infinity : seen_infinity};
  const int field = int(size >> (f::precision - 1));
  const int place = field ? field - 1 : 0;
  const word mantissa = (size & (f::implicit - 1)) | (field ? f::implicit : 0);
  const word shifted = mantissa << place % 32;
  const long long low = (long long)(f::pieces == 1 ? shifted : shifted & 0xffffffff);
  const long long high = f::pieces == 1 ? 0 : (long long)(mantissa >> (32 - place % 32));
  return {{is_negative ? -low : low, is_negative ? -high : high}, place / 32, all == f::sign ? 0 : seen_plus};
}

// Whoever makes a word wrap round carries what it lost to the word that is 2^64 times as heavy.
template <class T> __device__ inline void add_to_word(word *cell, size_t stride, int digit, long long piece) {
  for (; piece && digit < format<T>::digits; digit += 2) {
    const word before = atomicAdd(cell + digit * stride, word(piece));
    const word after = before + word(piece);
    const bool has_wrapped = (long long)((before ^ after) & (word(piece) ^ after)) < 0;
    piece = !has_wrapped ? 0 : piece < 0 ? -1 : 1;
  }
}

// Carries through the words from the least, times `sign`. Each digit of the result goes to visit(i, digit),
// and what is left over is returned: 0, or -1 if the number is negative.
template <class T, class Visit>
__host__ __device__ inline long long carry_through(const word *cell, size_t stride, long long sign,
                                                   Visit visit) {
  long long carry = 0;
  for (int i = 0; i < format<T>::digits + 2; i++) {
    const long long whole = i < format<T>::digits ? (long long)cell[i * stride] : 0;
    const long long low = carry + sign * (whole & 0xffffffff);
    visit(i, word(low) & 0xffffffff);
    carry = (low >> 32) + sign * (whole >> 32);
  }
  return carry;
}

// Keeps the three digits from the highest that is not 0, and whether any below them is not.
struct leading_digits {
  word recent[2] = {0, 0};
  bool any_older = false;
  word high = 0, low = 0; // one digit, and the two after it
  int top = -1;
  bool sticky = false;

  __host__ __device__ void take(int i, word digit) {
    if (digit) {
      high = digit;
      low = recent[0] << 32 | recent[1];
      top = i;
      sticky = any_older;
    }
    any_older |= recent[1] != 0;
    recent[1] = recent[0];
    recent[0] = digit;
  }
};

// To nearest, ties to even. Precondition: some digit is not 0.
template <class T> __host__ __device__ inline word round_size(const leading_digits &d) {
  typedef format<T> f;
  int used = 1; // bits of the highest digit
  while (d.high >> used)
    used++;
  const int length = 32 * d.top + used;
  const word leading = d.high << (64 - used) | d.low >> used;
  if (length <= f::precision)
    return leading >> (64 - length);
  if (length - f::precision >= f::fields - 2)
    return f::infinity;
  const word kept = leading >> (64 - f::precision);
  const word rest = leading << f::precision;
  const word half = word(1) << 63;
  const bool breaks_tie = d.sticky || d.low << (64 - used) || kept & 1;
  // The implicit bit, and a carry out of the rounding, each add one to the exponent field.
  return word(length - f::precision) * f::implicit + kept + (rest > half || (rest == half && breaks_tie));
}

template <class T> __host__ __device__ inline T round_cell(const word *cell, size_t stride, unsigned flags) {
  typedef format<T> f;
  const unsigned infinities = flags & (seen_infinity | seen_minus_infinity);
  word all;
  if (flags & seen_nan || infinities == (seen_infinity | seen_minus_infinity)) {
    all = f::infinity | f::implicit >> 1;
  } else if (infinities) {
    all = f::infinity | (infinities == seen_infinity ? 0 : f::sign);
  } else {
    const bool is_negative = carry_through<T>(cell, stride, 1, [](int, word) {}) < 0;
    leading_digits d;
    carry_through<T>(cell, stride, is_negative ? -1 : 1, [&d](int i, word digit) { d.take(i, digit); });
    all = d.top < 0 ? (flags & seen_plus ? 0 : f::sign) : round_size<T>(d) | (is_negative ? f::sign : 0);
  }
  T sum;
  memcpy(&sum, &all, sizeof sum);
  return sum;
}

__device__ inline unsigned lane() {
  unsigned number;
  asm("mov.u32 %0, %%laneid;" : "=r"(number));
  return number;
}

// All 32 lanes call this. They add up their values by shuffles, one word at a time, and lane 0 adds that to
// the cell.
template <class T> __device__ inline void add_from_warp(word *cell, T x, bool counts) {
  typedef format<T> f;
  const addend mine = counts ? take_apart(x) : addend{{0, 0}, 0, 0};
  for (unsigned left = __ballot_sync(~0u, mine.piece[0] || mine.piece[1]); left;) {
    const int digit = __shfl_sync(~0u, mine.digit, __ffs(left) - 1);
    left &= ~__ballot_sync(~0u, mine.digit == digit);
    for (int k = 0; k < f::pieces; k++) {
      long long total = mine.digit == digit ? mine.piece[k] : 0;
      for (int distance = 16; distance; distance /= 2)
        total += __shfl_xor_sync(~0u, total, distance);
      if (lane() == 0)
        add_to_word<T>(cell, 1, digit + k, total);
    }
  }
  unsigned flags = 0;
  for (unsigned flag = seen_nan; flag <= seen_plus; flag *= 2)
    flags |= __any_sync(~0u, mine.flags & flag) ? flag : 0;
  if (lane() == 0)
    atomicOr(cell + f::digits, word(flags));
}

// What the sums of a warp and of a block share. `Team` says who takes part, and how they wait for each other.
template <class T, class Team> class team_sum {
public:
  struct TempStorage {
    word cell[format<T>::digits + 1];
  };

  __device__ explicit team_sum(TempStorage &storage) : cell(storage.cell) {}

  __device__ T Sum(T x) { return sum_of(&x, 1, Team::size); }

  // Only the first `valid` threads' values count.
  __device__ T Sum(T x, int valid) { return sum_of(&x, 1, valid); }

  template <int ITEMS> __device__ T Sum(const T (&x)[ITEMS]) { return sum_of(x, ITEMS, Team::size); }

private:
  word *cell;

  __device__ T sum_of(const T *x, int items, int valid) {
    const int rank = Team::rank();
    for (int i = rank; i <= format<T>::digits; i += Team::size)
      cell[i] = 0;
    Team::wait();
    for (int k = 0; k < items; k++)
      add_from_warp(cell, x[k], rank < valid);
    Team::wait();
    return rank ? T(0)
                : round_cell<T>(cell, 1, unsigned(cell[format<T>::digits]) | (valid > 0 ? 0 : seen_plus));
  }
};

struct warp {
  static constexpr int size = 32;
  static __device__ int rank() { return lane(); }
  static __device__ void wait() { __syncwarp(); }
};

template <int THREADS> struct block {
  static_assert(THREADS > 0 && THREADS % 32 == 0, "a block must have whole warps");
  static constexpr int size = THREADS;
  static __device__ int rank() { return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x; }
  static __device__ void wait() { __syncthreads(); }
};

} // namespace ulpsum_detail

// An array of exact sums, in memory that the caller owns. All zero bytes is `count` sums of +0. A cell takes
// 88 bytes for floats and 544 for doubles, and holds at least 2^64 values of any sizes.
template <class T> struct ulpsum_cells {
  void *memory; // aligned to 8 bytes
  size_t count;

  static constexpr __host__ __device__ size_t bytes(size_t cells) {
    return cells * (ulpsum_detail::format<T>::digits + 1) * sizeof(ulpsum_detail::word);
  }

  // In place of atomicAdd(sums + i, x). The memory may be global or shared.
  __device__ void add(size_t i, T x) const {
    typedef ulpsum_detail::format<T> f;
    const ulpsum_detail::addend parts = ulpsum_detail::take_apart(x);
    if (parts.flags & ~ulpsum_detail::seen_plus)
      atomicOr(cell(i) + f::digits * count, ulpsum_detail::word(parts.flags));
    for (int k = 0; k < f::pieces; k++)
      ulpsum_detail::add_to_word<T>(cell(i), count, parts.digit + k, parts.piece[k]);
  }

  // Correctly rounded. Call it once all additions have finished: in a later kernel, or on a copy on the host.
  __host__ __device__ T sum(size_t i) const {
    const unsigned flags = unsigned(cell(i)[ulpsum_detail::format<T>::digits * count]);
    return ulpsum_detail::round_cell<T>(cell(i), count, flags | ulpsum_detail::seen_plus);
  }

private:
  // Like words of all cells lie together, so ordinary data touches only one or two arrays of them.
  __host__ __device__ ulpsum_detail::word *cell(size_t i) const {
    return static_cast<ulpsum_detail::word *>(memory) + i;
  }
};

// As cub::WarpReduce and cub::BlockReduce: every thread calls Sum(), and the first gets the result. Give each
// warp or block a TempStorage in shared memory, and synchronise before using it again.
template <class T> using ulpsum_warp_reduce = ulpsum_detail::team_sum<T, ulpsum_detail::warp>;
template <class T, int THREADS>
using ulpsum_block_reduce = ulpsum_detail::team_sum<T, ulpsum_detail::block<THREADS>>;

#endif
