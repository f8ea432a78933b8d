#include "tests/support/awkward.h"

#include "algorithms/formats.h"

typedef struct {
  generator *g;
  double *x;
  size_t n;
  ulpsum_type type, result;
} target;

static double between_0_and_1(generator *g) { return (double)(random_word(g) >> 11) * 0x1p-53; }

// A power of two anywhere in the type's range, or mostly near 1, with `room` binades to spare on either side.
static double random_scale(target t, int room) {
  const int reach = random_below(t.g, 3) ? 3 : MAX(type_bias(t.type) - room, 0);
  return ldexp(1, (int)random_below(t.g, 2 * (size_t)reach + 1) - reach);
}

static void ordinary(target t) {
  const double scale = random_scale(t, 1), centre = (double)random_below(t.g, 2) / 2;
  for (size_t i = 0; i < t.n; i++)
    t.x[i] = (between_0_and_1(t.g) - centre) * scale;
}

// Down to a constant, and now and then with one value far from the rest.
static void offset(target t) {
  const double centre = (1 + between_0_and_1(t.g)) * random_scale(t, 2);
  const double width = ldexp(centre, -(int)random_below(t.g, (size_t)type_precision(t.type) + 4));
  for (size_t i = 0; i < t.n; i++)
    t.x[i] = centre + width * (between_0_and_1(t.g) - 0.5);
  if (t.n && !random_below(t.g, 3))
    t.x[random_length(t.g, t.n - 1)] = centre * between_0_and_1(t.g) / 1000;
}

// Results of so few bits that many are exact ties, or zero.
static void few_bits(target t) {
  const size_t kinds = (size_t)2 << random_below(t.g, (size_t)type_precision(t.result) / 2 + 2);
  const double scale = random_scale(t, 4), centre = (double)(random_below(t.g, 2) * (kinds >> 1));
  for (size_t i = 0; i < t.n; i++)
    t.x[i] = ((double)random_below(t.g, kinds) - centre) * scale;
}

// 2^2p + 2^(p + 1) + 1 is the square of a tie. One far-off square then moves the root just past it.
static void root_at_a_tie(target t) {
  const int p = type_precision(t.result), half = (p + 1) / 2;
  const double scale = ldexp(random_scale(t, p), -p / 2),
               far = ldexp((double)random_below(t.g, 2), -(int)random_below(t.g, 70));
  const double parts[] = {ldexp(1, p), ldexp(1, half), p % 2 ? 0 : ldexp(1, half), 1, far};
  for (size_t i = 0; i < t.n; i++)
    t.x[i] = i < LENGTH(parts) ? parts[i] * scale : 0;
}

// The deviation of -a and a is a, which here is a tie in the result if the type has a bit more than that.
static void deviation_at_a_tie(target t) {
  const double a =
      (1 + ldexp((double)(2 * random_below(t.g, 4) + 1), -type_precision(t.result))) * random_scale(t, 3);
  for (size_t i = 0; i < t.n; i++)
    t.x[i] = i % 2 ? a : -a;
  if (t.n && random_below(t.g, 2))
    t.x[0] *= 1 + ldexp(random_below(t.g, 2) ? 1 : -1, 1 - type_precision(t.type));
}

const char *fill_awkward(generator *g, double *x, size_t n, ulpsum_type type, ulpsum_type result) {
#define FAMILY(f)                                                                                            \
  { #f, f }
  static const struct {
    const char *name;
    void (*fill)(target);
  } families[] = {FAMILY(ordinary),          FAMILY(offset),   FAMILY(offset),
                  FAMILY(few_bits),          FAMILY(few_bits), FAMILY(root_at_a_tie),
                  FAMILY(deviation_at_a_tie)};
  const size_t choice = random_below(g, LENGTH(families) + 3);
  if (choice >= LENGTH(families)) {
    const char *name = fill_hostile(g, x, n, type, result);
    for (size_t i = n; i--;)
      x[i] = load_value(x, i, type);
    return name;
  }
  families[choice].fill((target){g, x, n, type, result});
  for (size_t i = 0; i < n; i++)
    x[i] = round_to(x[i], type);
  return families[choice].name;
}
