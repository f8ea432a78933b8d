#include "tests/support/hostile.h"

#include <Random123/philox.h>

#include "algorithms/formats.h"
#include "bench/reference.h"

uint64_t random_word(generator *g) {
  return philox2x64((philox2x64_ctr_t){{g->drawn++}}, (philox2x64_key_t){{g->seed}}).v[0];
}

size_t random_below(generator *g, size_t limit) { return limit ? random_word(g) % limit : 0; }

size_t random_length(generator *g, size_t most) {
  const size_t scale = (size_t)2 << random_below(g, (size_t)ceil_log2(most));
  return random_below(g, MIN(scale, most) + 1);
}

void shuffle_values(generator *g, void *x, size_t n, ulpsum_type type) {
  for (size_t i = n; i > 1; i--) {
    const size_t j = random_below(g, i);
    const uint64_t bits = load_bits(x, j, type);
    store_bits(x, j, type, load_bits(x, i - 1, type));
    store_bits(x, i - 1, type, bits);
  }
}

typedef struct {
  generator *g;
  void *x;
  size_t n;
  ulpsum_type type, result;
} target;

static size_t finite_fields(ulpsum_type t) { return 2 * (size_t)type_bias(t) + 1; }

// Random signs and significands, with exponent fields in [first, first + count).
static void fill_fields(target t, size_t begin, size_t end, size_t first, size_t count) {
  for (size_t i = begin; i < end; i++) {
    const uint64_t field = first + random_below(t.g, count);
    store_bits(t.x, i, t.type, (random_word(t.g) & ~infinity_bits(t.type)) | field * implicit_bit(t.type));
  }
}

static void fill_some_range(target t, size_t begin, size_t end) {
  const size_t count = 1 + random_length(t.g, finite_fields(t.type) - 1);
  fill_fields(t, begin, end, random_below(t.g, finite_fields(t.type) - count + 1), count);
}

static void one_range(target t) { fill_some_range(t, 0, t.n); }
static void subnormals(target t) { fill_fields(t, 0, t.n, 0, 1 + random_below(t.g, 2)); }
static void near_overflow(target t) { fill_fields(t, 0, t.n, finite_fields(t.type) - 16, 16); }

static void changing_ranges(target t) {
  for (size_t begin = 0, end; begin < t.n; begin = end) {
    end = begin + 1 + random_below(t.g, 5000);
    end = MIN(end, t.n);
    fill_some_range(t, begin, end);
  }
}

// Pairs that cancel, and `kept` zeros at the start for the caller to replace.
static void cancel_after(target t, size_t kept) {
  const size_t half = t.n > kept ? (t.n - kept) / 2 : 0, first = t.n - 2 * half;
  memset(t.x, 0, first * type_bytes(t.type));
  fill_some_range(t, first, first + half);
  for (size_t i = first; i < first + half; i++)
    store_bits(t.x, i + half, t.type, load_bits(t.x, i, t.type) ^ sign_bit(t.type));
}

static void cancellation(target t) {
  const size_t wanted = random_below(t.g, 3), kept = MIN(wanted, t.n);
  cancel_after(t, kept);
  fill_some_range(t, 0, kept);
  shuffle_values(t.g, t.x, t.n, t.type);
}

// 2^e, perhaps one last place more, half a last place, and perhaps one far-off bit of either sign.
static void ties(target t) {
  cancel_after(t, 4);
  const int p = type_precision(t.result), least = MAX(type_least(t.type), type_least(t.result) - 1) + p;
  const int most = MIN(type_bias(t.type), type_bias(t.result));
  const int e = least < most ? least + (int)random_below(t.g, (size_t)(most - least) + 1) : most;
  const int far = e - p - 1 - (int)random_length(t.g, (size_t)MAX(e - p - 1 - type_least(t.type), 0));
  const double parts[] = {ldexp(1, e), ldexp(1, e - p), ldexp((double)random_below(t.g, 2), e - p + 1),
                          ldexp((double)random_below(t.g, 3) - 1, far)};
  const double sign = random_below(t.g, 2) ? 1 : -1;
  for (size_t i = 0; i < MIN(t.n, LENGTH(parts)); i++)
    store_value(t.x, i, t.type, sign * parts[i]);
  if (random_below(t.g, 2))
    shuffle_values(t.g, t.x, t.n, t.type);
}

// The largest value and half its last place overflow, unless one far-off bit says otherwise.
static void overflow_edge(target t) {
  cancel_after(t, 3);
  const double parts[] = {load_value(&(uint64_t){infinity_bits(t.type) - 1}, 0, t.type),
                          ldexp(1, type_bias(t.type) - type_precision(t.type)),
                          ldexp((double)random_below(t.g, 3) - 1, type_least(t.type))};
  for (size_t i = 0; i < MIN(t.n, LENGTH(parts)); i++)
    store_value(t.x, i, t.type, parts[i]);
  shuffle_values(t.g, t.x, t.n, t.type);
}

// All ones in the significand, so that every counter fills as fast as it can.
static void long_carries(target t) {
  const uint64_t field =
      random_below(t.g, 2) ? finite_fields(t.type) : 1 + random_below(t.g, finite_fields(t.type));
  const uint64_t bits = (field * implicit_bit(t.type) - 1) | (random_word(t.g) & sign_bit(t.type));
  const size_t turn = random_below(t.g, 2) ? t.n : t.n / 2 + 1;
  for (size_t i = 0; i < t.n; i++)
    store_bits(t.x, i, t.type, i < turn ? bits : bits ^ sign_bit(t.type));
  if (t.n && random_below(t.g, 2))
    fill_some_range(t, t.n - 1, t.n);
}

static void specials(target t) {
  one_range(t);
  for (size_t k = 1 + random_below(t.g, 2); k && t.n; k--) {
    const uint64_t payload = random_below(t.g, 3) ? 0 : random_word(t.g) & (implicit_bit(t.type) - 1);
    store_bits(t.x, t.n - 1 - random_length(t.g, t.n - 1), t.type,
               infinity_bits(t.type) | payload | (random_word(t.g) & sign_bit(t.type)));
  }
}

static void zeros(target t) {
  for (size_t i = 0; i < t.n; i++)
    store_bits(t.x, i, t.type, sign_bit(t.type));
  const size_t i = random_below(t.g, t.n), choice = random_below(t.g, 3);
  if (t.n && choice)
    store_bits(t.x, i, t.type, choice == 1 ? 0 : sign_bit(t.type) | 1);
}

const char *fill_hostile(generator *g, void *x, size_t n, ulpsum_type type, ulpsum_type result) {
#define FAMILY(f)                                                                                            \
  { #f, f }
  static const struct {
    const char *name;
    void (*fill)(target);
  } families[] = {FAMILY(one_range),    FAMILY(subnormals), FAMILY(near_overflow), FAMILY(changing_ranges),
                  FAMILY(cancellation), FAMILY(ties),       FAMILY(ties),          FAMILY(overflow_edge),
                  FAMILY(long_carries), FAMILY(specials),   FAMILY(zeros)};
  const size_t choice = random_below(g, LENGTH(families));
  families[choice].fill((target){g, x, n, type, result});
  return families[choice].name;
}

double true_sum(const void *x, size_t n, ulpsum_type type, ulpsum_type result) {
  reference truth;
  reference_init(&truth);
  reference_sum(&truth, x, n, type);
  const double sum = reference_round(&truth, 1, result);
  reference_clear(&truth);
  return sum;
}
