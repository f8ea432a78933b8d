// Sums and dot products of few values, compiled once per instruction set. Clearing and rounding the digits
// would take longer than the sum, so these try to do without them.
#include "kernels/cpu/exact/chains.h"
#include "kernels/cpu/exact/plain.h"

// Up to here an exact plain sum is the quicker, and it settles the ties that few values often have.
enum { MAX_PLAIN = 256 };

INLINE bool store_if_certain(enclosed_totals t, size_t n, formula f, void *result) {
  truth sure;
  const double value = certify_statistic(t, (double)(int)n, f, &sure)[0];
  if (sure[0])
    store_one(result, 0, f.result, value);
  return sure[0];
}

static __attribute__((noinline)) enclosed_totals sweep_any(const void *x, const void *y, size_t n,
                                                           ulpsum_type type, terms kind) {
  enclosed_totals found;
  FOR_ISA(ulps_sweep_stretch)
  (&(stretch){x, y, n, type, kind, 0, NEAR, {x, y}, NULL}, true, &(reach){0, 0}, &found);
  return found;
}

// What usually serves is inlined here, as calls would take as long as the sum.
INLINE bool sweep_and_store(const void *x, const void *y, size_t n, ulpsum_type t, formula f, void *result) {
  const stretch in = {x, y, n, t, f.needs, 0, NEAR, {x, y}, NULL};
  note_path(PATH_SWEEP);
  enclosed_totals found = no_totals();
  if (t != ULPSUM_F64 && f.result != ULPSUM_F64) {
    found = enclose_plainly(plain_sweep(in), in);
  } else {
    const reach far = t == ULPSUM_F64 ? reach_from(plain_sweep(first_terms(in)), n) : (reach){0, 0};
    if (!is_usable(far) || !anchored_sweep(in, far, &found))
      found = sweep_any(x, y, n, t, f.needs);
  }
  return store_if_certain(found, n, f, result);
}

// These two are not inlined, so that the shortest sums need no registers saved.
static __attribute__((noinline)) bool round_wide(const void *x, size_t n, ulpsum_type type, quantity below,
                                                 ulpsum_type result_type, void *result) {
  const formula f = sum_formula(below == THE_COUNT ? THE_COUNT : JUST_ONE, result_type);
  WITH_TYPE(type, return sweep_and_store(x, x, n, TYPE, f, result));
}

static __attribute__((noinline)) bool round_pair(double sum, double excess, size_t n, quantity below,
                                                 ulpsum_type type, void *result) {
  enclosed_totals t = no_totals();
  t.sum = make_enclosure(splat(sum), splat(-excess), splat(0));
  return store_if_certain(t, n, sum_formula(below == THE_COUNT ? THE_COUNT : JUST_ONE, type), result);
}

// An exact pair is rounded by one subtraction, and a narrower type's exact sum by one conversion.
INLINE bool round_sum(const void *x, size_t n, ulpsum_type t, quantity below, ulpsum_type result_type,
                      void *result) {
  partial p;
  if (n > MAX_PLAIN || !sum_if_compact(x, n, t, &p))
    return round_wide(x, n, t, below, result_type, result);
  note_path(PATH_COMPACT);
  if (below != JUST_ONE || result_type != default_accumulator(t))
    return round_pair(p.sum[0], p.excess[0], n, below, result_type, result);
  store_one(result, 0, default_accumulator(t), p.sum[0] - p.excess[0]);
  return true;
}

short_kernel FOR_ISA(ulps_short);
short_dot_kernel FOR_ISA(ulps_short_dot);

bool FOR_ISA(ulps_short)(const void *x, size_t n, ulpsum_type type, quantity below, ulpsum_type result_type,
                         void *result) {
  WITH_TYPE(type, return round_sum(x, n, TYPE, below, result_type, result));
}

bool FOR_ISA(ulps_short_dot)(const void *x, const void *y, size_t n, ulpsum_type type,
                             ulpsum_type result_type, void *result) {
  WITH_TYPE(type, return sweep_and_store(x, y, n, TYPE, dot_formula(result_type), result));
}
