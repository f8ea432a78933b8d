#include "cli/output.h"

void check(ulpsum_status status) {
  if (status)
    give_up("%s", ulpsum_status_message(status));
}

void need_same_shape(const char *x_name, const table *x, const char *y_name, const table *y) {
  if (!same_shape(x, y))
    give_up("the shapes differ: %s is %s, and %s is %s", x_name, shape_of(x).text, y_name, shape_of(y).text);
}

json_t *json_number(double v) { return isfinite(v) ? json_real(v) : json_string(hex_of(v).text); }

void print_json(json_t *value) {
  check(value ? ULPSUM_OK : ULPSUM_NO_MEMORY);
  json_dumpf(value, stdout, 0);
  putchar('\n');
  json_decref(value);
}
