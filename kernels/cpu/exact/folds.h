// Adds a block of values exactly in SIMD registers. docs/exact.md has the proof.
//
// A fold is a float of p bits that starts at 1.5 * 2^(unit + p - 1), and so has 2^unit as its last place.
// Adding a value to it keeps the bits from 2^unit up, exactly, and two subtractions recover the rest for the
// next fold. The block's range of exponents says how many folds hold all its bits.
#pragma once

#include "kernels/cpu/exact/range.h"
#include "kernels/cpu/kernels.h"

// With more folds than this, the table of bins.h is faster.
enum { MAX_FOLDS = VECTOR_BYTES == 64 ? 8 : VECTOR_BYTES == 32 ? 5 : 2, MAX_CHAINS = BUNDLE / WIDTH };

// Folds are doubles, or else two floats for 16-bit values, which gives twice the lanes and needs no
// conversion.
typedef struct {
  ulpsum_type type;
  int count;
} folding;

#define FLOAT_FOLDS ((folding){ULPSUM_F32, 2})
INLINE folding double_folds(int count) { return (folding){ULPSUM_F64, count}; }

INLINE int fold_lanes(folding f) { return VECTOR_BYTES / (int)type_bytes(f.type); }

// Independent accumulators in each fold: as many as the registers hold.
INLINE int fold_chains(folding f) { return f.count == 1 ? MAX_CHAINS : f.count == 2 ? MAX_CHAINS / 2 : 2; }

// A fold stays in its binade if it moves by at most 2^(p - 2) last places, and each lane adds its share of a
// block.
INLINE int fold_bits(folding f) {
  return type_precision(f.type) - 2 - BLOCK_LOG2 + __builtin_ctz(fold_lanes(f) * fold_chains(f));
}

// The place of the last fold's last bit, for values below 2^top.
INLINE int last_unit(int top, folding f) { return top - f.count * fold_bits(f); }

// The first fold's starting value, and twice it, must be finite. And no remainder should be subnormal:
// Intel's adders take 100 cycles over one.
INLINE bool suits_folds(int top, folding f) {
  return top + BLOCK_LOG2 + 2 <= type_bias(f.type) && last_unit(top, f) > -type_bias(f.type);
}

// The bits of 1.5 * 2^k in that type, with k such that the last place is 2^unit.
INLINE uint64_t fold_start(int unit, ulpsum_type t) {
  return (uint64_t)(unit - type_least(t) + 1) * implicit_bit(t) + implicit_bit(t) / 2;
}

// The operations on a register of folds, which is held as a `real` even if they are floats.
INLINE real fold_sum(real a, real b, folding f) {
  return f.type == ULPSUM_F64 ? a + b : (real)((singles)a + (singles)b);
}

// For floats it runs on the multipliers: AMD's lie idle beside its adders, and Intel's are its adders.
INLINE real fold_difference(real a, real b, folding f) {
  if (f.type == ULPSUM_F64)
    return a - b;
#if VECTOR_BYTES > 16
  singles one = (singles){0} + 1;
  __asm__("" : VECTOR_REGISTER(one));
  return (real)INTRINSIC(fmsub_ps)((singles)a, one, (singles)b);
#else
  return (real)((singles)a - (singles)b);
#endif
}

INLINE real fold_filled(uint64_t bits, folding f) {
  return (real)((words64){0} + (f.type == ULPSUM_F64 ? bits : bits << 32 | bits));
}

// The v-th register's worth of a bundle's values, in any order.
INLINE real load_for_folds(const void *bundle, size_t v, ulpsum_type t, folding f) {
  if (f.type == ULPSUM_F64)
    return load(bundle, v * WIDTH, t);
#if VECTOR_BYTES == 64
  if (t == ULPSUM_F16)
    return (real)_mm512_cvtph_ps(_mm256_loadu_si256((const __m256i *)bundle + v));
#elif VECTOR_BYTES == 32
  if (t == ULPSUM_F16)
    return (real)_mm256_cvtph_ps(_mm_loadu_si128((const __m128i *)bundle + v));
#endif
  words32 pairs;
  memcpy(&pairs, (const char *)bundle + v / 2 * VECTOR_BYTES, sizeof pairs);
  return (real)(v % 2 ? pairs & 0xffff0000 : pairs << 16);
}

// Within one binade, a difference of bit patterns counts last places.
INLINE int64_t places_moved(const real *chains, uint64_t start, folding f) {
  words64 doubles = {0};
  words32 as_floats = {0};
  UNROLL
  for (int c = 0; c < fold_chains(f); c++) {
    doubles += (words64)chains[c] - start;
    as_floats += (words32)chains[c] - (uint32_t)start;
  }
  uint64_t places = 0;
  UNROLL
  for (int l = 0; l < fold_lanes(f); l++)
    places += f.type == ULPSUM_F64 ? doubles[l % WIDTH] : as_floats[l];
  return f.type == ULPSUM_F64 ? (int64_t)places : (int32_t)places;
}

// Adds the block with each value rounded to a multiple of 2^last_unit(top, f).
INLINE void fold_block(digits total, block b, ulpsum_type t, folding f, int top) {
  REQUIRE(b.n <= BLOCK && suits_folds(top, f));
  real sum[MAX_FOLDS][MAX_CHAINS];
  UNROLL
  for (int k = 0; k < f.count; k++) {
    UNROLL
    for (int c = 0; c < fold_chains(f); c++)
      sum[k][c] = fold_filled(fold_start(top - (k + 1) * fold_bits(f), f.type), f);
  }
  extremes next = no_extremes();
  for (size_t i = 0; i < b.n; i += BUNDLE) {
    next = look_ahead(b, next, offset_by(b.x, i, t), t);
    UNROLL
    for (int v = 0; v < BUNDLE / fold_lanes(f); v++) {
      const int c = v % fold_chains(f);
      real rest = load_for_folds(values_at(b, i, t), (size_t)v, t, f);
      UNROLL
      for (int k = 0; k < f.count; k++) {
        const real before = sum[k][c];
        sum[k][c] = fold_sum(before, rest, f);
        rest = k + 1 < f.count ? fold_difference(rest, fold_difference(sum[k][c], before, f), f) : rest;
      }
    }
  }
  if (b.next)
    *b.next = next;
  UNROLL
  for (int k = 0; k < f.count; k++) {
    const int unit = top - (k + 1) * fold_bits(f);
    deposit(total, places_moved(sum[k], fold_start(unit, f.type), f), unit);
  }
}
