#include "report/words.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdlib.h>

__attribute__((format(printf, 1, 2))) static word written(const char *format, ...) {
  word w;
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(w.text, sizeof w.text, format, arguments);
  va_end(arguments);
  return w;
}

phrase phrased(const char *format, ...) {
  phrase p;
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(p.text, sizeof p.text, format, arguments);
  va_end(arguments);
  return p;
}

static word nonfinite(double v) { return written("%s", isnan(v) ? "nan" : v > 0 ? "inf" : "-inf"); }

// The number digits * 10^exponent.
typedef struct {
  uint64_t digits;
  int exponent;
} decimal;

static decimal nearest_decimal(double size, int length) {
  const word w = written("%.*e", length - 1, size);
  decimal d = {0, 0};
  const char *p = w.text;
  for (; *p != 'e'; p++)
    d.digits = isdigit(*p) ? 10 * d.digits + (uint64_t)(*p - '0') : d.digits;
  d.exponent = (int)strtol(p + 1, NULL, 10) - (length - 1);
  return d;
}

static bool reads_back(decimal d, double size, ulpsum_type type) {
  const word w = written("%" PRIu64 "e%d", d.digits, d.exponent);
  return (type == ULPSUM_F32 ? strtof(w.text, NULL) : round_to(strtod(w.text, NULL), type)) == size;
}

// At a power of two the gap above is the wider, so the decimal above may do where the nearest does not.
static decimal shortest_decimal(double size, ulpsum_type type) {
  for (int length = type == ULPSUM_F64 && isnormal(size) ? 15 : 1; length < 17; length++) {
    decimal d = nearest_decimal(size, length);
    d.digits += !reads_back(d, size, type);
    if (reads_back(d, size, type))
      return d;
  }
  return nearest_decimal(size, 17);
}

word shortest(double v, ulpsum_type type) {
  if (!isfinite(v))
    return nonfinite(v);
  if (v == trunc(v) && fabs(v) < 1e16) // its own digits are no longer than padding with zeros
    return written("%.0f", v);
  decimal d = shortest_decimal(fabs(v), type);
  for (; d.digits % 10 == 0; d.exponent++)
    d.digits /= 10;
  const word digits = written("%" PRIu64, d.digits);
  const int length = (int)strlen(digits.text), point = length + d.exponent;
  const char *sign = v < 0 ? "-" : "";
  if (point < -3 || point >= length)
    return written("%s%c%s%se%+03d", sign, digits.text[0], length > 1 ? "." : "", digits.text + 1, point - 1);
  return point > 0 ? written("%s%.*s.%s", sign, point, digits.text, digits.text + point)
                   : written("%s0.%.*s%s", sign, -point, "000", digits.text);
}

word hex_of(double v) { return isfinite(v) ? written("%a", v) : nonfinite(v); }

word roughly(double v) {
  return !isfinite(v) ? nonfinite(v) : written(fabs(v) >= 10 && fabs(v) < 1e6 ? "%.0f" : "%.2g", v);
}

word shape_of(const table *t) {
  word w = written("(");
  for (int d = 0; d < t->dims; d++)
    w = written("%s%s%zu", w.text, d ? ", " : "", t->shape[d]);
  return written("%.44s%s)", w.text, strlen(w.text) > 44 ? ".." : t->dims == 1 ? "," : "");
}

phrase both_shapes(const table *a, const table *b) {
  return phrased("%s and %s", shape_of(a).text, shape_of(b).text);
}

void say(FILE *out, int indent, const char *format, ...) {
  const size_t room = 96 - (size_t)indent;
  char text[2000];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(text, sizeof text, format, arguments);
  va_end(arguments);
  for (const char *p = text; *p; p += *p == ' ') {
    size_t length = strlen(p);
    const char *space = length > room ? memrchr(p, ' ', room + 1) : NULL;
    length = space ? (size_t)(space - p) : length;
    fprintf(out, "%*s%.*s\n", indent, "", (int)length, p);
    p += length;
  }
}
