#include "analysis/names.h"

#include <ctype.h>
#include <stdlib.h>
#include <strings.h>

#include "algorithms/methods.h"
#include "algorithms/portable.h"

ulpsum_type parse_type(const char *text) {
  static const char *const aliases[][2] = {
      {"float16", "half"}, {"bfloat16", "bfloat"}, {"float32", "float"}, {"float64", "double"}};
  for (ulpsum_type t = ULPSUM_F16; t <= ULPSUM_F64; t++)
    if (!strcasecmp(text, ulpsum_type_name(t)) || !strcasecmp(text, aliases[t - ULPSUM_F16][0]) ||
        !strcasecmp(text, aliases[t - ULPSUM_F16][1]))
      return t;
  return ULPSUM_DEFAULT;
}

bool parse_method(const char *text, ulpsum_method *method) {
  for (*method = 0; ulpsum_method_name(*method); ++*method)
    if (!strcasecmp(text, ulpsum_method_name(*method)))
      return true;
  return false;
}

const char *method_names(void) {
#define LISTED(name) ", " #name
  return &METHODS(LISTED, LISTED)[2];
}

bool parse_count(const char *text, size_t *count) {
  static const char units[] = "KMG";
  char *end;
  double n = strtod(text, &end);
  const char *unit = *end ? strchr(units, toupper(*end)) : NULL;
  if (*end == '^' && isdigit(end[1]))
    n = pow(n, strtod(end + 1, &end));
  else if (unit) {
    n = ldexp(n, 10 * (int)(unit - units + 1));
    end++;
  }
  if (!isdigit(*text) || *end || n != floor(n) || n > 0x1p53)
    return false;
  *count = (size_t)n;
  return true;
}
