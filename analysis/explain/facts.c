#include "analysis/explain/facts.h"

#include "algorithms/exact/accumulator.h"

#define SAFETY (1 + 0x1p-20) // covers the rounding of the bounds' own arithmetic

static double round_accumulator(const ulpsum_accumulator *total, uint64_t divisor, ulpsum_type type) {
  const uint64_t bits = accumulator_round(total, divisor, type);
  return load_value(&bits, 0, type);
}

// A value printed as an integer is taken at its word, unless others have fractions: then it may have
// lost as much as the format of those allows, with C's default of six digits as the coarsest.
static void add_lost_digits(sum_facts *f, const table *values) {
  const print_format format = find_print_format(values->printed, values->n);
  if (!format.has_fractions)
    return;
  const print_format for_integers = {MAX(format.digits, 6), INT16_MIN, true};
  // Values as short as 0.5 or 1.5 were probably typed, and so are unlikely to have lost anything.
  const bool was_rounded = format.digits >= 4 || (format.digits >= 2 && format.last <= -2);
  double squares = 0;
  for (size_t i = 0; i < values->n; i++) {
    const printing p = values->printed[i];
    const double v = table_value(values, i), ulp = ulp_at(v, values->type);
    const bool lost_its_zeros = p.integer && (p.last == 0 || format.last < -1); // 12, or 12.0 beside 0.25
    const double half = lost_its_zeros ? printing_error(for_integers, v) : half_digit(p);
    if (!isfinite(v) || half < ulp / 4) // no other value of the type prints so
      continue;
    f->lost += half + ulp / 2;
    const double typical = fmin(half, printing_error(format, v));
    squares += was_rounded ? typical * typical : 0;
  }
  f->lost *= SAFETY;
  f->likely_lost = fmin(f->lost, 3 * sqrt(squares));
}

// The exponent of the lowest bit that is set in any finite value, and the sizes of each sign, added up.
static void survey_values(sum_facts *f, const table *values) {
  enum { PIECE = 4096 };
  ulpsum_accumulator sizes[2] = {{0}};
  int lowest = type_bias(ULPSUM_F64);
  for (size_t first = 0; first < values->n; first += PIECE) {
    const size_t count = MIN(PIECE, values->n - first);
    double by_sign[2][PIECE];
    size_t filled[2] = {0, 0};
    for (size_t i = first; i < first + count; i++) {
      const double v = table_value(values, i);
      if (!isfinite(v) || v == 0)
        continue;
      by_sign[0][filled[0]] = by_sign[1][filled[1]] = fabs(v);
      filled[0] += v > 0;
      filled[1] += v < 0;
      const term t = decompose(double_bits(v), ULPSUM_F64);
      lowest = MIN(lowest, t.exponent + __builtin_ctzll((uint64_t)t.mantissa));
    }
    for (int sign = 0; sign < 2; sign++)
      ulpsum_add(&sizes[sign], by_sign[sign], filled[sign], ULPSUM_F64, NULL);
  }
  f->positive = round_accumulator(&sizes[0], 1, ULPSUM_F64);
  f->negative = round_accumulator(&sizes[1], 1, ULPSUM_F64);
  f->quantum = ldexp(1, lowest);
}

sum_facts find_facts(const table *values) {
  sum_facts f = {.n = values->n, .type = values->type, .divisor = 1};
  ulpsum_add(&f.total, values->data, values->n, values->type, NULL);
  f.truth = rounded_truth(&f, ULPSUM_F64);
  for (size_t i = 0; i < values->n && !isfinite(f.truth); i++) {
    const double v = table_value(values, i);
    f.has_nan |= isnan(v) != 0;
    f.has_infinity |= v == INFINITY;
    f.has_minus_infinity |= v == -INFINITY;
  }
  survey_values(&f, values);
  add_lost_digits(&f, values);
  return f;
}

sum_facts divided_by(const sum_facts *f, uint64_t divisor) {
  sum_facts divided = *f;
  divided.divisor = divisor;
  divided.truth = rounded_truth(&divided, ULPSUM_F64);
  return divided;
}

double rounded_truth(const sum_facts *f, ulpsum_type type) {
  return round_accumulator(&f->total, f->divisor, type);
}

double condition_number(const sum_facts *f) {
  const double sum = fabs(round_accumulator(&f->total, 1, ULPSUM_F64));
  if (sum == 0)
    return f->positive > 0 ? INFINITY : 1;
  return isfinite(sum) ? f->positive / sum + f->negative / sum : NAN;
}

