#include "analysis/diff/region.h"

static size_t common_divisor(size_t a, size_t b) { return b ? common_divisor(b, a % b) : a; }

static void extend(index_range *e, size_t index, bool is_first) {
  if (is_first)
    *e = (index_range){index, index, index, 0};
  e->least = MIN(e->least, index);
  e->most = MAX(e->most, index);
  if (e->step != 1)
    e->step = common_divisor(MAX(index, e->first) - MIN(index, e->first), e->step);
}

static bool is_inner(const table *t, const size_t *index, int axis) {
  return axis >= 0 && index[axis] > 0 && index[axis] + 1 < t->shape[axis];
}

void add_to_region(region *r, const table *t, size_t first, const size_t *offsets, size_t count) {
  const int last = t->dims - 1;
  size_t index[MAX_DIMS], row_start = 0, row_end = 0;
  for (size_t k = 0; k < count; k++, r->count++) {
    const size_t flat = first + offsets[k];
    extend(&r->flat, flat, !r->count);
    if (last < 0)
      continue;
    if (flat >= row_end) {
      unravel(t, flat, index);
      row_start = flat - index[last];
      row_end = row_start + t->shape[last];
      for (int axis = 0; axis < last; axis++)
        extend(&r->along[axis], index[axis], !r->count);
    }
    index[last] = flat - row_start;
    extend(&r->along[last], index[last], !r->count);
    r->has_inner |= is_inner(t, index, last) && is_inner(t, index, last - 1);
  }
}
