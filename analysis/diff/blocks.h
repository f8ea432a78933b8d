// Reads two arrays side by side, in blocks of neighbouring values.
#pragma once

#include "analysis/diff/readable.h"

enum {
  BLOCK = 1024,
  BLOCK_ROOM = BLOCK + 8, // the loops run on to the end of a vector, over zeros
  MAX_COLUMNS = 1 << 20,  // a longer row is taken as a vector
  SHORT_ROW = 32          // shorter rows share a block
};

#define ALIGNED __attribute__((aligned(64)))

// A piece of one row, or several short rows.
typedef struct {
  ALIGNED double a[BLOCK_ROOM];
  ALIGNED double b[BLOCK_ROOM];
  // The lesser of |a| and |b|, so that a wild value cannot excuse itself. 0 for one that sets no scale.
  ALIGNED double size[BLOCK_ROOM];
  bool imaginary[BLOCK]; // a and b hold the part of a complex value that differs more

  size_t first, n;
  size_t place; // of the first value, in the span
  size_t differing, zero_signs;
  double largest; // size
} block;

typedef struct {
  const readable *from;
  const char *piece;
  size_t left; // floats in the piece
} cursor;

cursor open_cursor(const readable *from);

// The next n <= BLOCK values. `imaginary` may be null for real ones.
void read_floats(cursor *c, size_t n, double *real, double *imaginary);

// Reads on to the end, at which a file checks that it was whole.
void close_cursor(cursor *c);

typedef struct {
  const readable *sides[2];
  size_t n, columns; // a vector has one column
  size_t span;       // after this many values, blocks and columns both repeat
} pairing;

pairing pair_up(const readable *a, const readable *b);

typedef void block_visitor(void *context, const block *values);
void for_each_block(const pairing *p, block_visitor *visit, void *context);
