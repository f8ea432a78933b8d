#include "analysis/table.h"

double ulp_at(double v, ulpsum_type type) {
  const int top = v == 0 ? type_least(type) : isfinite(v) ? ilogb(v) : type_bias(type);
  return ldexp(1, MAX(top + 1 - type_precision(type), type_least(type)));
}

int by_value(const void *a, const void *b) {
  const double x = *(const double *)a, y = *(const double *)b;
  return isnan(x) || isnan(y) ? !isnan(y) - !isnan(x) : (x > y) - (x < y);
}
