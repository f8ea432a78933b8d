// Numbers and paragraphs as the reports write them.
#pragma once

#include <stdio.h>

#include "analysis/table.h"

typedef struct {
  char text[48];
} word;

typedef struct {
  char text[400];
} phrase;

__attribute__((format(printf, 1, 2))) phrase phrased(const char *format, ...);

// The shortest decimal that reads back, in that type, to v.
word shortest(double v, ulpsum_type type);

// A C hex float, or nan, inf or -inf.
word hex_of(double v);

// 0.31, 98 or 1.2e+07: an amount to two or three digits.
word roughly(double v);

word shape_of(const table *t);
phrase both_shapes(const table *a, const table *b);

INLINE const char *plural(double count) { return count == 1 ? "" : "s"; }

// Prints a paragraph, wrapped, with each line indented by `indent`.
__attribute__((format(printf, 3, 4))) void say(FILE *out, int indent, const char *format, ...);
