// What the additions themselves are like.
#include "analysis/audit/tests.h"

typedef struct {
  size_t n, places[3];
} triple;

// Whether a small value outlasts one that is 2^k times as large, and its negative, wherever it stands.
static bool outlasts(prober *p, triple t, int k) {
  const int least = 1 - type_bias(p->type);
  const double small = ldexp(1, MAX(-k / 2, least)), large = ldexp(small, k);
  make_array(p, t.n, 0);
  for (int turn = 0; turn < 3; turn++) {
    set_value(p, t.places[turn], small);
    set_value(p, t.places[(turn + 1) % 3], large);
    set_value(p, t.places[(turn + 2) % 3], -large);
    if (call(p) != small)
      return false;
  }
  return true;
}

// Whether a lone value keeps a bit that lies k places below its first.
static bool keeps_bit(prober *p, int k) {
  make_array(p, 1, 1 + ldexp(1, -k));
  return k >= type_precision(p->type) || call(p) == 1 + ldexp(1, -k);
}

int accumulator_bits(prober *p) {
  static const triple triples[] = {
      {3, {0, 1, 2}}, {4099, {0, 1, 2}}, {4099, {0, 1024, 2048}}, {4099, {5, 38, 4098}}};
  const int widest = MIN(2 * type_bias(p->type) - 1, 200);
  int kept = -1, lost = widest + 1;
  while (lost - kept > 1) {
    const int k = (kept + lost + 1) / 2;
    bool holds = k == 0 || keeps_bit(p, k);
    for (size_t t = 0; t < LENGTH(triples) && holds; t++)
      holds = outlasts(p, triples[t], k);
    *(holds ? &kept : &lost) = k;
  }
  return is_refused(p) ? 0 : kept == widest ? UNLIMITED_BITS : kept + 1;
}

bool keeps_old_result(prober *p) {
  bool keeps = false;
  p->old_result = OLD_RESULT;
  for (size_t n = 1; n < 1 << 20; n *= 40) {
    make_array(p, n, 0);
    keeps |= call(p) != 0 && !is_refused(p);
  }
  p->old_result = 0;
  return keeps;
}

// A refusal here is no fault, so the audit goes on.
static reaction react(prober *p) {
  const double got = call(p);
  const reaction r = {got, p->refused};
  p->refused = (refusal){0};
  return r;
}

static reaction react_to(prober *p, double first, double second) {
  make_array(p, 2000, 1);
  set_value(p, 3, first);
  set_value(p, 1500, second);
  return react(p);
}

void try_special_values(prober *p, audit *a) {
  const double subnormal = ldexp(1, type_least(p->type));
  make_array(p, 100, subnormal);
  a->flushes = react(p).got != 100 * subnormal;
  a->to_infinity = react_to(p, INFINITY, 1);
  a->to_both_infinities = react_to(p, INFINITY, -INFINITY);
  a->to_nan = react_to(p, NAN, 1);
  make_array(p, 0, 0);
  p->old_result = OLD_RESULT;
  a->to_nothing = react(p);
}
