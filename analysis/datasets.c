#include "analysis/datasets.h"

#include <Random123/philox.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

#include "algorithms/formats.h"

static const char *const names[DATASET_KINDS] = {"uniform",  "normal", "constant", "offset",
                                                 "harmonic", "spread", "wide",     "ill"};

bool dataset_parse(const char *text, dataset *set) {
  const size_t length = strcspn(text, ":");
  for (dataset_kind kind = 0; kind < DATASET_KINDS; kind++) {
    if (strlen(names[kind]) != length || strncasecmp(text, names[kind], length) != 0)
      continue;
    *set = (dataset){kind, NAN, 1};
    if (!text[length])
      return true;
    char *end;
    const double p = set->parameter = strtod(text + length + 1, &end);
    return !*end && end > text + length + 1 &&
           ((kind == SPREAD && p >= 0 && p <= 1000 && p == floor(p)) ||
            (kind == ILL && p >= 1 && p <= 1e300));
  }
  return false;
}

void dataset_name(dataset set, char name[DATASET_NAME_SIZE]) {
  snprintf(name, DATASET_NAME_SIZE, isnan(set.parameter) ? "%s" : "%s:%g", names[set.kind], set.parameter);
}

bool dataset_is_random(dataset set) { return set.kind != CONSTANT && set.kind != HARMONIC; }

int widest_exponent(ulpsum_type type) { return type == ULPSUM_F64 ? 1000 : type == ULPSUM_F16 ? 14 : 100; }

// One call of Philox makes a batch of values.
enum { BATCH = 4, TILE = 64 * BATCH };

typedef struct {
  dataset set;
  size_t n;
  int exponent;    // of the spread
  double offset;   // of the noise
  double residual; // what an ill-conditioned array sums to
} recipe;

static philox4x64_ctr_t random_bits(const recipe *r, size_t batch) {
  return philox4x64((philox4x64_ctr_t){{batch}}, (philox4x64_key_t){{r->set.seed}});
}

static double unit_interval(uint64_t bits) { return (double)(int64_t)(bits >> 11) * 0x1p-53; }

// A random sign and significand, and an exponent within +-range. The exponent's bits are the
// significand's, stirred: one word cannot hold both.
static double spread_value(uint64_t bits, int range) {
  const uint64_t stirred = (bits * 0x9e3779b97f4a7c15) >> 32;
  const uint64_t field = (uint64_t)(1023 - range) + (stirred * (uint64_t)(2 * range + 1) >> 32);
  return bits_double((bits & ~infinity_bits(ULPSUM_F64)) | field << 52);
}

// The first half is spread, and the second holds the same values negated, in another order. They cancel
// exactly, so the one or two values in the middle are the sum.
static void make_ill(const recipe *r, size_t first, double v[TILE]) {
  const size_t half = (r->n - 1) / 2, middle = r->n - 2 * half;
  const uint64_t prime = ((uint64_t)1 << 61) - 1; // so multiplying by it permutes any shorter range
  const size_t step = prime % MAX(half, 1), start = MAX(first, half + middle);
  size_t twin = (size_t)((uint128)(start - half - middle) * step % MAX(half, 1));
  philox4x64_ctr_t bits = {{0}};
  for (size_t k = 0, i = first; k < TILE && i < r->n; k++, i++) {
    if (i < half) {
      bits = i % BATCH ? bits : random_bits(r, i / BATCH);
      v[k] = spread_value(bits.v[i % BATCH], r->exponent);
    } else if (i < half + middle) {
      v[k] = r->residual / (double)middle;
    } else {
      v[k] = -spread_value(random_bits(r, twin / BATCH).v[twin % BATCH], r->exponent);
      twin = twin + step >= half ? twin + step - half : twin + step;
    }
  }
}

