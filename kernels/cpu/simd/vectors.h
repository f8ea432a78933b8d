// Native-width vectors, and all that differs between instruction sets.
//
// The build compiles each kernel once per instruction set, with ISA set to its name. `real` is a vector
// of `scalar`, which has ACCUMULATOR_BITS bits.
#pragma once

#include "algorithms/formats.h"
#include "kernels/cpu/simd/prefetch.h"

#if !defined(ISA) || !defined(ACCUMULATOR_BITS)
#error "define ISA and ACCUMULATOR_BITS"
#endif

#ifdef __x86_64__
#include <immintrin.h>
#define VECTOR_REGISTER(v) "+v"(v) // an operand of __asm__
#else
#define VECTOR_REGISTER(v) "+w"(v)
#endif
#if defined(__AVX512BW__)
#define VECTOR_BYTES 64
#define INTRINSIC(name) _mm512_##name
typedef __m512i native;
#elif defined(__AVX2__)
#define VECTOR_BYTES 32
#define INTRINSIC(name) _mm256_##name
typedef __m256i native;
#else
#define VECTOR_BYTES 16
#endif

#if ACCUMULATOR_BITS == 64
typedef double scalar;
#define ACCUMULATOR ULPSUM_F64
#else
typedef float scalar;
#define ACCUMULATOR ULPSUM_F32
#endif

#define VECTOR_OF(element, bytes) element __attribute__((vector_size(bytes)))
typedef VECTOR_OF(scalar, VECTOR_BYTES) real;
typedef VECTOR_OF(uint64_t, VECTOR_BYTES) words64;
typedef VECTOR_OF(uint32_t, VECTOR_BYTES) words32;
typedef VECTOR_OF(uint16_t, VECTOR_BYTES) words16;
typedef VECTOR_OF(float, VECTOR_BYTES) singles;

#define WIDTH (VECTOR_BYTES / (ACCUMULATOR_BITS / 8)) // scalars in a real
typedef VECTOR_OF(float, 4 * WIDTH) floats;
typedef VECTOR_OF(uint32_t, 4 * WIDTH) float_words;

INLINE real broadcast(scalar v) { return v - (real){0}; } // subtracting keeps -0

// Lane l gets lane l ^ distance.
INLINE real swap_lanes(real v, int distance) {
  real swapped = v;
  UNROLL
  for (int l = 0; l < WIDTH; l++)
    swapped[l] = v[l ^ distance];
  return swapped;
}

// WIDTH 16-bit values, as floats.
INLINE floats load_halves(const void *x, ulpsum_type t) {
#if VECTOR_BYTES > 16 && WIDTH == 16
  const __m256i h = _mm256_loadu_si256(x);
  return t == ULPSUM_F16 ? (floats)_mm512_cvtph_ps(h) : (floats)((float_words)_mm512_cvtepu16_epi32(h) << 16);
#elif VECTOR_BYTES > 16 && WIDTH == 8
  const __m128i h = _mm_loadu_si128(x);
  return t == ULPSUM_F16 ? (floats)_mm256_cvtph_ps(h) : (floats)((float_words)_mm256_cvtepu16_epi32(h) << 16);
#elif VECTOR_BYTES > 16
  const __m128i h = _mm_loadl_epi64(x);
  return t == ULPSUM_F16 ? (floats)_mm_cvtph_ps(h) : (floats)_mm_unpacklo_epi16(_mm_setzero_si128(), h);
#else
  VECTOR_OF(uint16_t, 2 * WIDTH) packed;
  memcpy(&packed, x, sizeof packed);
  const float_words h = __builtin_convertvector(packed, float_words);
  if (t == ULPSUM_BF16)
    return (floats)(h << 16);
  // Move the fields into place, and let a multiplication rebias the exponent and normalise subnormals.
  const float_words magnitude = h & 0x7fff, nonfinite = (float_words)(magnitude >= 0x7c00) & 0x7f800000;
  return (floats)((float_words)((floats)(magnitude << 13) * 0x1p112f) | nonfinite | (h >> 15 << 31));
#endif
}

INLINE real widen_floats(floats v) {
#if ACCUMULATOR_BITS == 64 && VECTOR_BYTES > 16
  return INTRINSIC(cvtps_pd)(v); // gcc 12 would convert each half apart
#else
  return __builtin_convertvector(v, real);
#endif
}

// Values i to i + WIDTH - 1 of x. Precondition: `scalar` holds type t.
INLINE real load(const void *x, size_t i, ulpsum_type t) {
  x = offset_by(x, i, t);
  if (t == ULPSUM_F64) {
    real v;
    memcpy(&v, x, sizeof v);
    return v;
  }
  floats v;
  if (t == ULPSUM_F32)
    memcpy(&v, x, sizeof v);
  else
    v = load_halves(x, t);
  return widen_floats(v);
}

// Not through a padded vector: loading one just after a narrow store to it would stall.
INLINE scalar load_one(const void *x, size_t i, ulpsum_type t) {
  if (t == ULPSUM_F64)
    return (scalar)bits_double(load_bits(x, i, t));
  if (t == ULPSUM_F16)
#if VECTOR_BYTES > 16
    return _cvtsh_ss((uint16_t)load_bits(x, i, t));
#else
    return (scalar)load_value(x, i, t);
#endif
  const uint32_t bits = (uint32_t)load_bits(x, i, t) << (t == ULPSUM_BF16 ? 16 : 0);
  float v;
  memcpy(&v, &bits, sizeof v);
  return v;
}

// Copies n values to `padded` and fills it up to `length` with -0, which changes no sum.
INLINE const void *pad(void *padded, size_t length, const void *x, size_t n, ulpsum_type t) {
  for (size_t i = 0; i < length; i++)
    store_bits(padded, i, t, sign_bit(t));
  return memcpy(padded, x, n * type_bytes(t));
}

// The first 0 < count < WIDTH values of x, and -0 in the other lanes. Nothing past them is read.
INLINE real load_partly(const void *x, size_t count, ulpsum_type t) {
  words64 padding = {0};
  for (int bit = 0; bit < 64; bit += type_bits(t))
    padding |= sign_bit(t) << bit;
#if VECTOR_BYTES == 64
  const words64 v = (words64)_mm512_mask_loadu_epi8((native)padding, (1ull << count * type_bytes(t)) - 1, x);
  return load(&v, 0, t);
#else
#if VECTOR_BYTES == 32
  if (t >= ULPSUM_F32) {
    const words32 present =
        (words32)((words32){0, 4, 8, 12, 16, 20, 24, 28} < (uint32_t)(count * type_bytes(t)));
    const words64 v = (words64)_mm256_maskload_epi32(x, (native)present) | (padding & ~(words64)present);
    return load(&v, 0, t);
  }
#endif
  for (size_t l = 0; l < count; l++)
    store_bits(&padding, l, t, load_bits(x, l, t));
  return load(&padding, 0, t);
#endif
}

// Lane by lane, on unsigned lanes of 16 or 32 bits.
#if VECTOR_BYTES > 16
#define LANE_MAX(bits, a, b) ((words64)INTRINSIC(max_epu##bits)((native)(a), (native)(b)))
#define LANE_MIN(bits, a, b) ((words64)INTRINSIC(min_epu##bits)((native)(a), (native)(b)))
#else
#define LANE_PICK_(mask, a, b) (((words64)(mask) & (a)) | (~(words64)(mask) & (b)))
#define LANE_MAX(bits, a, b) LANE_PICK_((words##bits)(a) > (words##bits)(b), a, b)
#define LANE_MIN(bits, a, b) LANE_PICK_((words##bits)(a) < (words##bits)(b), a, b)
#endif
