#include "bench/corners/inputs.h"

#include "algorithms/formats.h"

static const corner corners[] = {{"1 value", 1, NORMAL, AS_IS, false},
                                 {"10 values", 10, NORMAL, AS_IS, true},
                                 {"100 values", 100, NORMAL, AS_IS, true},
                                 {"1000 values", 1000, NORMAL, AS_IS, true},
                                 {"in cache", 20011, NORMAL, AS_IS, true},
                                 {"where threads start", 140003, NORMAL, AS_IS, false},
                                 {"a few threads", 500009, NORMAL, AS_IS, false},
                                 {"odd length", LARGE / 2 - 1001, NORMAL, AS_IS, true},
                                 {"unaligned", LARGE, NORMAL, UNALIGNED, false},
                                 {"mostly zeros", LARGE, NORMAL, MOSTLY_ZEROS, false},
                                 {"all zeros", LARGE / 2, NORMAL, ALL_ZEROS, true},
                                 {"heavy tails", LARGE, NORMAL, HEAVY_TAILS, false},
                                 {"subnormals", LARGE, NORMAL, SUBNORMALS, false},
                                 {"one NaN", LARGE, NORMAL, ONE_NAN, false},
                                 {"sorted", LARGE, HARMONIC, AS_IS, false},
                                 {"sums to zero", LARGE, NORMAL, ZERO_SUM, false},
                                 {"wide and sums to zero", LARGE, WIDE, ZERO_SUM, false}};

const corner *corner_at(size_t index) { return index < LENGTH(corners) ? &corners[index] : NULL; }

void make_corner(const corner *c, ulpsum_type t, void *x) {
  dataset_fill((dataset){c->data, NAN, 1}, t, ROOM, 0, MIN(ROOM, 2 * c->n + (1 << 20)), x);
  for (size_t i = 0; i < c->n; i++)
    if (c->change == ALL_ZEROS || (c->change == MOSTLY_ZEROS && i % 101))
      store_bits(x, i, t, 0);
    else if (c->change == HEAVY_TAILS) // log-normal, and small enough for f16
      store_value(x, i, t, exp(3 * load_value(x, i, t)) * (i % 2 ? 0x1p-12 : -0x1p-12));
    else if (c->change == SUBNORMALS)
      store_bits(x, i, t, load_bits(x, i, t) & ~infinity_bits(t));
    else if (c->change == ONE_NAN && i == c->n / 2)
      store_bits(x, i, t, nan_bits(t));
    else if (c->change == ZERO_SUM && i >= c->n / 2)
      store_bits(x, i, t, load_bits(x, i - c->n / 2, t) ^ sign_bit(t));
}