double error_of(const sum_facts *f, double value) {
  if (!isfinite(value) && is_same(value, f->truth))
    return 0;
  ulpsum_accumulator gap = f->total, copies = {0};
  ulpsum_add_value(&copies, -value);
  for (uint64_t left = f->divisor; left; left /= 2) { // takes the value off that many times
    const ulpsum_accumulator so_far = copies;
    if (left % 2)
      accumulator_merge(&gap, &so_far);
    accumulator_merge(&copies, &so_far);
  }
  const double error = 0 - round_accumulator(&gap, f->divisor, ULPSUM_F64);
  return isnan(error) ? INFINITY : error;
}

double ulps_of(const sum_facts *f, double value, ulpsum_type type) {
  if (!isfinite(value) && value == rounded_truth(f, type))
    return 0;
  return error_of(f, value) / ulp_at(f->truth, type);
}

static double least_normal(ulpsum_type t) { return ldexp(1, 1 - type_bias(t)); }
static double largest_finite(ulpsum_type t) { return load_value(&(uint64_t){infinity_bits(t) - 1}, 0, t); }

// Every partial sum is a multiple of the quantum between -negative and positive.
bool every_order_is_exact(const sum_facts *f, ulpsum_type arithmetic) {
  const double reach = fmax(f->positive, f->negative);
  return f->divisor == 1 && f->lost == 0 && isfinite(f->truth) && f->quantum >= least_normal(arithmetic) &&
         reach < ldexp(f->quantum, type_precision(arithmetic)) && reach <= largest_finite(arithmetic);
}

// Jeannerod and Rump: (n - 1) u times the sum of sizes, for any order and any n. One more u lets the
// values be rounded to the type first. Flushing loses under the least normal number each time, and
// cannot happen if all partial sums are multiples of that.
// A mean may divide each value first, which can flush any of them, or keep a running mean. Those round
// more often, so it gets twice the bound and four more u.
double any_order_bound(const sum_facts *f, ulpsum_type arithmetic) {
  if (every_order_is_exact(f, arithmetic))
    return 0;
  const bool divides = f->divisor > 1;
  const double n = (double)f->n, divisor = (double)f->divisor;
  const double growth = ldexp(divides ? 2 * n + 4 : n, -type_precision(arithmetic)) / divisor;
  const bool may_flush = divides || f->lost > 0 || f->quantum < least_normal(arithmetic);
  const double moved = f->lost / divisor + (may_flush ? 2 * n * least_normal(arithmetic) : 0);
  return (growth * f->positive + growth * f->negative + growth * divisor * moved + moved) * SAFETY +
         0x1p-1074;
}

double ceil_to(double low, ulpsum_type type) {
  uint64_t bits = convert_bits(double_bits(low), ULPSUM_F64, type);
  if (load_value(&bits, 0, type) < low)
    bits += bits & sign_bit(type) ? UINT64_MAX : 1;
  return load_value(&bits, 0, type);
}

bool is_possible(const sum_facts *f, ulpsum_type arithmetic, double low, double high) {
  const double bound = any_order_bound(f, arithmetic), largest = largest_finite(arithmetic);
  const bool up = f->has_infinity || f->positive + bound * (double)f->divisor > largest;
  const bool down = f->has_minus_infinity || f->negative + bound * (double)f->divisor > largest;
  if (isnan(low) || f->has_nan)
    return isnan(low) && (f->has_nan || (up && down));
  if ((high == INFINITY && up && !f->has_minus_infinity) || (low == -INFINITY && down && !f->has_infinity))
    return true;
  if (f->has_infinity || f->has_minus_infinity)
    return false;
  // The true value lies within a step of f->truth, which is finite wherever the bound is small.
  const double margin = bound > 0 ? bound + ulp_at(f->truth, ULPSUM_F64) : 0;
  const double sum = fmax(fmin(f->truth, largest_finite(ULPSUM_F64)), -largest_finite(ULPSUM_F64));
  for (ulpsum_type t = ULPSUM_F16; t <= ULPSUM_F64; t++) {
    const double least = round_to(sum - margin, t), most = round_to(sum + margin, t);
    if (ceil_to(fmax(low, least), t) <= fmin(high, most))
      return true;
    if (low <= 0 && high >= 0 && least < least_normal(t) && most > -least_normal(t))
      return true; // the narrowing may flush
  }
  return false;
}
