// Folds of floats, for 16-bit values: twice the lanes of folds.h, and no conversion to double.
// Two of them hold about 32 bits, which is enough for most blocks.
#pragma once

#include "kernels/cpu/folds.h"

enum {
  HALF_CHAINS = MAX_CHAINS / 2,
  HALF_FOLD_BITS = VECTOR_BYTES == 64   ? 17
                   : VECTOR_BYTES == 32 ? 16
                                        : 15
};

_Static_assert(BLOCK / GROUP << HALF_FOLD_BITS == 1 << 22, "a lane may move by 2^22 last places");

// The place of the second fold's last bit.
INLINE int half_unit(range r) { return r.top - 2 * HALF_FOLD_BITS; }

// Without F16C, widening f16 would cost more than is saved. Subnormal floats would be slow.
INLINE bool fits_half_folds(range r, ulpsum_type t) {
  return type_bytes(t) == 2 && (VECTOR_BYTES > 16 || t == ULPSUM_BF16) && half_unit(r) <= r.low &&
         half_unit(r) > -type_bias(ULPSUM_F32) && r.top + BLOCK_LOG2 + 2 <= type_bias(ULPSUM_F32);
}

// The c-th quarter of a group's values, in any order.
INLINE singles load_quarter(const void *group, size_t c, ulpsum_type t) {
#if VECTOR_BYTES == 64
  if (t == ULPSUM_F16)
    return _mm512_cvtph_ps(_mm256_loadu_si256((const __m256i *)group + c));
#elif VECTOR_BYTES == 32
  if (t == ULPSUM_F16)
    return _mm256_cvtph_ps(_mm_loadu_si128((const __m128i *)group + c));
#endif
  words32 pairs;
  memcpy(&pairs, (const char *)group + c / 2 * VECTOR_BYTES, sizeof pairs);
  return (void)t, (singles)(c % 2 ? pairs & 0xffff0000 : pairs << 16);
}

// a - b, on the multipliers: AMD's lie idle beside its adders, and Intel's are its adders.
INLINE singles multiplied_difference(singles a, singles b) {
#if VECTOR_BYTES > 16
  singles one = (singles){0} + 1;
  __asm__("" : VECTOR_REGISTER(one));
  return INTRINSIC(fmsub_ps)(a, one, b);
#else
  return a - b;
#endif
}

INLINE void fold_halves(digits total, block b, ulpsum_type t, int unit) {
  singles sum[2][HALF_CHAINS];
  uint32_t start[2];
  for (int k = 0; k < 2; k++) {
    start[k] = (uint32_t)fold_start(unit + (1 - k) * HALF_FOLD_BITS, ULPSUM_F32);
    for (int c = 0; c < HALF_CHAINS; c++)
      sum[k][c] = (singles)((words32){0} + start[k]);
  }
  extremes next = no_extremes();
  for (size_t i = 0; i < b.n; i += GROUP) {
    next = look_ahead(b, next, offset_by(b.x, i, t), t);
    UNROLL
    for (size_t c = 0; c < HALF_CHAINS; c++) {
      const singles v = load_quarter(group_at(b, i, t), c, t), before = sum[0][c];
      sum[0][c] += v;
      sum[1][c] += multiplied_difference(v, multiplied_difference(sum[0][c], before));
    }
  }
  if (b.next)
    *b.next = next;
  for (int k = 0; k < 2; k++) {
    words32 moved = {0}; // under 2^22 in each of up to 64 lanes
    for (int c = 0; c < HALF_CHAINS; c++)
      moved += (words32)sum[k][c] - start[k];
    uint32_t places = 0;
    for (int l = 0; l < 2 * WIDTH; l++)
      places += moved[l];
    deposit(total, (int32_t)places, unit + (1 - k) * HALF_FOLD_BITS);
  }
}
