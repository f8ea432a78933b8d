// The exact dot product's inner loops, compiled once per instruction set.
#include "kernels/cpu/blocks.h"
#include "kernels/cpu/lanes.h"

#include "algorithms/products.h"
#include "algorithms/steps/sum2.h"

enum { CHAINS = 4, STEP = CHAINS * WIDTH, ROUGH_BLOCK = 128 * STEP };

// A product of two doubles is its rounding plus an error that fused() finds, unless that underflows.
// A product of narrower values is exact in a double.
INLINE real product_error(real x, real y, ulpsum_type t) {
  return t == ULPSUM_F64 ? fused(x, y, -(x * y)) : splat(0);
}

// Dot2 (Ogita, Rump and Oishi) over n <= ROUGH_BLOCK products, a multiple of STEP, with its error bound
// added to the slack. False, with nothing added, if the block meets an infinity or a NaN.
INLINE bool add_roughly(tally *total, const void *x, const void *y, size_t n, bool far, bool compensated,
                        ulpsum_type t) {
  partial p[CHAINS] = {0};
  real size[CHAINS] = {0};
  for (size_t i = 0; i < n; i += STEP) {
    if (far)
      prefetch(offset_by(x, i, t), STEP * type_bytes(t)), prefetch(offset_by(y, i, t), STEP * type_bytes(t));
    UNROLL
    for (size_t c = 0; c < CHAINS; c++) {
      const real a = load(x, i + c * WIDTH, t), b = load(y, i + c * WIDTH, t);
      p[c] = compensated ? sum2_step(p[c], a * b) : plain_step(p[c], a * b);
      p[c].excess -= product_error(a, b, t);
      size[c] += absolute(a * b);
    }
  }
  UNROLL
  for (int c = 1; c < CHAINS; c++)
    p[0] = compensated_merge(p[0], p[c]), size[0] += size[c];
  UNROLL
  for (int d = 1; d < WIDTH; d *= 2) {
    p[0] = compensated_merge(p[0], make_partial(swap_lanes(p[0].sum, d), swap_lanes(p[0].excess, d)));
    size[0] += swap_lanes(size[0], d);
  }
  if (!(size[0][0] < 0x1p1020))
    return false;
  total->seen |= SEEN_PLUS;
  deposit_value(total->sum, double_bits(p[0].sum[0]), ULPSUM_F64);
  deposit_value(total->sum, double_bits(-p[0].excess[0]), ULPSUM_F64);
  // Chains are under 2^8 long, so the error is under 2^8 u or 2^17 u^2 of `size`, plus what underflowed.
  const int top = decompose(double_bits(size[0][0]), ULPSUM_F64).exponent + 53;
  total->slack.mantissa++;
  total->slack.exponent = MAX(total->slack.exponent, MAX(top - (compensated ? 88 : 45), SUM_LEAST + 14));
  return true;
}

static __attribute__((noinline)) void add_doubles(tally *total, bins *table, const double *x, size_t n) {
  add_blocks(total, table, x, n, false, ULPSUM_F64);
}

// Splits n <= BLOCK products, a multiple of WIDTH, into doubles for the exact sum. False, with nothing
// added, if one overflows or may have underflowed.
INLINE bool add_split(tally *total, bins *table, const void *x, const void *y, size_t n, ulpsum_type t) {
  double heads[BLOCK], errors[BLOCK];
  truth safe = ~(truth){0};
  for (size_t i = 0; i < n; i += WIDTH) {
    const real a = load(x, i, t), b = load(y, i, t), head = a * b, error = product_error(a, b, t);
    memcpy(heads + i, &head, sizeof head);
    if (t == ULPSUM_F64) {
      memcpy(errors + i, &error, sizeof error);
      safe &= (absolute(head) < INFINITY) & ((absolute(head) > 0x1p-960) | (a == 0) | (b == 0));
    }
  }
  if (!all_of(safe))
    return false;
  for (int part = 0; part < (t == ULPSUM_F64 ? 2 : 1); part++) {
    const unsigned seen = total->seen;
    add_doubles(total, table, part ? errors : heads, n);
    total->seen = part ? seen : total->seen; // an error of +0 says nothing about the product's sign
  }
  return true;
}

INLINE void add_products(tally *total, bins *table, const void *x, const void *y, size_t n, ulpsum_type t) {
  const bool far = should_prefetch(2 * n * type_bytes(t));
  for (size_t count; n; x = offset_by(x, count, t), y = offset_by(y, count, t), n -= count) {
    count = MIN(n, ROUGH_BLOCK) / STEP * STEP;
    if (count && total->rough_folds &&
        (t == ULPSUM_F64 || total->rough_folds > 1 ? add_roughly(total, x, y, count, far, true, t)
                                                   : add_roughly(total, x, y, count, far, false, t)))
      continue;
    count = MIN(count, BLOCK);
    if (count && add_split(total, table, x, y, count, t))
      continue;
    count = count ? count : n;
    for (size_t i = 0; i < count; i++)
      total->seen |= deposit_product(total->sum, load_bits(x, i, t), load_bits(y, i, t), t);
  }
}

dot_kernel FOR_ISA(ulps_dot);

void FOR_ISA(ulps_dot)(tally *total, const void *x, const void *y, size_t n, ulpsum_type type) {
  bins storage, *table = n >= MIN_BINNED_VALUES ? &storage : NULL;
  storage.in_use = false;
  WITH_TYPE(type, add_products(total, table, x, y, n, TYPE));
  empty_bins(&storage, total->sum);
}
