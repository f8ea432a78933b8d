// What the commands that reduce files share.
#pragma once

#include "cli/outcome.h"

// One command's work.
typedef struct {
  const arguments *a;
  device *on;
  task work; // all but its operands
  read_request request;
} job;

job prepare(const arguments *a, ulpsum_statistic wanted);

// Gives up if it fails.
void run_task(const job *j, const task *work);
task task_on(const job *j, operation how, const table *t);

uint64_t parse_axes(const char *text, const table *t);

// Where places matter, an empty cell must be one that can be skipped.
read_request keeping_places(const job *j);
size_t values_that_count(const job *j, const table *t);

// The file's values and its --weights, which have the same shape.
void read_weighted(const job *j, table both[2], size_t *empty_cells);

// In groups.c: a statistic with --by or --window.
outcome reduce_grouped(const job *j);
