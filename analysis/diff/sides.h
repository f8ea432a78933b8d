// What the values themselves tell of how the two sides were stored and printed.
#pragma once

#include "analysis/diff/sample.h"

typedef struct {
  ulpsum_type carried; // the narrowest type that either side is declared as, or shows signs of
  int narrower;        // the side that alone carries it, or -1
  print_format format[2];
  int shorter;     // the side that was printed with fewer digits, or -1
  bool has_digits; // whether printing has moved the values
  bool integers;   // on both sides
} side_signs;

side_signs read_signs(const pairing *p, const sample *drawn);
