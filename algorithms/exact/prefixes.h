// Running sums. An enclosure is carried from value to value, and certifies each prefix on the way.
#pragma once

#include "algorithms/exact/enclosure.h"
#include "algorithms/exact/rounding.h"

// A finite double that could make the head overflow goes to the error instead. So a head that is infinite or
// NaN is the true sum.
INLINE enclosure extend_prefix(enclosure e, real x, ulpsum_type t) {
  if (t == ULPSUM_F64) {
    const truth is_huge = (absolute(x) > SAFE_SIZE) & (absolute(x) < INFINITY);
    if (__builtin_expect(any_of(is_huge), 0)) {
      e.error = pick(is_huge, splat(INFINITY), e.error);
      x = pick(is_huge, splat(0), x);
    }
  }
  return enclose_addition(e, x);
}

// Among millions of prefixes, some lie too near a tie between two narrow floats for certify(). The tail
// mostly tells on which side. Precondition: the enclosure is normalised.
INLINE real certify_near_tie(enclosure e, ulpsum_type result, truth *sure) {
  const real reach = 4 * FEW_ROUNDINGS * absolute(e.head);
  const real lower = rounded_to(e.head - reach, result);
  const real upper = rounded_to(e.head + reach, result);
  const real tie = (lower + upper) / 2;
  const real beyond = (e.head - tie) + e.tail;
  *sure = (8 * e.error < reach) & (absolute(tie) < INFINITY) & (absolute(beyond) > 2 * e.error);
  return pick(beyond > 0, upper, lower);
}

// Returns the rounded prefix, or else a NaN with a minus sign in the lanes where *sure is false. It first
// does without normalising.
INLINE real certify_prefix(enclosure *e, ulpsum_type result, truth *sure) {
  const real head = result == ULPSUM_F64 ? e->head : e->head + e->tail;
  const real quick = certify(make_enclosure(head, e->tail, e->error), result, sure);
  if (__builtin_expect(all_of(*sure), 1))
    return quick;
  const truth is_finite = absolute(e->head) < INFINITY;
  *e = pick_enclosure(is_finite, normalised(*e), *e);
  real rounded = certify(*e, result, sure);
  if (result != ULPSUM_F64 && !all_of(*sure)) {
    truth has_side;
    rounded = pick(*sure, rounded, certify_near_tie(*e, result, &has_side));
    *sure |= has_side;
  }
  const real special = pick(is_nan(e->head), splat(NAN), e->head);
  *sure |= is_finite == 0;
  return pick(*sure, pick(is_finite, rounded, special), splat(bits_double(unsure_mark(ULPSUM_F64))));
}

// n values, and where their prefixes go.
typedef struct {
  const char *x;
  ptrdiff_t stride; // in bytes
  char *results;
  size_t step; // in results
  size_t n;
  ulpsum_type type, result;
} run;

// Adds the run to the digits, which hold all before it. If it `mends`, it rounds each prefix that is marked
// unsure. Those are finite, and are not a sum of nothing but -0.
INLINE void count_run(digits d, run along, bool mends) {
  extent used = carry(d);
  for (size_t i = 0; i < along.n; i++) {
    const uint64_t bits = load_bits(along.x + (ptrdiff_t)i * along.stride, 0, along.type);
    const term v = decompose(bits, along.type);
    if (v.mantissa && bits_are_finite(bits, along.type)) {
      const int place = (v.exponent - d.least) / DIGIT_BITS;
      deposit(d, v.mantissa, v.exponent);
      used.low = is_zero(used) ? place : MIN(used.low, place);
      used.high = MAX(used.high, place + 3);
    }
    const bool is_wanted =
        mends && load_bits(along.results, i * along.step, along.result) == unsure_mark(along.result);
    if (is_wanted || (i + 1) % DEPOSITS_BETWEEN_CARRIES == 0)
      used = carry_within(d, used);
    if (is_wanted)
      store_bits(along.results, i * along.step, along.result,
                 is_zero(used) ? 0
                               : round_leading(is_negative(d, used), leading_bits(d, used), along.result));
  }
}
