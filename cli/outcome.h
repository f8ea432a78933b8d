// What a reduction has found, and how it is printed.
#pragma once

#include "cli/output.h"

typedef struct {
  table values; // of the result
  size_t n, empty_cells;
  bool has_labels; // one for each row of the values
} outcome;

// Room for n results, of the type that the arguments give for that input.
table make_result(const arguments *a, ulpsum_type input, size_t n);

// Frees the outcome, and returns the exit status.
int print_outcome(const arguments *a, const device *on, outcome o);
