// The stacks of a strip of neighbouring results, while terms are added to them.
#pragma once

#include <stdlib.h>

#include "algorithms/exact/enclosure.h"
#include "python/core/stacks/stacks.h"

enum { STRIP = 1024, STRIP_VECTORS = STRIP / WIDTH };

typedef struct {
  int depth, made;
  double *out[MAX_DEPTH];                   // `made` levels for all the results
  real level[MAX_DEPTH][STRIP_VECTORS + 1]; // one more, so that levels fall in different sets of the cache
} stack;

// It takes megabytes of addresses, but only the levels that are used take memory.
typedef struct {
  size_t count; // of results
  level_source source;
  stack stacks[TOTALS][SCALES];
} strip;

static inline strip *new_strip(level_source source) {
  strip *s = aligned_alloc(_Alignof(strip), sizeof *s);
  if (!s)
    return NULL;
  s->source = source;
  for (int total = 0; total < TOTALS; total++)
    for (int k = 0; k < SCALES; k++)
      s->stacks[total][k].depth = s->stacks[total][k].made = 0;
  return s;
}

static __attribute__((noinline)) void deepen(stack *to, size_t count) {
  REQUIRE(to->depth < MAX_DEPTH);
  for (size_t v = 0; v < ceil_div(count, WIDTH); v++)
    to->level[to->depth][v] = splat(-0.0);
  to->depth++;
}

// Returns what the addition loses, or -0. An infinity or a NaN loses nothing.
INLINE real add_to_level(real *to, real x) {
  const partial added = two_sum(*to, x);
  *to = added.sum;
  return pick(absolute(added.excess) > 0, -added.excess, splat(-0.0));
}

// What each level loses goes to the next.
static __attribute__((noinline)) void add_from_level(stack *to, int first, size_t v, real x, size_t count) {
  for (int d = first; d == first || any_of(x != 0); d++) {
    if (d == to->depth)
      deepen(to, count);
    x = add_to_level(&to->level[d][v], x);
  }
}

// The first levels take no branch on the values, which would often be mispredicted.
INLINE void add_to_stack(strip *s, int total, int scale, size_t v, real x) {
  enum { QUICK_LEVELS = 3 };
  stack *to = &s->stacks[total][scale + MAX_SCALE];
  const int quick = MIN(to->depth, QUICK_LEVELS);
  UNROLL
  for (int d = 0; d < QUICK_LEVELS; d++)
    if (d < quick)
      x = add_to_level(&to->level[d][v], x);
  if (!quick || any_of(x != 0))
    add_from_level(to, quick, v, x, s->count);
}

// Adds x 2^exponent to result i. Precondition: x is 0, not finite, or between 2^-128 and 2^128 in size.
static __attribute__((noinline)) void add_scaled(strip *s, int total, size_t i, double x, int exponent) {
  const int scale = (int)lround((double)exponent / SCALE_BITS);
  real alone = splat(-0.0);
  alone[i % WIDTH] = ldexp(x, exponent - scale * SCALE_BITS);
  add_to_stack(s, total, scale, i / WIDTH, alone);
}

// Below the first level, the sign of a zero says nothing.
static bool is_needless(const stack *from, int d, size_t count) {
  for (size_t v = 0; v < ceil_div(count, WIDTH); v++)
    if (any_of(from->level[d][v] != 0))
      return false;
  return d > 0;
}

static bool empty_stack(strip *s, int total, int scale, size_t first, size_t step) {
  stack *from = &s->stacks[total][scale + MAX_SCALE];
  while (is_needless(from, from->depth - 1, s->count))
    from->depth--;
  for (int d = 0; d < from->depth; d++) {
    if (d == from->made)
      from->out[from->made++] = s->source.make(s->source.context, total, scale);
    if (!from->out[d])
      return false;
    const element64 *values = (const element64 *)from->level[d];
    if (step == 1)
      memcpy(from->out[d] + first, values, s->count * sizeof(double));
    for (size_t i = 0; step != 1 && i < s->count; i++)
      from->out[d][first + i * step] = bits_double(values[i]);
  }
  from->depth = 0;
  return true;
}

// Moves the stacks to results `first`, `first + step` and so on.
static bool empty_strip(strip *s, size_t first, size_t step) {
  for (int total = 0; total < TOTALS; total++)
    for (int scale = -MAX_SCALE; scale <= MAX_SCALE; scale++)
      if (s->stacks[total][scale + MAX_SCALE].depth && !empty_stack(s, total, scale, first, step))
        return false;
  return true;
}