static void make_random(const recipe *r, size_t first, double v[TILE]) {
  const dataset_kind kind = r->set.kind;
  uint64_t bits[TILE];
  for (size_t k = 0; k < TILE; k += BATCH)
    memcpy(bits + k, random_bits(r, (first + k) / BATCH).v, BATCH * sizeof *bits);
  for (size_t k = 0; k < TILE; k++)
    v[k] = kind == SPREAD || kind == WIDE ? spread_value(bits[k], r->exponent) : unit_interval(bits[k]);
  for (size_t k = 0; k < TILE && (kind == NORMAL || kind == OFFSET); k += 2) { // Box and Muller
    const double radius = sqrt(-2 * log(1 - v[k])), angle = 2 * M_PI * v[k + 1];
    v[k] = r->offset + radius * cos(angle);
    v[k + 1] = r->offset + radius * sin(angle);
  }
}

static void make_tile(const recipe *r, size_t first, double v[TILE]) {
  if (r->set.kind == ILL)
    make_ill(r, first, v);
  else if (dataset_is_random(r->set))
    make_random(r, first, v);
  else
    for (int k = 0; k < TILE; k++)
      v[k] = r->set.kind == CONSTANT ? 0.1 : 1 / ((double)first + k + 1);
}

static recipe make_recipe(dataset set, ulpsum_type type, size_t n) {
  recipe r = {set, n, widest_exponent(type), 0, 0};
  if (set.kind == OFFSET)
    r.offset = ldexp(1, type_precision(type) / 2);
  if (set.kind == SPREAD)
    r.exponent = MIN(r.exponent, isnan(set.parameter) ? 60 : (int)set.parameter);
  if (set.kind == ILL) {
    const double condition = !isnan(set.parameter) ? set.parameter : type == ULPSUM_F64 ? 1e20 : 1e10;
    r.exponent = MIN(r.exponent, (int)(log2(condition) / 2));
    const double mean_size = 1.5 * (ldexp(2, r.exponent) - ldexp(1, -r.exponent)) / (2 * r.exponent + 1);
    r.residual = fmax(mean_size / condition * (double)n, ldexp(2, type_least(type)));
    r.residual = fmin(r.residual, ldexp(1, type_bias(type)));
  }
  return r;
}

// As convert_bits() does, but quicker for a result that is a normal number.
INLINE uint64_t rounded_bits(double v, ulpsum_type t) {
  const double least_normal = ldexp(1, 1 - type_bias(t));
  if (t == ULPSUM_F64 || !(fabs(v) >= least_normal && fabs(v) < ldexp(1, type_bias(t))))
    return convert_bits(double_bits(v), ULPSUM_F64, t);
  const int dropped = type_precision(ULPSUM_F64) - type_precision(t);
  const uint64_t size = double_bits(fabs(v)) - double_bits(least_normal) + implicit_bit(ULPSUM_F64);
  const uint64_t below_half = ((uint64_t)1 << dropped) / 2 - 1;
  return (size + below_half + (size >> dropped & 1)) >> dropped | (double_bits(v) >> 63) * sign_bit(t);
}

INLINE void store_tile(const recipe *r, const double *v, size_t count, void *out, ulpsum_type t) {
  const uint64_t too_large = r->set.kind == UNIFORM ? rounded_bits(1, t) : nan_bits(t); // keep to [0, 1)
  for (size_t k = 0; k < count; k++) {
    const uint64_t bits = rounded_bits(v[k], t);
    store_bits(out, k, t, bits - (bits == too_large));
  }
}

void dataset_fill(dataset set, ulpsum_type type, size_t n, size_t begin, size_t count, void *out) {
  const recipe r = make_recipe(set, type, n);
#pragma omp parallel for schedule(static, 64) if (count > 1 << 14)
  for (size_t first = begin / TILE * TILE; first < begin + count; first += TILE) {
    double v[TILE] = {0};
    make_tile(&r, first, v);
    const size_t from = MAX(first, begin), to = MIN(first + TILE, begin + count);
    WITH_TYPE(type, store_tile(&r, v + (from - first), to - from,
                               (char *)out + (from - begin) * type_bytes(TYPE), TYPE));
  }
}
