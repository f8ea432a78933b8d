// Takes a reader's values: into the request's sink, or into a table.
#pragma once

#include "analysis/table.h"
#include "files/number.h"
#include "files/request.h"
#include "files/source.h"

enum { BATCH = 4096 };

typedef struct {
  const read_request *request;
  table t;
  size_t capacity, empty_cells;

  // Numbers from text wait here.
  size_t waiting;
  uint64_t values[BATCH];
  printing printed[BATCH];
  float as_f32[BATCH];
} collector;

// Makes room for n values in all.
void reserve(collector *to, size_t n);
void collect(collector *to, const void *values, size_t n);

// For text. Call flush_numbers() after the last number or gap.
void flush_numbers(collector *to);
void note_printing(collector *to, const char *text, size_t length, char decimal);

INLINE void collect_bits(collector *to, uint64_t bits) {
  store_bits(to->values, to->waiting, to->t.type, bits);
  if (++to->waiting == BATCH)
    flush_numbers(to);
}

INLINE number_status collect_number(collector *to, const char *text, size_t length, char decimal) {
  uint64_t bits;
  const number_status status = parse_number(text, length, decimal, to->t.type, &bits);
  if (status)
    return status;
  if (to->request->keep_printing)
    note_printing(to, text, length, decimal);
  collect_bits(to, bits);
  return NUMBER_OK;
}

// An empty cell. Lines and columns count from 1.
void collect_gap(collector *to, const source *in, size_t line, size_t column);
