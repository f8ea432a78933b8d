#include "analysis/table.h"

static int long_axes(const table *t, size_t shape[MAX_DIMS]) {
  int count = 0;
  for (int d = 0; d < t->dims; d++)
    if (t->shape[d] != 1)
      shape[count++] = t->shape[d];
  return count;
}

bool same_shape(const table *a, const table *b) {
  size_t shape_a[MAX_DIMS], shape_b[MAX_DIMS];
  const int count = long_axes(a, shape_a);
  return count == long_axes(b, shape_b) && !memcmp(shape_a, shape_b, (size_t)count * sizeof *shape_a);
}

size_t row_length(const table *t) {
  size_t shape[MAX_DIMS];
  const int dims = long_axes(t, shape);
  return dims > 1 && t->n ? shape[dims - 1] : 1;
}

void unravel(const table *t, size_t flat, size_t index[MAX_DIMS]) {
  for (int d = t->dims - 1; d >= 0; d--) {
    index[d] = flat % t->shape[d];
    flat /= t->shape[d];
  }
}

double ulp_at(double v, ulpsum_type type) {
  const int top = v == 0 ? type_least(type) : isfinite(v) ? ilogb(v) : type_bias(type);
  return ldexp(1, MAX(top + 1 - type_precision(type), type_least(type)));
}

int by_value(const void *a, const void *b) {
  const double x = *(const double *)a, y = *(const double *)b;
  return isnan(x) || isnan(y) ? !isnan(y) - !isnan(x) : (x > y) - (x < y);
}
