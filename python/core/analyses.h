// What the analyses share: arrays as tables, and reports as strings.
#pragma once

#include "python/core/core.h"

#include "report/report.h"

typedef struct {
  given_array source;
  table values;
  void *copy;
} held_table;

bool hold_table(PyObject *object, held_table *t);
void release_table(held_table *t);

// The text may have been cut short inside a character.
PyObject *text_of(const char *text);

typedef struct {
  char *text;
  size_t size;
  FILE *out;
} report;

bool open_report(report *r);
PyObject *close_report(report *r);

// Takes over `item`. On a failure the list becomes null.
void append(PyObject **list, PyObject *item);
