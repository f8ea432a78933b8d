// An enclosure is a value in two doubles with a bound on its error. Often that is enough to prove how the
// value rounds. docs/exact.md derives each bound. They hold up to their own rounding, for which certify()
// doubles them.
#pragma once

#include "algorithms/partial.h"

// The true value is within `error` of head + tail. An error of 0 means exactly that, and one that is infinite
// or NaN means that nothing is known. A zero has its sign in the head, and -0 in the tail.
typedef struct {
  real head, tail, error;
} enclosure;

#define UNIT_ROUNDOFF 0x1p-53
#define FEW_ROUNDINGS (8 * UNIT_ROUNDOFF)
#define LOST_TO_UNDERFLOW 0x1p-1000 // more than 2^64 underflows lose
// Products and quotients of sizes between this and its inverse, and their rounding errors, are normal.
#define MODERATE 0x1p450

#define SAFE_SIZE 0x1p960 // 2^60 of these can be added

// What a quick pass writes in place of an unsure result. No result is ever a NaN with a minus sign.
INLINE uint64_t unsure_mark(ulpsum_type t) { return sign_bit(t) | nan_bits(t); }

INLINE truth is_nan(real v) { return v != v; } // NOLINT(misc-redundant-expression)

INLINE enclosure make_enclosure(real head, real tail, real error) {
  const enclosure e = {head, tail, error};
  return e;
}

INLINE enclosure exactly(real v) { return make_enclosure(v, splat(-0.0), splat(0)); }

INLINE enclosure pick_enclosure(truth t, enclosure yes, enclosure no) {
  return make_enclosure(pick(t, yes.head, no.head), pick(t, yes.tail, no.tail), pick(t, yes.error, no.error));
}

// The same value, with a tail of at most half the head's last place.
INLINE enclosure normalised(enclosure a) {
  const partial p = two_sum(a.head, a.tail);
  return make_enclosure(p.sum, -p.excess, a.error);
}

// Adds what the tails really lose, so that a sum of exact values mostly stays exact.
INLINE enclosure enclose_sum(enclosure a, enclosure b) {
  const partial heads = two_sum(a.head, b.head), tails = two_sum(a.tail, b.tail);
  const partial rest = two_sum(tails.sum, -heads.excess);
  return make_enclosure(heads.sum, rest.sum,
                        (a.error + b.error) + (absolute(tails.excess) + absolute(rest.excess)));
}

// The same for one value.
INLINE enclosure enclose_addition(enclosure a, real x) {
  const partial heads = two_sum(a.head, x);
  const partial tails = two_sum(a.tail, -heads.excess);
  return make_enclosure(heads.sum, tails.sum, a.error + absolute(tails.excess));
}

INLINE truth is_moderate(real v) {
  return (v == 0) | ((absolute(v) > 1 / MODERATE) & (absolute(v) < MODERATE));
}

// The error of a result that was worked out from normalised operands.
INLINE real error_unless(truth is_exact, truth are_moderate, real inherited, real rounding) {
  return pick(are_moderate, pick(is_exact, splat(0), inherited + rounding + LOST_TO_UNDERFLOW),
              splat(INFINITY));
}

// These three take normalised operands.
INLINE enclosure enclose_product(enclosure a, enclosure b) {
  const real head = a.head * b.head;
  const real tail = fused(a.head, b.tail, fused(a.tail, b.head, fused(a.head, b.head, -head)));
  const real inherited = absolute(a.head) * b.error + (absolute(b.head) + b.error) * a.error;
  const truth is_exact = (a.tail == 0) & (b.tail == 0) & (a.error + b.error == 0);
  return make_enclosure(head, tail,
                        error_unless(is_exact, is_moderate(a.head) & is_moderate(b.head), inherited,
                                     2 * FEW_ROUNDINGS * UNIT_ROUNDOFF * absolute(head)));
}

// The remainder of a rounded division is a double, and fused() finds it.
INLINE enclosure enclose_quotient(enclosure a, enclosure b) {
  const real head = a.head / b.head;
  const partial rest = two_sum(fused(-head, b.head, a.head), a.tail);
  const real tail = fused(-head, b.tail, rest.sum) / b.head;
  const truth divides_evenly =
      (rest.sum == 0) | (is_moderate(rest.sum) & (fused(tail, b.head, -rest.sum) == 0));
  const truth is_exact = divides_evenly & (rest.excess == 0) & (b.tail == 0) & (a.error + b.error == 0);
  const truth is_safe = is_moderate(a.head) & is_moderate(b.head) & (4 * b.error < absolute(b.head));
  const real inherited = 2 * (a.error + absolute(head) * b.error + LOST_TO_UNDERFLOW) / absolute(b.head);
  return make_enclosure(
      head, pick(tail == 0, splat(-0.0), tail),
      error_unless(is_exact, is_safe, inherited, 4 * FEW_ROUNDINGS * UNIT_ROUNDOFF * absolute(head)));
}

// So is the remainder of a rounded root. The tail is one step of Newton's method.
INLINE enclosure enclose_root(enclosure a) {
  const real head = square_root(a.head), remainder = fused(-head, head, a.head);
  const real inverse = 1 / head;
  const truth is_exact = (remainder == 0) & (a.tail == 0) & (a.error == 0);
  const truth is_safe = is_moderate(a.head) & (4 * a.error <= a.head);
  return make_enclosure(
      head, pick(is_exact, splat(-0.0), (remainder + a.tail) * inverse / 2),
      error_unless(is_exact, is_safe, a.error * inverse, 2 * FEW_ROUNDINGS * UNIT_ROUNDOFF * head));
}

// Rounding is monotonic: if both ends of the enclosure round alike, so does the true value. Returns that, as
// a double, in the lanes where *sure is true. Precondition: the enclosure is normalised.
INLINE real certify(enclosure e, ulpsum_type result, truth *sure) {
  if (result == ULPSUM_F64) {
    const real width = pick(e.error == 0, splat(0), 2 * e.error + FEW_ROUNDINGS * absolute(e.tail));
    const real lower = e.head + (e.tail - width);
    *sure = lower == e.head + (e.tail + width);
    return lower;
  }
  const truth is_head = (e.tail == 0) & (e.error == 0);
  const real width = pick(is_head, splat(0), 2 * e.error + FEW_ROUNDINGS * absolute(e.head));
  const real lower = rounded_to(e.head - width, result);
  *sure = is_head | ((lower == rounded_to(e.head + width, result)) & (absolute(e.head) > width));
  return lower;
}
