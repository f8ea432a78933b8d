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
enum { BATCH = 4 };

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
static double ill_value(const recipe *r, size_t i) {
  const size_t half = (r->n - 1) / 2, middle = r->n - 2 * half;
  if (i >= half && i < half + middle)
    return r->residual / (double)middle;
  const uint64_t prime = ((uint64_t)1 << 61) - 1; // so multiplying by it permutes any shorter range
  const size_t twin = i < half ? i : (size_t)((uint128)(i - half - middle) * prime % half);
  const double v = spread_value(random_bits(r, twin / BATCH).v[twin % BATCH], r->exponent);
  return i < half ? v : -v;
}

static void make_batch(const recipe *r, size_t batch, double v[BATCH]) {
  const dataset_kind kind = r->set.kind;
  const philox4x64_ctr_t bits =
      dataset_is_random(r->set) && kind != ILL ? random_bits(r, batch) : (philox4x64_ctr_t){{0}};
  if (kind == NORMAL || kind == OFFSET) {
    for (int k = 0; k < BATCH; k += 2) { // Box and Muller
      const double radius = sqrt(-2 * log(1 - unit_interval(bits.v[k])));
      const double angle = 2 * M_PI * unit_interval(bits.v[k + 1]);
      v[k] = r->offset + radius * cos(angle), v[k + 1] = r->offset + radius * sin(angle);
    }
    return;
  }
  for (size_t k = 0, i = batch * BATCH; k < BATCH; k++, i++)
    v[k] = kind == UNIFORM    ? unit_interval(bits.v[k])
           : kind == CONSTANT ? 0.1
           : kind == HARMONIC ? 1 / (double)(i + 1)
           : kind != ILL      ? spread_value(bits.v[k], r->exponent)
           : i < r->n         ? ill_value(r, i)
                              : 0;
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

INLINE void store_batch(const recipe *r, size_t batch, size_t begin, size_t count, void *out, ulpsum_type t) {
  double v[BATCH];
  make_batch(r, batch, v);
  const uint64_t one = convert_bits(double_bits(1), ULPSUM_F64, t);
  for (size_t k = 0, i = batch * BATCH - begin; k < BATCH; k++, i++) {
    const uint64_t bits = convert_bits(double_bits(v[k]), ULPSUM_F64, t);
    if (i < count)
      store_bits(out, i, t, bits - (r->set.kind == UNIFORM && bits == one)); // keep to [0, 1)
  }
}

void dataset_fill(dataset set, ulpsum_type type, size_t n, size_t begin, size_t count, void *out) {
  const recipe r = make_recipe(set, type, n);
#pragma omp parallel for if (count > 1 << 14)
  for (size_t batch = begin / BATCH; batch < ceil_div(begin + count, BATCH); batch++)
    WITH_TYPE(type, store_batch(&r, batch, begin, count, out, TYPE));
}
