// The one way to read values from a file. docs/files.md has the formats and the rules.
// On bad input these give up, naming the cause and the place.
#pragma once

#include "analysis/table.h"
#include "files/arrays/archive.h"
#include "files/kinds.h"
#include "files/request.h"

// A file, with any gzip taken off.
typedef struct {
  char *path;
  const char *array; // the NAME of FILE:NAME, or null
  source in;
  file_kind kind;
  archive *arrays; // for .npz and .safetensors
} opened_file;

// The operand is a path, "-" for standard input, either with ":NAME" after it, or a pasted array.
void open_input(opened_file *file, const char *operand);
void close_input(opened_file *file);

// For .npy and raw binary. Takes `in`, which is at the start of the file, to its first value.
array_header header_of(const opened_file *file, source *in, const read_request *request);

// Adds to *empty_cells, if that is not null.
table read_input(opened_file *file, const read_request *request, size_t *empty_cells);

// All three.
table read_table(const char *operand, const read_request *request, size_t *empty_cells);
// The same file in several ways, even if it is a pipe. Empty cells are counted for the first.
void read_tables(const char *operand, const read_request *requests, size_t count, table *tables,
                 size_t *empty_cells);

void free_table(table *t);
