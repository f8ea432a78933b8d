// The loops that walk the operands of a reduction side by side. An exact sum has no order, so axes may be
// reversed, sorted by stride and joined.
#pragma once

#include "algorithms/formats.h"

enum { THE_VALUES, THE_WEIGHTS, THE_MASK, OPERAND_COUNT };

typedef struct {
  size_t length;
  ptrdiff_t stride[OPERAND_COUNT]; // in bytes; 0 for an operand that is absent
  size_t step;                     // for a kept axis, in results
} axis;

// Nested loops, innermost first. There is always at least one.
typedef struct {
  int dims;
  size_t count;
  axis loop[ULPSUM_MAX_DIMS];
} walk;

typedef struct {
  ptrdiff_t bytes[OPERAND_COUNT];
  size_t result;
} position;

INLINE position advance(position p, const axis *along, size_t steps) {
  UNROLL
  for (int k = 0; k < OPERAND_COUNT; k++)
    p.bytes[k] += (ptrdiff_t)steps * along->stride[k];
  p.result += steps * along->step;
  return p;
}

INLINE position the_origin(void) {
  const position p = {{0, 0, 0}, 0};
  return p;
}

// Where step i of the walk lies from p, leaving out the `inner` innermost loops.
INLINE position locate(position p, const walk *w, size_t i, int inner) {
  for (int d = inner; d < w->dims; d++) {
    const size_t outer = d + 1 < w->dims ? i / w->loop[d].length : 0;
    p = advance(p, &w->loop[d], i - outer * w->loop[d].length);
    i = outer;
  }
  return p;
}

// Axes are ordered by the values' strides. A stride of 0, which repeats a value, goes outermost.
INLINE size_t stride_rank(const axis *a) {
  return (size_t)(a->stride[THE_VALUES] < 0 ? -a->stride[THE_VALUES] : a->stride[THE_VALUES]) - 1;
}

INLINE void insert_axis(walk *w, axis a) {
  int at = w->dims++;
  for (; at && stride_rank(&w->loop[at - 1]) > stride_rank(&a); at--)
    w->loop[at] = w->loop[at - 1];
  w->loop[at] = a;
}

INLINE bool goes_on(const axis *inner, const axis *outer) {
  const position end = advance(the_origin(), inner, inner->length);
  bool all = outer->step == end.result;
  for (int k = 0; k < OPERAND_COUNT; k++)
    all &= outer->stride[k] == end.bytes[k];
  return all;
}

// A walk of no values, or of one, gets the strides of `unit`.
INLINE void join_axes(walk *w, axis unit) {
  int last = 0;
  for (int d = 1; d < w->dims; d++)
    if (goes_on(&w->loop[last], &w->loop[d]))
      w->loop[last].length *= w->loop[d].length;
    else
      w->loop[++last] = w->loop[d];
  if (w->count < 2) {
    last = 0;
    w->loop[0] = unit;
    w->loop[0].length = w->count;
  }
  w->dims = last + 1;
}
