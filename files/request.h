// How a file is to be read.
#pragma once

#include <stdbool.h>

#include "ulpsum.h"

typedef enum { UNSAID, YES, NO } choice;

// What can be unclear about a table. A field that is 0 is not given.
typedef struct {
  char separator; // ' ' stands for any run of blanks
  char decimal, thousands;
  choice header;   // whether the first row names the columns
  choice index;    // whether the first column names the rows
  choice comments; // whether a line that starts with #, %, ! or // is one
} reading;

typedef enum {
  ANY_SHAPE, // just the values, as stored; empty cells are left out
  FULL_ROWS, // row-major, and an empty cell is an error
  GAPS_AS_NAN
} read_shape;

typedef void value_sink(void *context, const void *values, size_t n, ulpsum_type type);

typedef struct {
  ulpsum_type type;         // needed for raw binary, unless its name has it; f64 for text if not given
  const char *column;       // a name, a number from 1, or "all"
  const char *label_column; // likewise, for a column of text that puts the rows in groups
  size_t skip;              // lines
  reading given;

  read_shape shape;
  bool counts_zeros;  // one 0 more or less would change the answer
  bool all_columns;   // what is meant if no column is given
  bool own_type_wins; // a file that states its type may differ from `type`
  bool keep_printing, takes_complex;
  value_sink *sink; // if not null, the values go here in pieces and are not kept
  void *context;
} read_request;

// An option that the command and the benchmark share, such as "decimal". Gives up on a bad value.
void set_reading_option(reading *given, const char *option, const char *text);

// 0 if the text is not a whole number.
size_t column_number(const char *text);

// The request's column of an array that has only numbered ones, from 1, or 0 for all of them.
size_t numbered_column(const char *name, const read_request *request, int dims, const size_t *shape);
