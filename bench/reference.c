#include "bench/reference.h"

#include <math.h>
#include <omp.h>
#include <stdbool.h>
#include <string.h>

__extension__ typedef unsigned __int128 wide;

typedef struct {
  int fraction_bits, exponent_bits;
} layout;

static const layout layouts[] = {
    [ULPSUM_F16] = {10, 5}, [ULPSUM_BF16] = {7, 8}, [ULPSUM_F32] = {23, 8}, [ULPSUM_F64] = {52, 11}};

enum { MAX_KEYS = 1 << 12 }; // a key is a value's sign and exponent field

static int bias(layout f) { return (1 << (f.exponent_bits - 1)) - 1; }
static int field_of(size_t key, layout f) { return (int)key & ((1 << f.exponent_bits) - 1); }
static int last_place(int field, layout f) { return (field ? field : 1) - bias(f) - f.fraction_bits; }

static inline uint64_t raw(const void *x, size_t i, layout f) {
  uint64_t bits = 0;
  const size_t bytes = (size_t)(1 + f.fraction_bits + f.exponent_bits) / 8;
  if (bytes == 8)
    memcpy(&bits, (const char *)x + 8 * i, 8);
  else if (bytes == 4)
    memcpy(&bits, (const char *)x + 4 * i, 4);
  else
    memcpy(&bits, (const char *)x + 2 * i, 2);
  return bits;
}

static inline uint64_t mantissa(uint64_t bits, layout f) {
  const uint64_t one = (uint64_t)1 << f.fraction_bits;
  return (bits & (one - 1)) + (field_of(bits >> f.fraction_bits, f) ? one : 0);
}

double reference_value(const void *x, size_t i, ulpsum_type type) {
  const layout f = layouts[type];
  const uint64_t bits = raw(x, i, f), m = mantissa(bits, f);
  const int field = field_of(bits >> f.fraction_bits, f);
  const double size = field <= 2 * bias(f) ? ldexp((double)m, last_place(field, f))
                      : m & (m - 1)        ? NAN
                                           : INFINITY;
  return bits >> (f.fraction_bits + f.exponent_bits) ? -size : size;
}

void reference_init(reference *truth) { mpfr_init2(truth->sum, REFERENCE_BITS); }
void reference_clear(reference *truth) { mpfr_clear(truth->sum); }

// A key's values are counted and their fractions added. Neighbours go to different copies, as they often
// have the same key.
enum { COPIES = 4 };
typedef struct {
  uint64_t count, fractions;
} tally;

// Before the next value could overflow `fractions`, it is emptied into the total.
static inline __attribute__((always_inline)) void tally_range(wide *total, const void *x, size_t begin,
                                                              size_t end, layout f) {
  const size_t keys = (size_t)2 << f.exponent_bits;
  tally tallies[keys][COPIES];
  memset(tallies, 0, sizeof tallies);
  for (size_t i = begin; i < end; i++) {
    const uint64_t bits = raw(x, i, f);
    tally *t = &tallies[bits >> f.fraction_bits][i % COPIES];
    t->count++;
    t->fractions += bits & (((uint64_t)1 << f.fraction_bits) - 1);
    if (t->fractions >> 63) {
      total[bits >> f.fraction_bits] += t->fractions;
      t->fractions = 0;
    }
  }
  for (size_t key = 0; key < keys; key++)
    for (const tally *t = tallies[key]; t < tallies[key] + COPIES; t++)
      total[key] += t->fractions + (field_of(key, f) ? (wide)t->count << f.fraction_bits : 0);
}

// mpfr_add would cost 30 ns a value, so mantissas are first added as integers, one for each key.
static void collect(wide total[MAX_KEYS], const void *x, size_t n, ulpsum_type type) {
#pragma omp parallel if (n > 1 << 16)
  {
    wide mine[MAX_KEYS] = {0};
    const size_t part = (size_t)omp_get_thread_num(), each = n / (size_t)omp_get_num_threads() + 1;
    const size_t begin = part * each, end = begin + each < n ? begin + each : n;
    switch (type) { // so that each loop knows its layout
    case ULPSUM_F16: tally_range(mine, x, begin, end, layouts[ULPSUM_F16]); break;
    case ULPSUM_BF16: tally_range(mine, x, begin, end, layouts[ULPSUM_BF16]); break;
    case ULPSUM_F32: tally_range(mine, x, begin, end, layouts[ULPSUM_F32]); break;
    default: tally_range(mine, x, begin, end, layouts[ULPSUM_F64]);
    }
#pragma omp critical
    for (size_t key = 0; key < MAX_KEYS; key++)
      total[key] += mine[key];
  }
}

// Zeros, infinities and NaN, where nothing else decides the sum, add as doubles without error.
static double add_specials(const void *x, size_t n, ulpsum_type type) {
  double sum = n ? -0.0 : 0.0;
  for (size_t i = 0; i < n; i++) {
    const double v = reference_value(x, i, type);
    sum += isfinite(v) ? 0 * v : v;
  }
  return sum;
}

