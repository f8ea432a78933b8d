// The first rows of a text, from which its dialect and layout are worked out.
#pragma once

#include "files/cells.h"

typedef struct {
  char *text; // NUL-terminated
  bool number;
} sample_cell;

typedef struct {
  sample_cell *cells;
  size_t width;                                // without trailing empty cells
  size_t separators, numbers, line, last_line; // a quoted cell may hold line breaks
} sample_row;

typedef struct {
  dialect form;
  sample_row *rows; // none is wholly empty
  size_t count;
  size_t number_bytes;
} sample;

// Reads nothing more from `in`, whose next line has that number.
sample take_sample(const source *in, dialect form, size_t line);
void free_sample(sample *s);

// The sample in the dialect that makes most sense of it. Fields of `given` that are not 0 are kept.
// Gives up if the text can be read in two ways.
sample sniff_dialect(const source *in, dialect given, size_t line);
