#include "analysis/printing.h"

#include <ctype.h>
#include <pthread.h>

enum { MAX_POWER = 400 };
static double powers[2 * MAX_POWER + 1];

static void fill_powers(void) {
  for (int e = -MAX_POWER; e <= MAX_POWER; e++)
    powers[e + MAX_POWER] = pow(10, e);
}

static double power_of_ten(int exponent) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, fill_powers);
  return powers[MAX(MIN(exponent, MAX_POWER), -MAX_POWER) + MAX_POWER];
}

double half_digit(printing p) { return p.digits ? 0.5 * power_of_ten(p.last) : 0; }

bool could_be(double v, printing p, ulpsum_type type) {
  if (!p.digits)
    return !isfinite(v) || narrowed(v, type) == v;
  // The shortest form of a large value is padded with zeros that are not digits: 33554450.0 for 33554448.
  double half = half_digit(p);
  for (double unit = 10; p.integer && v != 0 && fmod(v, unit) == 0;
       unit *= 10) // NOLINT(*-float-loop-*,*LoopCounter)
    half = unit / 2;
  return !isfinite(v) || fabs(round_to(v, type) - v) <= half + fabs(v) * 0x1p-53;
}

print_format find_print_format(const printing *printed, size_t n) {
  print_format format = {0, INT16_MAX, false};
  for (size_t i = 0; printed && i < n; i++) {
    const printing p = printed[i];
    if (p.digits)
      format = (print_format){MAX(format.digits, p.digits), MIN(format.last, p.last),
                              format.has_fractions || !p.integer};
  }
  return format;
}

double printing_error(print_format format, double v) {
  if (!format.digits || !isfinite(v))
    return 0;
  const int first = v == 0 ? -MAX_POWER : (int)floor(log10(fabs(v)));
  return 0.5 * power_of_ten(MAX(first + 1 - format.digits, format.last));
}

printing printing_of(const char *text, size_t length) {
  const char *p = text, *end = text + length;
  while (p < end && !isalnum(*p) && *p != '.' && *p != ',')
    p++;
  int digits = 0, decimals = 0;
  bool after_point = false, any = false;
  for (; p < end && (isdigit(*p) || *p == '.' || *p == ','); p++) {
    after_point |= !isdigit(*p);
    any |= isdigit(*p) != 0;
    digits += isdigit(*p) && (digits || *p != '0');
    decimals += isdigit(*p) && after_point;
  }
  if (!any || (p < end && (tolower(*p) == 'x' || *p == '#')))
    return (printing){0, 0, false};
  const bool integer = p == end && (decimals == 0 || (decimals == 1 && p[-1] == '0'));
  if (!digits && p < end) // 0.0e+00 is zero itself
    return (printing){0, 0, false};
  int exponent = 0, sign = 1;
  for (; p < end; p++)
    if (isdigit(*p))
      exponent = MIN(10 * exponent + *p - '0', 9999);
    else if (*p == '-' || (unsigned char)*p > 127)
      sign = -1;
  return (printing){(int16_t)(sign * exponent - MIN(decimals, 9999)), (uint8_t)MAX(MIN(digits, 255), 1),
                    integer};
}
