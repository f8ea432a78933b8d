// What read_table() calls for each kind of file.
#pragma once

#include "files/read.h"
#include "files/source.h"

// Takes a reader's values: into the request's sink, or into the table.
typedef struct {
  const read_request *request;
  table t;
  size_t capacity, empty_cells;
} collector;

// `printed` and `as_f32` may be null.
void collect(collector *to, const void *values, const printing *printed, const float *as_f32, size_t n);

// Makes room for n values in all.
void reserve(collector *to, size_t n);

void read_text(source *in, collector *to);
void read_npy(source *in, collector *to);
void read_raw(source *in, collector *to);
