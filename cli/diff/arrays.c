// Compares stored arrays, whichever way round they are stored.
#include "cli/diff/diff.h"

// Large arrays that are all stored column by column are compared so. Otherwise those are turned round in
// memory.
void settle_order(stored_array *arrays, int count) {
  enum { LARGE = 1 << 21 };
  bool stay_reversed = arrays[SIDE_A].t.n > LARGE;
  for (int k = 0; k < count; k++)
    stay_reversed &= is_reversed(&arrays[k]);
  for (int k = 0; k < count && !stay_reversed; k++)
    if (is_reversed(&arrays[k]))
      hold_in_memory(&arrays[k]);
}

table as_saved(const stored_array *s) {
  table t = s->t;
  for (int d = 0; d < t.dims && is_reversed(s); d++)
    t.shape[d] = s->t.shape[t.dims - 1 - d];
  return t;
}

static void reverse_index(difference *d, const table *reversed) {
  size_t index[MAX_DIMS];
  unravel(reversed, d->index, index);
  d->index = 0;
  for (int axis = reversed->dims - 1; axis >= 0; axis--)
    d->index = d->index * reversed->shape[axis] + index[axis];
}

static void reverse_places(comparison *c, const table *reversed) {
  reverse_index(&c->largest, reversed);
  for (size_t w = 0; w < c->worst_count; w++)
    reverse_index(&c->worst[w], reversed);
  const region stored = c->beyond;
  for (int axis = 0; axis < reversed->dims; axis++)
    c->beyond.along[axis] = stored.along[reversed->dims - 1 - axis];
  c->beyond.flat.step = 1;
  c->beyond.has_inner |= reversed->dims > 2;
}

comparison compare_stored(stored_array *arrays, int count, diff_options options) {
  comparison c;
  check(compare(&arrays[SIDE_A].values, &arrays[SIDE_B].values,
                count > REFERENCE ? &arrays[REFERENCE].values : NULL, options, &c));
  if (is_reversed(&arrays[SIDE_A]))
    reverse_places(&c, &arrays[SIDE_A].t);
  return c;
}
