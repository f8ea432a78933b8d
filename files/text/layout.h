// One reading of a table, worked out: where its values start, and which columns hold them.
#pragma once

#include "files/text/outline.h"

typedef enum {
  PASSED_OVER,
  LABELS, // of groups
  READ,
  UNSEEN // passed over only because the sample has nothing in it
} column_role;

typedef struct {
  size_t body;       // its first row in the sample,
  size_t first_line; // and in the file
  size_t width, read_count;
  column_role *roles;
  bool whole;     // every cell is read, whatever the rows' lengths
  bool takes_all; // all columns of numbers were asked for
  bool has_index;

  // Any of these rows may have a column's name. Their cell k stands above column k + shift.
  const sample_row *names;
  size_t name_rows, shift;
  sample comment; // where the names are in one

  bool needs_column;  // several could be meant
  char problem[1400]; // why the request cannot be met, or ""
} layout;

// `how` has YES or NO for the header and the index, and `o` already follows its header.
void lay_out(layout *l, const sample *s, const outline *o, const reading *how, const read_request *request);
void free_layout(layout *l);

// "" if it has none.
const char *column_name(const layout *l, size_t column);

// For each column that is read, its number and then any name in quotes. Null for a whole table.
char **labels_of_columns(const layout *l);
