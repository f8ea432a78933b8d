#include "analysis/audit/probe.h"

#include <stdio.h>
#include <stdlib.h>

bool open_prober(prober *p, const subject *s) {
  enum { ALIGNMENT = 256 }; // as cudaMalloc gives
  const size_t bytes = type_bytes(s->type);
  char *memory = aligned_alloc(ALIGNMENT, ceil_div(MARGIN_BEFORE + LONGEST + MARGIN_AFTER, ALIGNMENT) *
                                              ALIGNMENT * bytes);
  *p = (prober){.s = s, .type = s->type, .x = memory ? memory + MARGIN_BEFORE * bytes : NULL};
  return memory;
}

void close_prober(prober *p) { free((char *)p->x - MARGIN_BEFORE * type_bytes(p->type)); }

// Steele, Lea and Flood's SplitMix64.
static uint64_t next_random(prober *p) {
  uint64_t z = p->random += 0x9e3779b97f4a7c15;
  z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9;
  z = (z ^ z >> 27) * 0x94d049bb133111eb;
  return z ^ z >> 31;
}

INLINE void set_bits(void *x, size_t count, ulpsum_type type, uint64_t bits) {
  for (size_t i = 0; i < count; i++)
    store_bits(x, i, type, bits);
}

void set_values(prober *p, ptrdiff_t first, size_t count, double value) {
  void *x = (char *)p->x + first * (ptrdiff_t)type_bytes(p->type);
  const uint64_t bits = convert_bits(double_bits(value), ULPSUM_F64, p->type);
  WITH_TYPE(p->type, set_bits(x, count, TYPE, bits));
}

void make_array(prober *p, size_t n, double value) {
  p->n = n;
  set_values(p, -MARGIN_BEFORE, MARGIN_BEFORE, NAN);
  set_values(p, 0, n, value);
  set_values(p, (ptrdiff_t)n, MARGIN_AFTER, NAN);
}

// The sizes total under 2^24 units, so that a narrow accumulator is not taken for a wrong index.
double set_exact_values(prober *p, size_t first, size_t count, double unit) {
  enum { KINDS = 256, NEGATIVE = KINDS / 8 };
  const size_t budget = (size_t)1 << MIN(type_precision(p->type), type_precision(ULPSUM_F32));
  const size_t filled = MIN(count, budget / 3), largest = MIN(budget / MAX(filled, 1), KINDS);
  double values[KINDS];
  uint64_t bits[KINDS];
  for (size_t k = 0; k < KINDS; k++) {
    values[k] = (k < NEGATIVE ? -unit : unit) * (double)(k % largest + 1);
    bits[k] = convert_bits(double_bits(values[k]), ULPSUM_F64, p->type);
  }
  // A third of the values go at each end, and the rest at even steps between.
  const size_t end = filled / 3, step = filled == count ? 1 : (count - 2 * end) / (filled - 2 * end);
  double sum = 0;
  for (size_t k = 0; k < filled; k++) {
    const uint64_t random = next_random(p);
    const size_t between = end + (k - end) * step + (step > 1 ? (random >> 8) % step : 0);
    const size_t i = k < end ? k : k >= filled - end ? count - (filled - k) : between;
    store_bits(p->x, first + i, p->type, bits[random % KINDS]);
    sum += values[random % KINDS];
  }
  return sum;
}

void make_uniform_array(prober *p, size_t n) {
  make_array(p, n, 0);
  for (size_t i = 0; i < n; i++)
    set_value(p, i, (double)(next_random(p) >> 11) * 0x1p-53);
}

double call(prober *p) {
  double result = p->old_result;
  const char *why = is_refused(p) ? NULL : p->s->sum(p->s->context, p->x, p->n, &result);
  if (why) {
    snprintf(p->refused.why, sizeof p->refused.why, "%s", why);
    p->refused.n = p->n;
  }
  return is_refused(p) ? NAN : result;
}
