// A sum in four doubles that can usually prove its own correct rounding. Axis sums keep one for each
// result, and turn to a full accumulator only where the proof fails. docs/exact.md has the argument.
//
// Besides `real`, which must be of doubles, this needs lane-by-lane helpers, which each device defines:
// the mask type `truth`, splat, pick, all_of, absolute, fused and narrow.
#pragma once

#include "algorithms/formats.h"
#include "algorithms/steps/sum2.h"

typedef struct {
  partial p;
  real largest;  // no value is larger in size; NaN only if a value is
  real smallest; // no value but zero is smaller
} estimate;

INLINE truth is_nan(real v) { return v != v; } // NOLINT(misc-redundant-expression)

INLINE estimate empty_estimate(void) {
  estimate e = {{splat(-0.0), splat(0)}, splat(0), splat(INFINITY)};
  return e;
}

// A double has 29 bits to spare over the narrower types, so a short run of those is added plainly.
INLINE partial estimate_step(partial p, real x, ulpsum_type input) {
  return input == ULPSUM_F64 ? sum2_step(p, x) : plain_step(p, x);
}

INLINE estimate merge_estimates(estimate a, estimate b, bool compensated) {
  estimate e = {compensated ? compensated_merge(a.p, b.p) : plain_merge(a.p, b.p),
                pick((b.largest > a.largest) | is_nan(b.largest), b.largest, a.largest),
                pick(b.smallest < a.smallest, b.smallest, a.smallest)};
  return e;
}

// What is the same for all the results of one call.
typedef struct {
  double growth;      // |error| <= growth * largest / 2
  double exact_ratio; // there is no error if largest <= exact_ratio * smallest
  double safe_size;   // nothing overflows if largest is below this
  double divisor;
  ulpsum_type result;
} certifier;

// For n values, none of which passes through more than `plain` plain additions of a narrow type, or
// through more than `depth` steps and merges in all.
INLINE certifier make_certifier(size_t n, size_t plain, size_t depth, ulpsum_type input, uint64_t divisor,
                                ulpsum_type result) {
  const double u = 0x1p-53, count = (double)MAX(n, (size_t)1), h = (double)depth + 2;
  const bool wide = input == ULPSUM_F64;
  certifier c = {4 * count * u * ((wide ? 0 : (double)plain) + h * h * u),
                 wide ? 0x1p52 / (h * count) : ldexp(1.0, 52 - type_precision(input)) / count,
                 wide ? 0x1p1022 / count : INFINITY, (double)divisor, result};
  return c;
}

// The true result is within `doubt` of head + tail.
typedef struct {
  real head, tail, doubt;
} enclosure;

// The remainder of a rounded division is a double, and fused() finds it.
INLINE enclosure divide_enclosure(enclosure v, real n) {
  const real head = v.head / n;
  const partial rest = two_sum(fused(-head, n, v.head), v.tail);
  const real tail = rest.sum / n;
  const truth exact = (rest.excess == 0) & (fused(tail, n, -rest.sum) == 0);
  const truth clear_of_underflow = (absolute(v.head) > 0x1p-800) | (v.head == 0);
  const real rounding = pick(exact, splat(0), absolute(tail) * 0x1p-50 + 0x1p-1000);
  enclosure q = {head, tail, pick(clear_of_underflow, 2 * v.doubt / n + rounding, splat(INFINITY))};
  return q;
}

// Returns the correctly rounded result, as a double, in the lanes where *sure is true.
INLINE real certify(estimate e, const certifier *c, truth *sure) {
  const truth exact = e.largest <= c->exact_ratio * e.smallest;
  *sure = exact & (e.p.excess == 0) & (absolute(e.p.sum) < INFINITY);
  if (c->divisor == 1 && all_of(*sure))
    return narrow(e.p.sum, c->result);

  const partial total = two_sum(e.p.sum, -e.p.excess);
  enclosure v = {total.sum, -total.excess, pick(exact, splat(0), c->growth * e.largest + 0x1p-1000)};
  if (c->divisor != 1)
    v = divide_enclosure(v, splat(c->divisor));

  const truth only_head = (v.tail == 0) & (v.doubt == 0);
  real result;
  if (c->result == ULPSUM_F64) {
    result = pick(only_head, v.head, v.head + (v.tail - v.doubt));
    *sure = result == v.head + (v.tail + v.doubt);
  } else {
    const real width = pick(only_head, splat(0), v.doubt + absolute(v.head) * 0x1p-50);
    result = narrow(v.head - width, c->result);
    *sure = only_head | ((result == narrow(v.head + width, c->result)) & (absolute(v.head) > width));
  }
  *sure &= e.largest < c->safe_size;
  if (all_of(*sure))
    return result;

  // An infinity or a NaN in the plain sum is the answer, unless an overflow may have had a part in it.
  const truth is_infinite = absolute(e.p.sum) == INFINITY;
  const truth no_overflow =
      (e.largest < c->safe_size) | is_nan(e.largest) | (splat(c->safe_size) == INFINITY);
  const truth special = (is_nan(e.p.sum) & no_overflow) | (is_infinite & (e.largest == INFINITY));
  *sure |= special;
  return pick(special, pick(is_nan(e.p.sum), splat(NAN), e.p.sum), result);
}
