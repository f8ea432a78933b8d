// What one cell of a table is.
#pragma once

#include "files/number.h"

typedef enum {
  EMPTY,   // or NA, N/A or null
  NUMBER,  // in the given style
  SPOILED, // not a number, but meant as one: 1.2.3, 12kg, $5, 5.00-
  WORD     // a name, a label or a date
} meaning;

// How numbers are written. `thousands` is 0 if they are not grouped, and ' ' for any kind of space.
typedef struct {
  char decimal, thousands;
} number_style;

bool marks_a_gap(const char *text, size_t length);

// Copies a number whose thousands are rightly grouped to `plain`, without the marks, and returns its length.
// 0 for any other text.
enum { MAX_GROUPED = 128 };
size_t ungroup(const char *text, size_t length, number_style style, char plain[MAX_GROUPED]);

// *value is set for a number, and *grouped to whether it has thousands marks.
meaning meaning_of(const char *text, number_style style, double *value, bool *grouped);

// 12 or -3, with no point or exponent.
bool is_bare_integer(const char *text);

// 2.0, 1.50 or 1.500e+00: a writer that pads so would never write a bare integer.
bool is_padded(const char *text, char decimal);

// Whether one of the marks cuts a number out of the text.
bool hides_a_number(const char *text, const char *marks);

// "Total", "All" and the like.
bool labels_a_total(const char *text, size_t length);
