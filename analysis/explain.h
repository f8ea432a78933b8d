// Judges results that claim to be the sum of an array. docs/explain.md defines the verdicts.
#pragma once

#include "algorithms/methods.h"
#include "analysis/facts.h"
#include "analysis/slips.h"

typedef enum { CORRECT, REPRODUCED, IMPOSSIBLE, PLAUSIBLE, SUSPICIOUS } sum_verdict;
const char *sum_verdict_name(sum_verdict verdict);

// A result as the user has it.
typedef struct {
  double value, as_f32; // the text parsed to f64, and straight to f32
  printing printed;     // all zero if the value is known to the bit
  ulpsum_type type;     // if known
} claim;

typedef struct {
  claim given;
  double value;     // what it was taken to be,
  ulpsum_type type; // and in which type
  double ulps;
  sum_verdict verdict;
  bool as_printed; // the verdict is for some value that prints so, not for `value` itself
  char **orders;
  size_t order_count;
  bool usual_order; // one of them has an accumulator as wide as the input, or f32

  // What was recognised.
  ulpsum_type stalled_type; // a loop in this type gives it, and its sum stood still after
  size_t stalled_at;        // this many values
  bool overflowed;
  slip_kind slip;
  size_t slipped; // values
} judgement;

typedef struct {
  sum_facts facts;
  bool judged_as_f32;     // the text looked like printed f32
  ulpsum_type arithmetic; // the narrowest type that the proof allows for
  ulpsum_type type;       // of the sums below
  double exact, method_sum[METHOD_COUNT];
  double worst_error; // of the known orders
  judgement *results;
  size_t result_count;
} explanation;

// Call free_explanation() afterwards, whatever the status.
ulpsum_status explain(const table *values, const claim *claims, size_t count, explanation *out);
void free_explanation(explanation *e);

// Whether some result is beyond what rounding explains.
bool finds_fault(const explanation *e);

// "stalled", "dropped tail" and so on, or null if neither a stall nor a slip was recognised.
const char *sign_name(const judgement *j);
