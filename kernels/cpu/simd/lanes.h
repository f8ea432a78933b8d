// Lane-by-lane helpers on vectors of doubles.
#pragma once

#include "kernels/cpu/simd/vectors.h"

_Static_assert(ACCUMULATOR_BITS == 64, "these are for doubles");

typedef VECTOR_OF(int64_t, VECTOR_BYTES) truth; // all ones or all zeros in each lane

INLINE real splat(double v) { return broadcast(v); }
INLINE real absolute(real v) { return (real)((words64)v & INT64_MAX); }

INLINE real pick(truth t, real yes, real no) {
#if VECTOR_BYTES == 32 && !defined(__clang__) // gcc 12 would take three instructions
  if (!__builtin_constant_p(t[0]))
    return _mm256_blendv_pd(no, yes, (real)t);
#endif
  return (real)((t & (truth)yes) | (~t & (truth)no));
}

INLINE truth lane_numbers(void) {
  truth numbers = {0};
  UNROLL
  for (int l = 0; l < WIDTH; l++)
    numbers[l] = l;
  return numbers;
}

// Lane l gets lane which[l] of a and b together.
INLINE real shuffle(real a, real b, truth which) {
#ifdef __clang__
  real chosen = a;
  for (int l = 0; l < WIDTH; l++)
    chosen[l] = which[l] < WIDTH ? a[which[l]] : b[which[l] - WIDTH];
  return chosen;
#else
  return __builtin_shuffle(a, b, which);
#endif
}

// Lane l of v[k] and lane k of v[l] change places.
INLINE void transpose(real v[WIDTH]) {
  UNROLL
  for (int level = 0; level < __builtin_ctz(WIDTH); level++) {
    const int distance = 1 << level;
    const truth low = lane_numbers() + (((lane_numbers() & distance) != 0) & (WIDTH - distance));
    UNROLL
    for (int k = 0; k < WIDTH; k++) {
      if (k & distance)
        continue;
      const real a = v[k];
      v[k] = shuffle(a, v[k + distance], low);
      v[k + distance] = shuffle(a, v[k + distance], low + distance);
    }
  }
}

// larger() and smaller() give `known` if v is NaN.
#if VECTOR_BYTES > 16
INLINE real fused(real a, real b, real c) { return INTRINSIC(fmadd_pd)(a, b, c); }
INLINE real square_root(real v) { return INTRINSIC(sqrt_pd)(v); }
INLINE real larger(real v, real known) { return INTRINSIC(max_pd)(v, known); }
INLINE real smaller(real v, real known) { return INTRINSIC(min_pd)(v, known); }
#else
INLINE real fused(real a, real b, real c) { return (real){fma(a[0], b[0], c[0]), fma(a[1], b[1], c[1])}; }
INLINE real square_root(real v) { return (real){sqrt(v[0]), sqrt(v[1])}; }
INLINE real larger(real v, real known) { return pick(v > known, v, known); }
INLINE real smaller(real v, real known) { return pick(v < known, v, known); }
#endif

// The smaller of `known` and just under |x|. Subtracting one from the bits turns zero into a NaN, so
// zeros are ignored.
INLINE real smaller_size(real x, real known) { return smaller((real)((words64)absolute(x) - 1), known); }

// Every lane gets the plain sum of all.
INLINE real lane_total(real v) {
  UNROLL
  for (int level = 0; level < __builtin_ctz(WIDTH); level++)
    v += swap_lanes(v, 1 << level);
  return v;
}

INLINE real lane_maximum(real v) {
  UNROLL
  for (int level = 0; level < __builtin_ctz(WIDTH); level++)
    v = larger(swap_lanes(v, 1 << level), v);
  return v;
}

INLINE bool all_of(truth t) {
#if VECTOR_BYTES == 64
  return _mm512_movepi64_mask((native)t) == 0xff;
#elif VECTOR_BYTES == 32
  return _mm256_movemask_pd((real)t) == 0xf;
#else
  return t[0] & t[1];
#endif
}

