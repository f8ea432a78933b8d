// Cuts text into cells, passing over blank lines and comments. A line may be of any length.
#pragma once

#include <csv.h>

#include "files/source.h"

enum { MAX_CELL_BYTES = 1 << 16 };

typedef struct {
  char separator; // ' ' stands for any run of blanks
  char newline;
  bool has_comments;
} dialect;

// Without its quotes and outer blanks. The text lasts until the next cell is read.
typedef struct {
  const char *text;
  size_t length, line, column; // lines count from 1, columns from 0
  bool quoted;
  const char *fault; // if not null, why the cell could not be read; nothing follows it
} cell;

// Gets each whole line of comment, or as much of it as is at hand.
typedef void comment_watcher(void *context, const char *text, size_t length, size_t line);

typedef struct {
  source *in;
  dialect form;
  size_t line, column;
  size_t last_column; // a comment cannot follow a number before this column
  comment_watcher *watcher;
  void *context;
  char stops[4];
  struct csv_parser quoted;
  int quoted_end;
  cell *current;
} scanner;

void open_scanner(scanner *s, source *in, dialect form, size_t line);
void close_scanner(scanner *s);
bool next_cell(scanner *s, cell *c);

// Passes over the rest of a line.
void skip_line(source *in, char newline);
