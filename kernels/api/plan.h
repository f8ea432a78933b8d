// Checks a call's options and fills in the defaults. A plan is an options struct with no blanks.
#pragma once

#include "algorithms/methods.h"
#include "algorithms/methods/tree.h"

INLINE ulpsum_status make_plan(ulpsum_type type, const ulpsum_options *options, ulpsum_options *plan) {
  if (options)
    *plan = *options;
  else
    memset(plan, 0, sizeof *plan);
  if (!plan->accumulator)
    plan->accumulator = default_accumulator(type);
  if (!plan->result)
    plan->result = plan->accumulator;
  if (!plan->tree_blocks)
    plan->tree_blocks = TREE_BLOCKS;
  if (!plan->tree_threads)
    plan->tree_threads = TREE_THREADS;

  if (!type_is_valid(type) || !type_is_valid(plan->accumulator) || !type_is_valid(plan->result))
    return ULPSUM_BAD_TYPE;
  if ((unsigned)plan->method >= METHOD_COUNT)
    return ULPSUM_BAD_METHOD;
  if (!type_holds(plan->accumulator, type) || !type_holds(plan->accumulator, ULPSUM_F32))
    return ULPSUM_BAD_ACCUMULATOR;
  if (plan->threads < 0)
    return ULPSUM_BAD_THREADS;
  if (plan->tree_blocks < 1 || plan->tree_blocks > TREE_MAX_BLOCKS || plan->tree_threads < 1 ||
      plan->tree_threads > TREE_MAX_THREADS || (plan->tree_threads & (plan->tree_threads - 1)))
    return ULPSUM_BAD_TREE_SHAPE;
  return ULPSUM_OK;
}

INLINE ulpsum_status make_exact_plan(ulpsum_type type, const ulpsum_options *options, ulpsum_options *plan) {
  const ulpsum_status status = make_plan(type, options, plan);
  return status || plan->method == ULPSUM_EXACT ? status : ULPSUM_EXACT_ONLY;
}
