// An input that can be read several times. A binary one is read from its file each time, and so needs little
// memory.
#pragma once

#include "analysis/diff/readable.h"
#include "files/arrays/values.h"
#include "files/read.h"

typedef struct {
  table t;
  readable values;

  opened_file *file;
  size_t member; // of an archive
  const read_request *request;
  source part;
  bool is_open;
  value_stream reader;
} stored_array;

// The file and the request must outlive the array, which must not move. `which` picks from an archive.
void open_stored(stored_array *s, opened_file *file, size_t which, const read_request *request);
void close_stored(stored_array *s);

// Whether the values come column by column, with the table's axes in reverse, as Fortran stores them.
bool is_reversed(const stored_array *s);

// Reads the values into the table, row by row.
void hold_in_memory(stored_array *s);
