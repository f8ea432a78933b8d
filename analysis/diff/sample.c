#include "analysis/diff/sample.h"

// A fixed step would always land in the same few columns.
static size_t start_in_stratum(const sample *s) {
  const uint64_t mixed = (s->strata + 1) * 0x9e3779b97f4a7c15u;
  return s->strata * s->stride + (size_t)((uint128)(mixed * (mixed >> 32 | 1)) * s->stride >> 64);
}

void add_to_sample(sample *s, const block *values) {
  const size_t end = values->first + values->n;
  for (; start_in_stratum(s) < end; s->strata++) {
    const size_t stratum_end = (s->strata + 1) * s->stride, last = MIN(stratum_end, end) - values->first;
    size_t i = values->largest > 0 || values->differing ? MAX(start_in_stratum(s), values->first) : end;
    for (i -= values->first; i < last && values->size[i] == 0 && is_same(values->a[i], values->b[i]);)
      i++;
    if (i < last)
      s->picks[s->count++] = (pick){values->first + i, values->a[i], values->b[i], values->size[i], 0, 0};
    else if (stratum_end > end)
      return; // the search goes on in the next block
  }
}

// Hoare's selection.
double quantile(double *values, size_t n, double fraction) {
  const ptrdiff_t wanted = (ptrdiff_t)(fraction * (double)(n - 1));
  for (ptrdiff_t low = 0, high = (ptrdiff_t)n - 1; low < high;) {
    const double pivot = values[wanted];
    ptrdiff_t i = low, j = high;
    while (i <= j) {
      while (values[i] < pivot)
        i++;
      while (values[j] > pivot)
        j--;
      if (i > j)
        break;
      const double held = values[i];
      values[i++] = values[j];
      values[j--] = held;
    }
    low = j < wanted ? i : low;
    high = wanted < i ? j : high;
  }
  return values[wanted];
}

size_t distinct_values(const sample *s, size_t enough) {
  double seen[64];
  size_t count = 0;
  for (const pick *p = s->picks; p < s->picks + s->count && count < enough; p++) {
    size_t k = 0;
    while (k < count && seen[k] != p->a)
      k++;
    if (k == count && p->a != p->b)
      seen[count++] = p->a;
  }
  return count;
}
