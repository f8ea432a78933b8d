// Compiled once for each instruction set.
#include "analysis/diff/loops.h"

#include <float.h>

#include "kernels/cpu/simd/lanes.h"

typedef truth integers;

#define PICK(mask, a, b) (((mask) & (integers)(a)) | (~(mask) & (integers)(b)))

INLINE real at(const double *x, size_t i) { return load(x, i, ULPSUM_F64); }
INLINE void put(double *x, size_t i, real v) { memcpy(x + i, &v, sizeof v); }
INLINE integers are_same(real a, real b) {
  return (a == b) | ((a != a) & (b != b));
} // NOLINT(misc-redundant-*)

INLINE int64_t count_over_lanes(integers v) {
  int64_t total = 0;
  for (int l = 0; l < WIDTH; l++)
    total += v[l];
  return total;
}

INLINE void widen_typed(const void *x, size_t n, ulpsum_type type, double *to) {
  size_t i = 0;
  for (; i + WIDTH <= n; i += WIDTH)
    put(to, i, load(x, i, type));
  for (; i < n; i++)
    to[i] = load_one(x, i, type);
}

static void widen(const void *x, size_t n, ulpsum_type type, double *to) {
  WITH_TYPE(type, widen_typed(x, n, TYPE, to));
}

// A value that both sides share, and that is as low or as high as these, probably marks a gap in the data
// or a masked entry: -999, -1e9, 9.97e36.
#define LOW_FILL (-999.0)
#define HIGH_FILL 1e19

static void size_up(block *values, const cursor sides[2]) {
  const size_t bytes[2] = {type_bytes(sides[0].from->t->type), type_bytes(sides[1].from->t->type)};
  const char *next[2] = {sides[0].piece, sides[1].piece};
  real largest = {0};
  integers differing = {0}, zero_signs = {0};
  for (size_t i = 0; i < values->n; i += WIDTH) {
    const real a = at(values->a, i), b = at(values->b, i);
    __builtin_prefetch(next[0] + i * bytes[0], 0, 2);
    __builtin_prefetch(next[1] + i * bytes[1], 0, 2);
    const integers equal = a == b, is_fill = equal & ((a <= LOW_FILL) | (a >= HIGH_FILL));
    const integers are_finite = (absolute(a) <= DBL_MAX) & (absolute(b) <= DBL_MAX);
    const real size = (real)((integers)smaller(absolute(a), absolute(b)) & are_finite & ~is_fill);
    put(values->size, i, size);
    largest = larger(size, largest);
    differing -= ~are_same(a, b);
    zero_signs += (integers)((words64)(equal & ((integers)a ^ (integers)b)) >> 63);
  }
  values->largest = lane_maximum(largest)[0];
  values->differing = (size_t)count_over_lanes(differing);
  values->zero_signs = (size_t)count_over_lanes(zero_signs);
}

static void raise_peaks(const block *values, double *peak, double *filled) {
  enum { DROPPED = 32 }; // a positive double's leading bits are near enough its logarithm
  integers logarithms = {0}, nonzero = {0};
  for (size_t i = 0; i < values->n; i += WIDTH) {
    const real size = at(values->size, i);
    logarithms += (integers)((words64)size >> DROPPED);
    nonzero -= size > 0;
    const integers is_filled = (at(values->a, i) != 0) | (at(values->b, i) != 0);
    put(filled, i, at(filled, i) + (real)(is_filled & (integers)broadcast(1)));
  }
  if (!count_over_lanes(nonzero))
    return;
  const double typical =
      bits_double((uint64_t)(count_over_lanes(logarithms) / count_over_lanes(nonzero)) << DROPPED);
  const double inverse = 1 / MAX(typical, DBL_MIN);
  for (size_t i = 0; i < values->n; i += WIDTH)
    put(peak, i, larger(at(values->size, i) * inverse, at(peak, i)));
}

static double largest_unweighted(const block *values, const double *inverse) {
  real largest = {0};
  for (size_t i = 0; i < values->n; i += WIDTH)
    largest = larger(at(values->size, i) * at(inverse, i), largest);
  return MIN(lane_maximum(largest)[0], DBL_MAX);
}

static void measure(const block *values, const ruler *by, measures *out) {
  // Among normal values the largest is about four times the typical one.
  const real base = broadcast(MAX(by->nearby / 4, by->weighted_floor)), floor = broadcast(by->floor);
  real largest_relative = {0}, largest_gap = {0};
  for (size_t i = 0; i < values->n; i += WIDTH) {
    const real a = at(values->a, i), b = at(values->b, i);
    const real scale = larger(larger(at(values->size, i), base * at(by->weight, i)), floor);
    const real gap = (real)((integers)smaller(absolute(a - b), broadcast(INFINITY)) & ~are_same(a, b));
    const real relative = (by->slack ? larger(gap - at(by->slack, i), (real){0}) : gap) / scale;
    put(out->scale, i, scale);
    put(out->relative, i, relative);
    largest_relative = larger(relative, largest_relative);
    largest_gap = larger(gap, largest_gap);
  }
  out->largest_relative = lane_maximum(largest_relative)[0];
  out->largest_gap = lane_maximum(largest_gap)[0];
}

