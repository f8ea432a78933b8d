#include "cli/output.h"

void check(ulpsum_status status) {
  if (status)
    give_up("%s", ulpsum_status_message(status));
}

json_t *json_number(double v) { return isfinite(v) ? json_real(v) : json_string(hex_of(v).text); }

void print_json(json_t *value) {
  check(value ? ULPSUM_OK : ULPSUM_NO_MEMORY);
  json_dumpf(value, stdout, 0);
  putchar('\n');
  json_decref(value);
}
