// The exact path for values of any range: one integer bin for each sign and exponent of a double.
#pragma once

#include "algorithms/exact/digits.h"
#include "kernels/cpu/exact/range.h"

enum { BINS = 1 << 12, MINUS_BINS = BINS / 2 };

// A run shorter than this does not repay clearing and scanning the bins.
enum { MIN_BINNED_VALUES = 1024 };

typedef struct {
  bool in_use;
  int first, last; // only the exponent fields in (first, last] are in use
  uint64_t bin[BINS];
} bins;

// Moves the 2^64 that a bin has just lost to the digits.
static __attribute__((noinline, cold)) void spill(digits total, size_t key) {
  if (key % MINUS_BINS)
    deposit(total, (key < MINUS_BINS ? 1 : -1) * (INT64_C(1) << 62), (int)(key % MINUS_BINS) + 1 + SUM_LEAST);
}

// The bins of field 0 are never read. Zeros go there, and subnormals to field 1, whose unit they share.
INLINE void bin_bundle(bins *table, digits total, const void *x, bool subnormals) {
  const uint64_t implicit = implicit_bit(ULPSUM_F64);
  UNROLL
  for (size_t k = 0; k < BUNDLE; k++) {
    const uint64_t bits = load_bits(x, k, ULPSUM_F64),
                   tiny = subnormals && !(bits & infinity_bits(ULPSUM_F64));
    uint64_t *bin = &table->bin[(bits >> 52) + tiny];
    if (__builtin_expect(__builtin_add_overflow(*bin, (bits & (implicit - 1)) + (tiny ? 0 : implicit), bin),
                         0))
      spill(total, (size_t)(bin - table->bin));
  }
}

INLINE void bin_block(bins *table, digits total, block b, ulpsum_type t, range r) {
  REQUIRE(!r.nonfinite);
  if (!table->in_use) {
    memset(table->bin, 0, sizeof table->bin);
    table->in_use = true;
    table->first = MINUS_BINS;
    table->last = 0;
  }
  table->first = MIN(table->first, MAX(r.low + type_bias(ULPSUM_F64) - 1, 0));
  table->last = MAX(table->last, r.top + type_bias(ULPSUM_F64));
  const bool subnormals = t == ULPSUM_F64 && r.low == SUM_LEAST;
  extremes next = no_extremes();
  for (size_t i = 0; i < b.n; i += BUNDLE) {
    next = look_ahead(b, next, offset_by(b.x, i, t), t);
    const void *x = values_at(b, i, t);
    double wide[BUNDLE];
    if (t != ULPSUM_F64) {
      UNROLL
      for (size_t k = 0; k < BUNDLE; k += WIDTH)
        memcpy(wide + k, (real[]){load(x, k, t)}, sizeof(real));
      x = wide;
    }
    __asm__("" : "+r"(x) : : "memory"); // loads are cheaper than moves out of vector registers
    if (subnormals)
      bin_bundle(table, total, x, true);
    else
      bin_bundle(table, total, x, false);
  }
  if (b.next)
    *b.next = next;
}

// Bins are summed 32 exponents at a time by Horner's rule, so each run of them costs three deposits.
static void empty_bins(bins *table, digits total) {
  if (!table->in_use)
    return;
  const int last = MIN(table->last, MINUS_BINS - 2);
  for (int first = table->first / DIGIT_BITS * DIGIT_BITS; first < last; first += DIGIT_BITS) {
    int128 sum = 0; // field f weighs 2^(f - 1) of the least unit
    for (int field = MIN(first + DIGIT_BITS, last); field > first; field--)
      sum += sum + table->bin[field] - table->bin[MINUS_BINS + field];
    deposit(total, (int64_t)sum & DIGIT_MASK, first + SUM_LEAST);
    deposit(total, (int64_t)(sum >> DIGIT_BITS) & DIGIT_MASK, first + SUM_LEAST + DIGIT_BITS);
    deposit(total, (int64_t)(sum >> 2 * DIGIT_BITS), first + SUM_LEAST + 2 * DIGIT_BITS);
  }
}
