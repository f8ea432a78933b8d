// The first rows of a table, cut at one separator. Its readings are tried on these.
#pragma once

#include "files/text/cells.h"
#include "files/text/meaning.h"

typedef struct {
  const char *text;
  double value; // of a number
  meaning kind;
  bool quoted, grouped;
} sample_cell;

typedef struct {
  sample_cell *cells;
  size_t count, width;    // of cells; the same without trailing blank ones
  size_t line, last_line; // a quoted cell may hold line breaks
  bool is_cut_short;
  const char *comment; // the last one since the row before, in the source's buffer, or null
  size_t comment_length;
} sample_row;

typedef struct {
  dialect form;
  number_style style;
  sample_row *rows; // none is wholly blank
  size_t count;
  bool has_fault;          // a cell could not be read
  bool comments_have_rows; // some comment ends in a digit

  sample_cell *cells;
  size_t cell_count;
  char *texts;
} sample;

// Reads on until the buffer holds a few lines, unless they are very long.
void hold_first_lines(source *in, char newline);

// Reads nothing more from `in`, whose next line has that number.
sample take_sample(const source *in, dialect form, size_t line);

// One line, such as a comment, as if it were a row. The sample has one row or none.
sample sample_of_line(const char *text, size_t length, dialect form, number_style style);

// Finds each cell's meaning in that style.
void interpret(sample *s, number_style style);
void free_sample(sample *s);

// An empty cell past the end of the row.
const sample_cell *cell_at(const sample_row *row, size_t column);

static inline bool is_value(const sample_cell *c) { return c->kind == NUMBER || c->kind == SPOILED; }
