// The orders of addition that people really run, each tried on the same values when it is first asked for.
#pragma once

#include "analysis/table.h"

typedef enum { OTHER_ORDER, FORWARD_LOOP, BACKWARD_LOOP } order_kind;

typedef struct {
  char name[96];
  double sum;
  order_kind kind;
  size_t stalled_at; // how many values a loop had added when its sum changed for the last time
} order_result;

typedef struct {
  ulpsum_type accumulator; // 0 until the list is filled
  order_result *results;
  size_t count;
  double *distinct; // the finite sums, rising
  size_t distinct_count;
} order_list;

// Starts as all zeros but for the values.
typedef struct {
  const table *values;
  order_list by_accumulator[ULPSUM_F64 + 1], sorted;
  ulpsum_status status; // after a failure, lists may be short
} catalogue;

// With that accumulator, after rounding the values to it if it is narrower.
const order_list *known_orders(catalogue *c, ulpsum_type accumulator);

// Loops over the sorted values, in the default accumulator. Apart from the rest, as their errors can be far
// larger than any usual order's, and would excuse bugs.
const order_list *sorted_orders(catalogue *c);

void free_catalogue(catalogue *c);