INLINE bool any_of(truth t) { return !all_of(~t); }

INLINE real rounded_to(real v, ulpsum_type t) {
  if (t >= ULPSUM_F32)
    return t == ULPSUM_F64 ? v : widen_floats(__builtin_convertvector(v, floats));
  for (int l = 0; l < WIDTH; l++)
    v[l] = round_to(v[l], t);
  return v;
}

// Lane l gets the value `stride` bytes after lane l - 1's. Past `count` lanes, the last repeats.
INLINE real load_strided(const char *x, ptrdiff_t stride, size_t count, ulpsum_type t) {
  words64 doubles = {0};
  float_words as_floats = {0};
  VECTOR_OF(uint16_t, 2 * WIDTH) halves = {0};
  UNROLL
  for (size_t l = 0; l < WIDTH; l++) {
    const uint64_t bits = load_bits(x + (ptrdiff_t)MIN(l, count - 1) * stride, 0, t);
    doubles[l] = bits;
    as_floats[l] = (uint32_t)bits;
    halves[l] = (uint16_t)bits;
  }
  return t == ULPSUM_F64   ? (real)doubles
         : t == ULPSUM_F32 ? widen_floats((floats)as_floats)
                           : load(&halves, 0, t);
}

// The `count` <= WIDTH values before `end`, and -0 in the other lanes. Reads WIDTH values.
INLINE real load_ending(const char *end, size_t count, ulpsum_type t) {
  return pick(lane_numbers() >= (int64_t)(WIDTH - count), load(end - WIDTH * type_bytes(t), 0, t),
              splat(-0.0));
}

// The last 1 to WIDTH of n > 0 values, so that whole vectors remain before them, and -0 in the other lanes.
INLINE real load_last(const char *x, size_t n, ulpsum_type t) {
  if (n >= WIDTH)
    return load_ending(offset_by(x, n, t), (n - 1) % WIDTH + 1, t);
  return load_partly(x, n, t);
}

// Rounds to f32 or f64, and writes values i to i + WIDTH - 1 of x.
INLINE void store(void *x, size_t i, ulpsum_type t, real v) {
  REQUIRE(t >= ULPSUM_F32);
  const floats as_floats = __builtin_convertvector(v, floats);
  if (t == ULPSUM_F64)
    memcpy((char *)x + i * sizeof(double), &v, sizeof v);
  else
    memcpy((char *)x + i * sizeof(float), &as_floats, sizeof as_floats);
}

// Rounds to any type, and writes value i of x. Every NaN becomes the same one.
INLINE void store_one(void *x, size_t i, ulpsum_type t, double v) {
  if (t == ULPSUM_F32 && !isnan(v))
    memcpy((char *)x + i * sizeof(float), &(float){(float)v}, sizeof(float));
  else
    store_value(x, i, t, v);
}

// Writes a rounded result, or a NaN with a minus sign as the mark of an unsure one.
INLINE void store_marked(void *results, size_t i, ulpsum_type t, double v) {
  const float single = (float)v;
  if (t == ULPSUM_F32)
    memcpy((char *)results + i * sizeof single, &single, sizeof single);
  else if (t == ULPSUM_F64)
    store_bits(results, i, t, double_bits(v));
  else
    store_bits(results, i, t, convert_bits(double_bits(v), ULPSUM_F64, t) | (signbit(v) ? sign_bit(t) : 0));
}

INLINE truth widen_bytes(VECTOR_OF(int8_t, WIDTH) bytes) {
#if VECTOR_BYTES > 16 // gcc 12 would convert each apart
  int64_t word = 0;
  memcpy(&word, &bytes, sizeof bytes);
  return (truth)INTRINSIC(cvtepi8_epi64)(_mm_cvtsi64_si128(word));
#else
  return __builtin_convertvector(bytes, truth);
#endif
}
