// Finds the parts of a table: titles, rows of names, and the body. It also says what may be in doubt.
#pragma once

#include "files/request.h"
#include "files/text/sample.h"

typedef struct {
  size_t body;             // its first row
  size_t names, name_rows; // the first of the rows that name the columns, and how many do
  size_t width;            // of the body
  bool has_short_names;    // the row above the body has one name too few
} outline;

// By words and numbers alone: a row of words above columns of numbers is no value.
outline find_outline(const sample *s);

// The signs of what writers put in a file. Each is YES or NO if it is sure, and UNSAID if both fit.

// Whether the body's first row is a header with numbers for names. Only if no row of words names the columns.
choice has_numbered_header(const sample *s, const outline *o, bool counts_zeros);

// Whether the first column names the rows.
choice has_index(const sample *s, const outline *o, bool counts_zeros);

// How many columns at the start have no name.
size_t unnamed_columns(const sample_row *names);
