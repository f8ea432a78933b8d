// Bytes from a file, a pipe, a part of a file or a decoder, read through one buffer.
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "files/memory.h"

enum { SOURCE_BYTES = 1 << 20 };

// Where a source that has no descriptor gets its bytes.
typedef struct {
  size_t (*pull)(void *state, char *to, size_t room); // 0 at the end
  void (*close)(void *state);
  void *state;
} decoder;

typedef struct {
  const char *name; // for messages
  decoder decoded;
  int descriptor; // or -1
  bool owns_descriptor;
  size_t start, size; // where the bytes lie in a regular file; size is SIZE_MAX for any other source
  size_t taken;       // into the buffer so far
  char *buffer;       // [at, end) is unread, and *end is NUL
  size_t capacity;
  char *at, *end;
  bool at_end;          // nothing more will come into the buffer
  double opened, shown; // when, for the progress line
} source;

// These fill the buffer. "-" is standard input.
void open_file(source *in, const char *path);
void open_part(source *in, const char *name, const source *file, size_t start, size_t size);
void open_decoded(source *in, const char *name, decoder decoded);
void open_text(source *in, const char *name, const char *text, size_t length);
void close_source(source *in);

static inline size_t unread_bytes(const source *in) { return (size_t)(in->end - in->at); }
bool starts_with(const source *in, const char *bytes, size_t length);

// Moves what is unread to the start of the buffer, and reads until the buffer is full or the input ends.
void refill(source *in);

// Doubles the buffer, and refills it.
void read_further(source *in);

// Copies any other source to a temporary file, so that it becomes a regular file. Nothing may have been read.
void make_regular(source *in);

// Counts bytes that were read some other way, and shows progress on a terminal if the read is long.
void count_progress(source *in, size_t bytes);

// Text from a file, cut short and with control characters replaced, so that a message can quote it.
typedef struct {
  char text[48];
} excerpt;
excerpt excerpt_of(const char *text, size_t length);

// In gzip.c. Replaces the source by what it unpacks to.
void unpack_gzip(source *in);
