// Turns a strided array and a choice of axes into the simplest equivalent loops. An exact sum has no
// order, so axes may be reversed, sorted by stride and joined.
#pragma once

#include "algorithms/formats.h"

typedef struct {
  size_t length;
  ptrdiff_t stride; // in bytes
  size_t step;      // for a kept axis, in results
} axis;

// Nested loops, innermost first. There is always at least one.
typedef struct {
  int dims;
  size_t count;
  axis loop[ULPSUM_MAX_DIMS];
} walk;

typedef struct {
  const char *first;
  ulpsum_type type;
  walk kept, summed;
} reduction;

typedef struct {
  ptrdiff_t bytes;
  size_t result;
} position;

// Where step i of the walk lies, leaving out the `inner` innermost loops.
INLINE position locate(const walk *w, size_t i, int inner) {
  position p = {0, 0};
  for (int d = inner; d < w->dims; d++) {
    const size_t outer = d + 1 < w->dims ? i / w->loop[d].length : 0, at = i - outer * w->loop[d].length;
    p.bytes += (ptrdiff_t)at * w->loop[d].stride, p.result += at * w->loop[d].step;
    i = outer;
  }
  return p;
}

// A stride of 0, which repeats a value, goes outermost.
INLINE size_t stride_rank(ptrdiff_t stride) { return (size_t)(stride < 0 ? -stride : stride) - 1; }

INLINE void insert_axis(walk *w, axis a) {
  int at = w->dims++;
  for (; at && stride_rank(w->loop[at - 1].stride) > stride_rank(a.stride); at--)
    w->loop[at] = w->loop[at - 1];
  w->loop[at] = a;
}

INLINE void join_axes(walk *w, ulpsum_type type) {
  int last = 0;
  for (int d = 1; d < w->dims; d++) {
    axis *inner = &w->loop[last];
    if (w->loop[d].stride == inner->stride * (ptrdiff_t)inner->length &&
        w->loop[d].step == inner->step * inner->length)
      inner->length *= w->loop[d].length;
    else
      w->loop[++last] = w->loop[d];
  }
  if (!w->dims || !w->count) {
    const axis only = {w->count, (ptrdiff_t)type_bytes(type), 0};
    w->loop[last = 0] = only;
  }
  w->dims = last + 1;
}

// Bit d of `axes` asks to sum along axis d.
INLINE ulpsum_status make_reduction(const ulpsum_array *array, uint64_t axes, reduction *r) {
  if (!array || (array->dims > 0 && !array->shape))
    return ULPSUM_NULL_POINTER;
  if (array->dims < 0 || array->dims > ULPSUM_MAX_DIMS || (axes != ULPSUM_ALL_AXES && axes >> array->dims))
    return ULPSUM_BAD_AXES;
  r->first = (const char *)array->data, r->type = array->type;
  r->kept.dims = r->summed.dims = 0, r->kept.count = r->summed.count = 1;
  size_t values = 1; // ignoring empty axes
  for (int d = array->dims - 1; d >= 0; d--) {
    const bool summed = axes >> d & 1;
    walk *w = summed ? &r->summed : &r->kept;
    axis a = {array->shape[d], array->strides ? array->strides[d] : (ptrdiff_t)(values * type_bytes(r->type)),
              summed ? 0 : w->count};
    if (a.length > ((size_t)1 << 59) / values)
      return ULPSUM_BAD_AXES;
    values *= MAX(a.length, (size_t)1), w->count *= a.length;
    if (summed && a.stride < 0 && a.length && r->first)
      r->first += a.stride * (ptrdiff_t)(a.length - 1), a.stride = -a.stride;
    if (a.length > 1)
      insert_axis(w, a);
  }
  join_axes(&r->kept, r->type);
  join_axes(&r->summed, r->type);
  return r->first || !r->kept.count || !r->summed.count ? ULPSUM_OK : ULPSUM_NULL_POINTER;
}

INLINE bool is_contiguous(const walk *w, ulpsum_type type) {
  return w->dims == 1 && w->loop[0].stride == (ptrdiff_t)type_bytes(type);
}