void reference_sum(reference *truth, const void *x, size_t n, ulpsum_type type) {
  const layout f = layouts[type];
  wide total[MAX_KEYS] = {0};
  collect(total, x, n, type);

  mpfr_t terms[MAX_KEYS], magnitude;
  mpfr_ptr pointers[MAX_KEYS];
  size_t count = 0;
  bool nonfinite = false;
  mpfr_init2(magnitude, 53);
  mpfr_set_zero(magnitude, 1);
  for (size_t key = 0; key < MAX_KEYS; key++) {
    if (!total[key])
      continue;
    nonfinite |= field_of(key, f) > 2 * bias(f);
    mpfr_ptr v = pointers[count] = terms[count];
    count++;
    mpfr_init2(v, 128);
    mpfr_set_ui_2exp(v, (unsigned long)(total[key] >> 64), 64, MPFR_RNDN);
    mpfr_add_ui(v, v, (unsigned long)total[key], MPFR_RNDN);
    mpfr_mul_2si(v, v, last_place(field_of(key, f), f), MPFR_RNDN);
    mpfr_add(magnitude, magnitude, v, MPFR_RNDU);
    mpfr_setsign(v, v, key >> f.exponent_bits != 0, MPFR_RNDN);
  }
  mpfr_sum(truth->sum, pointers, count, MPFR_RNDN);
  truth->magnitude = nonfinite ? INFINITY : mpfr_get_d(magnitude, MPFR_RNDU);
  if (nonfinite || !count)
    mpfr_set_d(truth->sum, add_specials(x, n, type), MPFR_RNDN);
  while (count)
    mpfr_clear(terms[--count]);
  mpfr_clear(magnitude);
}

void reference_dot(reference *truth, const void *x, const void *y, size_t n, ulpsum_type type) {
  mpfr_set_zero(truth->sum, n ? -1 : 1);
  truth->magnitude = 0;
#pragma omp parallel if (n > 1 << 14)
  {
    mpfr_t sum, product;
    mpfr_init2(sum, REFERENCE_BITS), mpfr_init2(product, 106);
    mpfr_set_zero(sum, -1);
    double magnitude = 0;
#pragma omp for
    for (size_t i = 0; i < n; i++) {
      mpfr_set_d(product, reference_value(x, i, type), MPFR_RNDN);
      mpfr_mul_d(product, product, reference_value(y, i, type), MPFR_RNDN);
      mpfr_add(sum, sum, product, MPFR_RNDN);
      magnitude += fabs(mpfr_get_d(product, MPFR_RNDN));
    }
#pragma omp critical
    {
      mpfr_add(truth->sum, truth->sum, sum, MPFR_RNDN);
      truth->magnitude += magnitude;
    }
    mpfr_clear(sum);
    mpfr_clear(product);
  }
}

double reference_round(const reference *truth, size_t divisor, ulpsum_type type) {
  const layout f = layouts[type];
  const mpfr_exp_t emin = mpfr_get_emin(), emax = mpfr_get_emax();
  mpfr_t rounded;
  mpfr_init2(rounded, f.fraction_bits + 1);
  const int direction = mpfr_div_ui(rounded, truth->sum, divisor, MPFR_RNDN);
  mpfr_set_emin(last_place(0, f) + 1);
  mpfr_set_emax(bias(f) + 1);
  mpfr_subnormalize(rounded, mpfr_check_range(rounded, direction, MPFR_RNDN), MPFR_RNDN);
  mpfr_set_emin(emin);
  mpfr_set_emax(emax);
  const double value = mpfr_get_d(rounded, MPFR_RNDN);
  mpfr_clear(rounded);
  return value;
}

// |answer - sum| / 2^exponent, over |sum| too if `relative`.
static double scaled_error(const reference *truth, double answer, long exponent, bool relative) {
  if (!mpfr_number_p(truth->sum)) {
    const double sum = mpfr_get_d(truth->sum, MPFR_RNDN);
    return sum == answer || (isnan(sum) && isnan(answer)) ? 0 : INFINITY;
  }
  mpfr_t error;
  mpfr_init2(error, 53);
  mpfr_sub_d(error, truth->sum, answer, MPFR_RNDA);
  mpfr_div_2si(error, error, exponent, MPFR_RNDA);
  if (relative && !mpfr_zero_p(error))
    mpfr_div(error, error, truth->sum, MPFR_RNDA);
  const double value = fabs(mpfr_get_d(error, MPFR_RNDA));
  mpfr_clear(error);
  return isnan(value) ? INFINITY : value;
}

double reference_error(const reference *truth, double answer) {
  return scaled_error(truth, answer, 0, false);
}

double reference_relative(const reference *truth, double answer) {
  return scaled_error(truth, answer, 0, true);
}

double reference_ulp(const reference *truth, ulpsum_type type) {
  const layout f = layouts[type];
  const long field = mpfr_regular_p(truth->sum) ? mpfr_get_exp(truth->sum) - 1 + bias(f) : 0;
  return ldexp(1, last_place(field > 0 ? (int)field : 0, f));
}

double reference_ulps(const reference *truth, double answer, ulpsum_type type) {
  return scaled_error(truth, answer, ilogb(reference_ulp(truth, type)), false);
}

double reference_condition(const reference *truth) {
  return truth->magnitude > 0 ? truth->magnitude / fabs(mpfr_get_d(truth->sum, MPFR_RNDN)) : 1;
}
