#include "analysis/diff/sides.h"

typedef struct {
  const table *t;
  print_format format;
  size_t count; // of values seen
  double largest;
  bool integers;
  int bits;                      // the most significant bits in any value
  int lowest_full, highest_full; // the range of exponents among values with that many
  bool could_be[ULPSUM_F64 + 1]; // whether every value could be of that type
} side;

static void note_value(side *s, double v, printing printed) {
  const term size = decompose(double_bits(fabs(v)), ULPSUM_F64);
  const int exponent = size.exponent + 63 - leading_zeros((uint64_t)size.mantissa);
  const int lowest = size.exponent + __builtin_ctzll((uint64_t)size.mantissa);
  const int bits = exponent + 1 - lowest;
  s->count++;
  s->largest = fmax(s->largest, fabs(v));
  s->integers &= lowest >= 0;
  if (bits > s->bits) {
    s->bits = bits;
    s->lowest_full = s->highest_full = exponent;
  } else if (bits == s->bits) {
    s->lowest_full = MIN(s->lowest_full, exponent);
    s->highest_full = MAX(s->highest_full, exponent);
  }
  // A few digits fit a 16-bit type by chance, so for those the value itself must.
  for (ulpsum_type type = ULPSUM_F16; type < s->t->type; type++)
    if (s->could_be[type])
      s->could_be[type] =
          could_be(v, type == ULPSUM_F32 || printed.digits > 6 ? printed : (printing){0}, type);
}

static side read_side(const table *t, const sample *drawn, int which) {
  side s = {.t = t, .format = find_print_format(t->printed, t->n), .integers = true};
  memset(s.could_be, true, sizeof s.could_be);
  for (const pick *p = drawn->picks; p < drawn->picks + drawn->count; p++) {
    const double v = which ? p->b : p->a;
    if (isfinite(v) && v != 0)
      note_value(&s, v, t->printed ? t->printed[p->index] : (printing){0});
  }
  return s;
}

// Over 16 bits and no more than 24, or else the 7 digits or more that f32 is printed with.
static bool looks_like_f32(const side *s) {
  if (s->bits <= type_precision(ULPSUM_F32))
    return s->bits > 16 && (!s->integers || s->largest > 0x1p24);
  return !s->integers && s->format.digits >= 7;
}

// Cancellation leaves few bits too, but its last place is fixed, while a 16-bit type's moves with the size.
static bool looks_like_16_bits(const side *s, ulpsum_type t) {
  if (s->integers || s->count < 16 || s->bits < type_precision(t))
    return false;
  return s->bits == type_precision(t) ? s->highest_full > s->lowest_full : s->format.digits > 6;
}

// Integers and short values, which fit any type, show signs of none.
static ulpsum_type carried_type(const side *s) {
  const ulpsum_type types[] = {ULPSUM_BF16, ULPSUM_F16, ULPSUM_F32};
  for (const ulpsum_type *t = types; t < types + LENGTH(types); t++)
    if (*t < s->t->type && s->could_be[*t] &&
        (*t == ULPSUM_F32 ? looks_like_f32(s) : looks_like_16_bits(s, *t)))
      return *t;
  return s->t->type;
}

// Fewer digits than 1.23, 0.0012 or 123456 have would excuse almost any gap.
static bool is_fine_enough(print_format f) {
  return f.has_fractions ? f.digits >= 3 || (f.digits == 2 && f.last <= -3) : f.digits >= 6;
}

static bool is_shorter(print_format a, print_format b) {
  return is_fine_enough(a) && (!b.digits || a.digits < b.digits || (a.digits == b.digits && a.last > b.last));
}

side_signs read_signs(const pairing *p, const sample *drawn) {
  const side s[2] = {read_side(p->sides[0]->t, drawn, 0), read_side(p->sides[1]->t, drawn, 1)};
  const ulpsum_type carried[2] = {carried_type(&s[0]), carried_type(&s[1])};
  const int narrow = type_precision(carried[1]) < type_precision(carried[0]);
  side_signs signs = {.carried = carried[narrow], .format = {s[0].format, s[1].format}};
  const side *wide = &s[!narrow];
  const bool wide_fits_too = wide->t->type_is_guess && wide->could_be[MIN(signs.carried, ULPSUM_F64)];
  signs.narrower = carried[0] != carried[1] && !wide_fits_too ? narrow : -1;
  signs.shorter = is_shorter(s[1].format, s[0].format) ? 1 : is_shorter(s[0].format, s[1].format) ? 0 : -1;
  const int digits = MIN(s[0].format.digits, s[1].format.digits);
  signs.has_digits = signs.shorter >= 0 || (s[0].format.has_fractions && digits >= 4);
  signs.integers = s[0].integers && s[1].integers && s[0].count + s[1].count;
  // Six digits on both sides, as C and C++ print by default, may well be f32's.
  if (signs.carried == ULPSUM_F64 && s[0].format.digits == 6 && s[1].format.digits == 6 && !s[0].integers)
    signs.carried = ULPSUM_F32;
  return signs;
}
