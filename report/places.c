#include "report/places.h"

phrase column_in_words(const table *t, size_t column) {
  const bool is_named = t->column_names && t->dims == 2 && t->shape[1] == row_length(t);
  return is_named ? phrased("%.100s", t->column_names[column]) : phrased("%zu", column + 1);
}

static phrase index_in_words(const table *t, size_t flat) {
  size_t index[MAX_DIMS];
  unravel(t, flat, index);
  phrase list = phrased("%zu", t->dims ? index[0] : 0);
  for (int axis = 1; axis < t->dims; axis++)
    list = phrased("%s, %zu", list.text, index[axis]);
  return phrased("[%s]", list.text);
}

phrase place_in_words(const table *t, size_t flat) {
  const size_t columns = row_length(t), row = flat / columns + 1;
  const phrase cell = columns > 1
                          ? phrased("row %zu, column %s", row, column_in_words(t, flat % columns).text)
                          : phrased("row %zu", row);
  if (t->printed && t->dims <= 2)
    return cell;
  return t->dims > 2 ? index_in_words(t, flat) : phrased("%s (%s)", index_in_words(t, flat).text, cell.text);
}

static phrase ordinal(size_t n) {
  static const char *const endings[] = {"th", "st", "nd", "rd"};
  return phrased("%zu%s", n, endings[n % 10 < 4 && n % 100 / 10 != 1 ? n % 10 : 0]);
}

// What an axis's places are called.
typedef struct {
  phrase one, many;
  size_t from; // the first one's number
} places;

static places places_along(const table *t, int axis) {
  if (t->dims == 1)
    return (places){phrased("value"), phrased("values"), 1};
  if (t->dims == 2)
    return (places){phrased(axis ? "column" : "row"), phrased(axis ? "columns" : "rows"), 1};
  return (places){phrased("index"), phrased("indices"), 0};
}

static bool is_periodic(const index_range *e) { return e->step > 1 && (e->most - e->least) / e->step >= 3; }

// Empty unless the index_range is narrow or regular. A few values lie close together by chance.
static phrase extent_in_words(const index_range *e, size_t length, places called, size_t count) {
  const size_t width = e->most - e->least + 1;
  const char *end = e->most == length - 1 ? "last" : e->least == 0 ? "first" : NULL;
  if (width == 1 && length > 1)
    return end ? phrased("the %s %s", end, called.one.text)
               : phrased("%s %zu", called.one.text, e->least + called.from);
  if (is_periodic(e))
    return phrased("every %s %s from %s %zu", ordinal(e->step).text, called.one.text, called.one.text,
                   e->least + called.from);
  if (2 * width > length || (count < 8 && 8 * width > length))
    return phrased("%s", "");
  return end ? phrased("the %s %zu %s", end, width, called.many.text)
             : phrased("%s %zu to %zu", called.many.text, e->least + called.from, e->most + called.from);
}

phrase region_in_words(const region *r, const table *t) {
  if (r->count == t->n)
    return phrased("everywhere");
  if (r->count == 1 && t->dims > 2)
    return phrased("at %s", index_in_words(t, r->flat.first).text);
  phrase all = phrased("%s", "");
  for (int axis = 0; axis < t->dims; axis++) {
    const index_range *e = &r->along[axis];
    phrase one = extent_in_words(e, t->shape[axis], places_along(t, axis), r->count);
    if (*one.text && t->dims > 2)
      one = phrased("%s of axis %d", one.text, axis);
    if (t->dims == 2 && axis == 1 && t->column_names && e->least == e->most && t->shape[1] > 1)
      one = phrased("column %s", column_in_words(t, e->least).text);
    if (*one.text)
      all = phrased("%s%s %s", all.text, *all.text ? " and" : "in", one.text);
  }
  if (*all.text)
    return all;
  if (is_periodic(&r->flat))
    return phrased("in every %s value, counting along the rows", ordinal(r->flat.step).text);
  const bool has_edges = t->dims >= 2 && MIN(t->shape[t->dims - 1], t->shape[t->dims - 2]) >= 8;
  if (has_edges && !r->has_inner && r->count >= 8)
    return phrased(t->dims == 2 ? "on the edges" : "on the edges of the last two axes");
  return phrased(2 * r->count > t->n ? "nearly everywhere" : "scattered");
}
