// Reads the values of a stored array.
#pragma once

#include "files/arrays/header.h"
#include "files/arrays/records.h"
#include "files/collector.h"

// For raw binary of that type. Gives up if the type is 0.
array_header raw_header(const source *in, ulpsum_type type);

// Hands out the values in the order that they are stored, a piece at a time.
typedef struct {
  ulpsum_type type; // of the pieces

  source *in;
  array_header h;
  size_t column; // from 1, or 0 for all
  size_t done;   // values passed
  const char *stored;
  size_t stored_count; // that are at hand and not yet passed
  void *window;
  size_t window_bytes;
  record_watch records;
  uint64_t converted[BATCH];
} value_stream;

// `in` is at the first value.
void open_values(value_stream *s, source *in, const array_header *h, const read_request *request);

// The length of the next piece, which lasts until the next call. 0 at the end, which must be reached.
size_t next_values(value_stream *s, const void **values);

// Only needed if the end has not been reached.
void close_values(value_stream *s);

// All of them.
void read_array(source *in, const array_header *h, collector *to);
