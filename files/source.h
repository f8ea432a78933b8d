// A file or standard input, read through one buffer.
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "files/memory.h"

enum { SOURCE_BYTES = 1 << 20 };

typedef struct {
  const char *name; // for messages
  int descriptor;
  size_t size;  // SIZE_MAX for a pipe
  size_t taken; // from the descriptor so far
  char *buffer; // [at, end) is unread, and *end is NUL
  char *at, *end;
  bool at_end;          // nothing more will come into the buffer
  double opened, shown; // when, for the progress line
} source;

// "-" is standard input. Fills the buffer.
void open_source(source *in, const char *path);
void close_source(source *in);

// Moves what is unread to the start of the buffer, and reads until the buffer is full or the input ends.
void refill(source *in);

// Counts bytes that were read some other way, and shows progress on a terminal if the read is long.
void count_progress(source *in, size_t bytes);

// Text from a file, cut short and with control characters replaced, so that a message can quote it.
typedef struct {
  char text[48];
} excerpt;
excerpt excerpt_of(const char *text, size_t length);
