// Thread layer: reading values from global memory.
#pragma once

#include <cuda_fp16.h>
#include <type_traits>

#include "algorithms/formats.h"

template <ulpsum_type T>
using Bits =
    std::conditional_t<T == ULPSUM_F64, uint64_t, std::conditional_t<T == ULPSUM_F32, uint32_t, uint16_t>>;

// The narrowest hardware type that holds T.
template <ulpsum_type T> using Value = std::conditional_t<T == ULPSUM_F64, double, float>;

template <ulpsum_type T> __device__ Value<T> value_of(Bits<T> bits) {
  if constexpr (T == ULPSUM_F64)
    return __longlong_as_double((long long)bits);
  else if constexpr (T == ULPSUM_F16)
    return __half2float(__ushort_as_half(bits));
  else
    return __uint_as_float(T == ULPSUM_F32 ? bits : (uint32_t)bits << 16);
}

// For a type that is known only when the kernel runs. Loading is apart, so that several loads can be in
// flight.
__device__ inline double value_of_any(uint64_t bits, ulpsum_type type) {
  WITH_TYPE(type, return value_of<TYPE>((Bits<TYPE>)bits));
}

// N neighbouring values, 4 to 16 bytes in all, kept packed in registers as they were loaded.
template <ulpsum_type T, int N> struct Pack {
  static constexpr int WORDS = N * sizeof(Bits<T>) / 4;
  uint32_t word[WORDS];

  __device__ Bits<T> bits(int i) const {
    if constexpr (T == ULPSUM_F64)
      return (uint64_t)word[2 * i + 1] << 32 | word[2 * i];
    else
      return T == ULPSUM_F32 ? word[i] : word[i / 2] >> 16 * (i % 2);
  }

  __device__ Value<T> operator[](int i) const {
    if constexpr (T == ULPSUM_BF16)
      return __uint_as_float(i % 2 ? word[i / 2] & 0xffff0000 : word[i / 2] << 16);
    else
      return value_of<T>(bits(i));
  }

  // The words that hold signs and exponents are FIRST, FIRST + STEP and so on.
  static constexpr int STEP = T == ULPSUM_F64 ? 2 : 1, FIRST = STEP - 1;

  // Has its top bit set if every value has a minus sign.
  __device__ uint32_t common_sign() const {
    uint32_t all = ~0u;
#pragma unroll
    for (int w = FIRST; w < WORDS; w += STEP)
      all &= word[w];
    return type_bytes(T) == 2 ? all & all << 16 : all;
  }

  // Adding the implicit bit to an exponent field of all ones carries into the sign's place.
  __device__ bool has_nonfinite() const {
    const auto in_word = [](uint64_t b) {
      return (uint32_t)(T == ULPSUM_F64 ? b >> 32 : T == ULPSUM_F32 ? b : b << 16 | b);
    };
    uint32_t carries = 0;
#pragma unroll
    for (int w = FIRST; w < WORDS; w += STEP)
      carries |= (word[w] & in_word(infinity_bits(T))) + in_word(implicit_bit(T));
    return carries & in_word(sign_bit(T));
  }

  static __host__ __device__ bool is_aligned(const void *x) { return (uintptr_t)x % (4 * WORDS) == 0; }

  // One instruction. Precondition: is_aligned(x).
  static __device__ Pack load(const Bits<T> *x) {
    using Wide = std::conditional_t<WORDS == 4, uint4, std::conditional_t<WORDS == 2, uint2, unsigned>>;
    const Wide wide = __ldcs((const Wide *)x);
    Pack pack;
    memcpy(&pack, &wide, sizeof pack);
    return pack;
  }

  // Value k is read(k).
  template <class Read> static __device__ Pack gather(Read read) {
    Pack pack = {};
#pragma unroll
    for (int k = 0; k < N; k++) {
      const uint64_t bits = read(k);
      if constexpr (T == ULPSUM_F64)
        memcpy(&pack.word[2 * k], &bits, sizeof bits);
      else
        pack.word[k * WORDS / N] |= (uint32_t)bits << (T == ULPSUM_F32 ? 0 : 16 * (k % 2));
    }
    return pack;
  }

  // Values i to i + N - 1 at any alignment, with -0 from n on.
  static __device__ Pack load_padded(const Bits<T> *x, unsigned i, unsigned n) {
    return gather([=](int k) { return i + k < n ? x[i + k] : (Bits<T>)sign_bit(T); });
  }
};
