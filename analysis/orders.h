// The orders of addition that people really run, tried one after another on the same values.
#pragma once

#include "analysis/table.h"

typedef enum { SORTED_LOOP, OTHER_ORDER, FORWARD_LOOP, BACKWARD_LOOP } order_kind;

typedef struct {
  const char *name; // lasts for the call
  double sum;
  ulpsum_type accumulator;
  order_kind kind;
} order_result;

typedef void order_visitor(void *context, const order_result *order);

// Visits every known order with that accumulator, after rounding the values to it if it is narrower.
ulpsum_status try_orders(const table *values, ulpsum_type accumulator, order_visitor *visit, void *context);

// Loops over the sorted values. Apart from the rest, as sorting is slow.
ulpsum_status try_sorted(const table *values, ulpsum_type accumulator, order_visitor *visit, void *context);

// A plain loop with an accumulator of any type. *stalled_at is how many values it had added when the
// sum changed for the last time.
double loop_sum(const table *values, ulpsum_type accumulator, bool backwards, size_t *stalled_at);