// How many of the type's values lie between 0 and |v| rounded to it.
INLINE integers rank_of(real v, ulpsum_type type) {
  const real size = absolute(v);
  if (type == ULPSUM_F64)
    return (integers)size;
  const int dropped = type_precision(ULPSUM_F64) - type_precision(type);
  const real least_normal = broadcast(ldexp(1, 1 - type_bias(type)));
  const real capped = smaller(size, broadcast(ldexp(1, type_bias(type) + 1)));
  // Adding the least normal number lines up a subnormal one's last place with its own.
  const integers is_subnormal = size < least_normal;
  const real lined_up = capped + (real)(is_subnormal & (integers)least_normal);
  const words64 wide =
      (words64)((integers)lined_up - (integers)least_normal + (~is_subnormal & (int64_t)1 << 52));
  return (integers)((wide + (((uint64_t)1 << (dropped - 1)) - 1) + (wide >> dropped & 1)) >> dropped);
}

INLINE integers ulps_between(real a, real b, ulpsum_type type) {
  const integers from = rank_of(a, type), to = rank_of(b, type);
  const integers across_zero = ((integers)a ^ (integers)b) < 0;
  const integers apart =
      PICK(across_zero, (words64)from + (words64)to, PICK(from > to, from - to, to - from));
  const integers is_far = apart < 0; // over 2^63, which only f64 reaches
  const integers are_finite = (absolute(a) <= DBL_MAX) & (absolute(b) <= DBL_MAX);
  const integers most = (integers){0} + INFINITE_ULPS;
  return PICK(are_finite, PICK(is_far, most - 1, apart), most & ~are_same(a, b));
}

// Between normal values of the type that have one sign, the gap is that of their bits. Marks any others.
INLINE integers ulps_if_plain(real a, real b, ulpsum_type type, integers *others) {
  const integers x = (integers)a, y = (integers)b, apart = (integers)((words64)x - (words64)y);
  const real lesser = smaller(absolute(a), absolute(b));
  const integers is_plain = (lesser >= ldexp(1, 1 - type_bias(type))) & (absolute(a - b) < lesser);
  *others |= apart & ~is_plain;
  return (integers)((words64)PICK(apart < 0, 0 - (words64)apart, apart) >>
                    (type_precision(ULPSUM_F64) - type_precision(type)));
}

// With `is_one_type`, gives up and returns -1 unless all gaps are plain.
INLINE int64_t count_typed(const block *values, ulpsum_type type, bool is_one_type, ulp_counts *counts,
                           int64_t *ulps) {
  integers largest = {0}, a_larger = {0}, b_larger = {0}, others = {0};
  for (size_t i = 0; i < values->n; i += WIDTH) {
    const real a = at(values->a, i), b = at(values->b, i);
    const integers apart = is_one_type ? ulps_if_plain(a, b, type, &others) : ulps_between(a, b, type);
    memcpy(ulps + i, &apart, sizeof apart);
    largest = PICK(apart > largest, apart, largest);
    a_larger -= a > b;
    b_larger -= b > a;
  }
  if (count_over_lanes(others != 0))
    return -1;
  counts->a_larger += (size_t)count_over_lanes(a_larger);
  counts->b_larger += (size_t)count_over_lanes(b_larger);
  int64_t most = 0;
  for (int l = 0; l < WIDTH; l++)
    most = MAX(most, largest[l]);
  return most;
}

static size_t count_over(const int64_t *ulps, size_t n, int64_t limit) {
  integers over = {0};
  for (size_t i = 0; i < n; i += WIDTH)
    over -= (integers)load(ulps, i, ULPSUM_F64) > limit;
  return (size_t)count_over_lanes(over);
}

static int64_t count_ulps(const block *values, ulpsum_type type, bool is_one_type, ulp_counts *counts,
                          int64_t *ulps) {
  int64_t most = -1;
  if (is_one_type)
    WITH_TYPE(type, most = count_typed(values, TYPE, true, counts, ulps));
  if (most < 0)
    WITH_TYPE(type, most = count_typed(values, TYPE, false, counts, ulps));
  for (size_t range = 0, left = values->differing; left; range++) {
    const size_t over = most > ulp_range_ends[range] ? count_over(ulps, values->n, ulp_range_ends[range]) : 0;
    counts->histogram[range] += left - over;
    left = over;
  }
  return most;
}

const diff_loops FOR_ISA(diff_loops) = {widen, size_up, raise_peaks, largest_unweighted, measure, count_ulps};
