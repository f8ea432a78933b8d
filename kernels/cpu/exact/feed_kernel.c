// The loops that fill a feed's buffers, compiled once per instruction set.
#include "algorithms/exact/enclosure.h"
#include "kernels/cpu/kernels.h"

// The compiler vectorises these well only if every operation has the width of the values.
#define DEFINE_SELECT(bits)                                                                                  \
  INLINE size_t select##bits(void *to, const void *from, const void *judged, const uint8_t *mask, size_t n,  \
                             ulpsum_type t, uint##bits##_t padding) {                                        \
    uint##bits##_t skipped = 0;                                                                              \
    _Pragma("omp simd reduction(+ : skipped)") for (size_t i = 0; i < n; i++) {                              \
      const int##bits##_t size =                                                                             \
          judged ? (int##bits##_t)(((const element##bits *)judged)[i] & (sign_bit(t) - 1)) : 0;              \
      const uint##bits##_t is_out =                                                                          \
          (uint##bits##_t)((size > (int##bits##_t)infinity_bits(t)) | (mask ? !mask[i] : 0));                \
      const uint##bits##_t value = ((const element##bits *)from)[i];                                         \
      ((element##bits *)to)[i] = is_out ? padding : value;                                                   \
      skipped += is_out;                                                                                     \
    }                                                                                                        \
    return skipped;                                                                                          \
  }

DEFINE_SELECT(16)
DEFINE_SELECT(32)
DEFINE_SELECT(64)

// The compiler does badly with a byte of mask for each double.
INLINE size_t select_doubles(void *to, const void *from, const void *judged, const uint8_t *mask, size_t n,
                             uint64_t padding) {
  truth skipped = {0};
  size_t i = 0;
  for (; i + WIDTH <= n; i += WIDTH) {
    truth is_out = judged ? is_nan(load(judged, i, ULPSUM_F64)) : (truth){0};
    if (mask) {
      VECTOR_OF(int8_t, WIDTH) bytes;
      memcpy(&bytes, mask + i, sizeof bytes);
      is_out |= widen_bytes(bytes) == 0;
    }
    store(to, i, ULPSUM_F64, pick(is_out, (real)((words64){0} + padding), load(from, i, ULPSUM_F64)));
    skipped -= is_out;
  }
  size_t all = select64((char *)to + i * sizeof(double), offset_by(from, i, ULPSUM_F64),
                        judged ? offset_by(judged, i, ULPSUM_F64) : NULL, mask ? mask + i : NULL, n - i,
                        ULPSUM_F64, padding);
  for (int l = 0; l < WIDTH; l++)
    all += (size_t)skipped[l];
  return all;
}

INLINE size_t select_typed(void *to, const void *from, const void *judged, const uint8_t *mask, size_t n,
                           ulpsum_type t, uint64_t padding) {
  return t == ULPSUM_F64   ? select_doubles(to, from, judged, mask, n, padding)
         : t == ULPSUM_F32 ? select32(to, from, judged, mask, n, t, (uint32_t)padding)
                           : select16(to, from, judged, mask, n, t, (uint16_t)padding);
}

select_kernel FOR_ISA(ulps_select);
widen_kernel FOR_ISA(ulps_widen);

size_t FOR_ISA(ulps_select)(void *to, const void *from, const void *judged, const uint8_t *mask, size_t n,
                            ulpsum_type type, uint64_t padding) {
  REQUIRE(n <= UINT16_MAX && (judged || mask));
  if (!mask && judged)
    WITH_TYPE(type, return select_typed(to, from, judged, NULL, n, TYPE, padding));
  if (mask && !judged)
    WITH_TYPE(type, return select_typed(to, from, NULL, mask, n, TYPE, padding));
  if (mask && judged)
    WITH_TYPE(type, return select_typed(to, from, judged, mask, n, TYPE, padding));
  return 0;
}

INLINE void widen_typed(void *to, ulpsum_type wide, const void *from, ulpsum_type t, size_t n) {
  size_t i = 0;
  for (; i + WIDTH <= n; i += WIDTH)
    store(to, i, wide, load(from, i, t));
  for (; i < n; i++)
    store_bits(to, i, wide, convert_bits(load_bits(from, i, t), t, wide));
}

void FOR_ISA(ulps_widen)(void *to, ulpsum_type wide, const void *from, ulpsum_type narrow, size_t n) {
  WITH_TYPE(narrow, widen_typed(to, wide, from, TYPE, n));
}
