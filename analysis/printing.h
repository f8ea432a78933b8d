// How a number was printed, and what that has lost.
#pragma once

#include "algorithms/formats.h"

typedef struct {
  int16_t last;   // the last digit printed is worth 10^last
  uint8_t digits; // significant digits printed; 0 for a value that lost none, such as a hex float
  bool integer;   // written as 12, 12. or 12.0
} printing;

// Precondition: the text is a number.
printing printing_of(const char *text, size_t length);

// Half a unit of the last digit printed: how far the value may lie from the one that was printed.
double half_digit(printing p);

// Whether a value of that type would print as v did.
bool could_be(double v, printing p, ulpsum_type type);

// The finest that a run of values was printed.
typedef struct {
  int digits, last;
  bool has_fractions;
} print_format;

print_format find_print_format(const printing *printed, size_t n);

// What printing in that format, by digits (%g) or by decimals (%f), can have moved v by.
double printing_error(print_format format, double v);
