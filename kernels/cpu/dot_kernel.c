// The exact dot product's inner loops, compiled once per instruction set.
#include "kernels/cpu/blocks.h"
#include "kernels/cpu/rough.h"

#include "algorithms/products.h"

enum { ROUGH_BLOCK = 128 * STEP };

// Adds n >= WIDTH products if all are zeros, which any slack would send through a second pass.
INLINE bool add_zeros(tally *total, terms in) {
  truth signs = ~(truth){0};
  for (size_t i = 0; i < in.n; i += STEP) {
    prefetch_terms(in, i);
    truth zeros = ~(truth){0};
    UNROLL
    for (size_t k = 0; k < STEP; k += WIDTH) {
      const factors f = terms_at(in, MIN(i + k, in.n - WIDTH));
      zeros &= rounded_term(f) == 0, signs &= (truth)rounded_term(f);
      if (in.type == ULPSUM_F64) // and not by underflow
        zeros &= (f.a == 0) | (f.b == 0);
    }
    if (!all_of(zeros))
      return false;
  }
  total->seen |= all_of(signs < 0) ? 0 : SEEN_PLUS;
  return true;
}

// Adds n <= ROUGH_BLOCK products, and their error to the slack. False, with nothing added, if the block
// meets an infinity or a NaN, or comes near overflow.
INLINE bool add_roughly(tally *total, terms in, double *reach) {
  const rough_sum s = sum_roughly(in, total->rough_folds > 1, reach);
  if (!(s.error < INFINITY))
    return false;
  total->seen |= SEEN_PLUS;
  deposit_value(total->sum, double_bits(s.p.sum[0]), ULPSUM_F64);
  deposit_value(total->sum, double_bits(-s.p.excess[0]), ULPSUM_F64);
  enum { SPARED_BITS = 40 }; // of the error's 53, so that many can be added
  const term error = decompose(double_bits(s.error), ULPSUM_F64);
  add_slack(total, (term){(error.mantissa >> SPARED_BITS) + 1, error.exponent + SPARED_BITS});
  return true;
}

static __attribute__((noinline)) void add_doubles(tally *total, bins *table, const double *x, size_t n) {
  add_blocks(total, table, x, n, NEAR, ULPSUM_F64);
}

// Splits n <= BLOCK products, a multiple of WIDTH, into doubles for the exact sum. False, with nothing
// added, if one overflows or may have underflowed. A product of narrower values is exact in one double.
INLINE bool add_split(tally *total, bins *table, const void *x, const void *y, size_t n, ulpsum_type t) {
  double heads[BLOCK], errors[BLOCK];
  truth safe = ~(truth){0};
  for (size_t i = 0; i < n; i += WIDTH) {
    const real a = load(x, i, t), b = load(y, i, t), head = a * b;
    memcpy(heads + i, &head, sizeof head);
    if (t == ULPSUM_F64) {
      const real error = fused(a, b, -head);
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
  const route way = route_for(2 * n * type_bytes(t));
  double reach = 0;
  for (size_t count; n; x = offset_by(x, count, t), y = offset_by(y, count, t), n -= count) {
    count = MIN(n, ROUGH_BLOCK);
    const terms in = {x, y, count, true, way, t};
    if (count >= WIDTH && !total->slack.mantissa && add_zeros(total, in))
      continue;
    if (count >= WIDTH && total->rough_folds && add_roughly(total, in, &reach))
      continue;
    count = MIN(count, BLOCK) / WIDTH * WIDTH;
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
