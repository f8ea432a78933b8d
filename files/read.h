// The one way to read values from a file: .npy, raw binary, text or CSV. docs/files.md has the rules.
// On bad input these give up, naming the cause and the place.
#pragma once

#include "analysis/table.h"

typedef enum {
  ANY_SHAPE, // just the values, as stored; empty cells are left out
  FULL_ROWS, // row-major, and an empty cell is an error
  GAPS_AS_NAN
} read_shape;

typedef void value_sink(void *context, const void *values, size_t n, ulpsum_type type);

typedef struct {
  ulpsum_type type;   // needed for raw binary, unless its name has it; f64 for text if not given
  const char *column; // a name, a number from 1, or "all"
  size_t skip;        // lines
  char separator, decimal;

  read_shape shape;
  bool all_columns;   // what is meant if no column is given
  bool own_type_wins; // a .npy or .f32 file may differ from `type`
  bool keep_printing;
  value_sink *sink; // if not null, the values go here in pieces and are not kept
  void *context;
} read_request;

// "-" is standard input. Adds to *empty_cells, if that is not null.
table read_table(const char *path, const read_request *request, size_t *empty_cells);
void free_table(table *t);

// 0 if the text is not a whole number.
size_t column_number(const char *text);

typedef enum { TEXT_FILE, NPY_FILE, RAW_FILE } file_kind;

// By its ending. Any unknown one is text.
file_kind kind_by_name(const char *path);

// The type that an ending such as .f32 names, or else `given`, which may be 0. Gives up if they disagree.
ulpsum_type type_by_name(const char *path, ulpsum_type given);
