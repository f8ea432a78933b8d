#include "files/number.h"

#include <ctype.h>
#include <errno.h>
#include <fenv.h>
#include <stdlib.h>
#include <strings.h>

enum { MAX_NUMBER_LENGTH = 2000 }; // a double can have 1075 decimals

// Spellings that C does not know: Microsoft's, IBM's, YAML's and the symbol.
static const char *const spellings[][2] = {{"1.#inf", "inf"}, {"1.#qnan", "nan"}, {"1.#snan", "nan"},
                                           {"1.#ind", "nan"}, {"nanq", "nan"},    {"nans", "nan"},
                                           {"qnan", "nan"},   {"snan", "nan"},    {".inf", "inf"},
                                           {".nan", "nan"},   {"∞", "inf"}};

// Rewrites the text as strtod wants it, or returns false. `c` has room for a few more characters.
static bool to_c_spelling(const char *text, size_t length, char decimal, char *c) {
  char *out = c;
  for (size_t i = 0; i < length; i++) {
    const char here = text[i];
    if (length - i >= 3 && !memcmp(text + i, "−", 3)) {
      *out++ = '-';
      i += 2;
    } else if (!here || isspace(here) || (here == '.' && decimal != '.'))
      return false;
    else
      *out++ = here == decimal ? '.' : here;
  }
  *out = 0;
  char *body = c + (*c == '-' || *c == '+');
  for (size_t s = 0; s < LENGTH(spellings); s++) {
    const size_t known = strlen(spellings[s][0]);
    if (!strncasecmp(body, spellings[s][0], known) && !body[known + strspn(body + known, "0")])
      return memcpy(body, spellings[s][1], 4);
  }
  // Fortran writes 1.5D+20, and 1.5-100 when the exponent needs three digits.
  char *rest = body + strspn(body, "0123456789");
  const bool after_point = *rest == '.';
  if (after_point)
    rest += 1 + strspn(rest + 1, "0123456789");
  if (rest > body && (*rest == 'd' || *rest == 'D')) {
    *rest = 'e';
  } else if (after_point && (*rest == '-' || *rest == '+') && strlen(rest) == 4 && rest[1] != '0') {
    memmove(rest + 1, rest, 5);
    *rest = 'e';
  }
  return true;
}

// Rounding to odd keeps enough that a narrower type can round again without a double rounding.
static double parse_to_odd(const char *c) {
  fesetround(FE_DOWNWARD);
  const double below = strtod(c, NULL);
  fesetround(FE_UPWARD);
  const double above = strtod(c, NULL);
  fesetround(FE_TONEAREST);
  return double_bits(below) & 1 ? below : above;
}

static number_status parse_any(const char *text, size_t length, char decimal, ulpsum_type type,
                               uint64_t *bits) {
  char c[MAX_NUMBER_LENGTH + 8], *end;
  if (!length || length > MAX_NUMBER_LENGTH || !to_c_spelling(text, length, decimal, c))
    return NOT_A_NUMBER;
  errno = 0;
  const double nearest = strtod(c, &end);
  if (*end)
    return NOT_A_NUMBER;
  const bool finite = isfinite(nearest) || errno == ERANGE;
  *bits = convert_bits(double_bits(type == ULPSUM_F64 ? nearest : parse_to_odd(c)), ULPSUM_F64, type);
  return finite && !bits_are_finite(*bits, type) ? NUMBER_TOO_LARGE : NUMBER_OK;
}

static bool parse_plain(const char *text, size_t length, char decimal, ulpsum_type type, uint64_t *bits) {
  if (type == ULPSUM_F32) {
    float v;
    if (!parse_plain_float(text, length, decimal, &v))
      return false;
    *bits = load_bits(&v, 0, type);
    return isfinite(v);
  }
  double v;
  if (!parse_plain_double(text, length, decimal, &v) || !isfinite(v))
    return false;
  *bits = double_bits(v);
  if (type == ULPSUM_F64)
    return true;
  // The true value lies between v's neighbours. If they round alike, rounding twice does no harm.
  *bits = convert_bits(double_bits(v) + 1, ULPSUM_F64, type);
  return bits_are_finite(*bits, type) &&
         (v == 0 || *bits == convert_bits(double_bits(v) - 1, ULPSUM_F64, type));
}

number_status parse_number(const char *text, size_t length, char decimal, ulpsum_type type, uint64_t *bits) {
  if (decimal == ',' && length && (text[0] == ',' || text[length - 1] == ','))
    return NOT_A_NUMBER; // that comma is a separator
  const size_t plus = length > 1 && text[0] == '+' && isdigit(text[1]);
  return parse_plain(text + plus, length - plus, decimal, type, bits)
             ? NUMBER_OK
             : parse_any(text, length, decimal, type, bits);
}

bool is_number(const char *text, size_t length, char decimal) {
  uint64_t bits;
  return parse_number(text, length, decimal, ULPSUM_F64, &bits) != NOT_A_NUMBER;
}
