// The exact dot product's inner loops, compiled once per instruction set.
#include "algorithms/exact/products.h"
#include "algorithms/real.h"
#include "kernels/cpu/exact/blocks.h"

static __attribute__((noinline)) void add_doubles(tally *total, bins *table, const double *x, size_t n) {
  add_blocks(total, table, x, n, NEAR, ULPSUM_F64);
}

// Splits n <= BLOCK products, a multiple of WIDTH, into doubles for the exact sum. False, with nothing
// added, if one overflows or may have underflowed. A product of narrower values is exact in one double.
INLINE bool add_split(tally *total, bins *table, const void *x, const void *y, size_t n, ulpsum_type t) {
  const double least_whole = 0x1p-960; // from here up, a product's rounding error cannot underflow
  double heads[BLOCK], errors[BLOCK];
  truth safe = ~(truth){0};
  for (size_t i = 0; i < n; i += WIDTH) {
    const real a = load(x, i, t), b = load(y, i, t), head = a * b;
    memcpy(heads + i, &head, sizeof head);
    if (t == ULPSUM_F64) {
      const real error = fused(a, b, -head);
      memcpy(errors + i, &error, sizeof error);
      safe &= (absolute(head) < INFINITY) & ((absolute(head) > least_whole) | (a == 0) | (b == 0));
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
  while (n) {
    const size_t count = n < WIDTH ? n : MIN(n, BLOCK) / WIDTH * WIDTH;
    if (count < WIDTH || !add_split(total, table, x, y, count, t))
      for (size_t i = 0; i < count; i++)
        total->seen |= deposit_product(total->sum, load_bits(x, i, t), load_bits(y, i, t), t);
    x = offset_by(x, count, t);
    y = offset_by(y, count, t);
    n -= count;
  }
}

dot_kernel FOR_ISA(ulps_dot);

void FOR_ISA(ulps_dot)(tally *total, const void *x, const void *y, size_t n, ulpsum_type type) {
  bins storage, *table = n >= MIN_BINNED_VALUES ? &storage : NULL;
  storage.in_use = false;
  WITH_TYPE(type, add_products(total, table, x, y, n, TYPE));
  empty_bins(&storage, total->sum);
}
