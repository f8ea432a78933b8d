// Judges results that claim to be the sum or the mean of an array. docs/explain.md defines the verdicts.
#pragma once

#include "algorithms/methods.h"
#include "analysis/explain/facts.h"
#include "analysis/explain/slips.h"

typedef enum { CORRECT, REPRODUCED, IMPOSSIBLE, PLAUSIBLE, SUSPICIOUS } sum_verdict;
const char *sum_verdict_name(sum_verdict verdict);

#define STATISTIC_NAMES "sum, mean"
typedef enum { OF_EITHER, OF_SUM, OF_MEAN } statistic;
const char *statistic_name(statistic of);
statistic parse_statistic(const char *text); // OF_EITHER if it names none

// A result as the user has it.
typedef struct {
  double value, as_f32; // the text parsed to f64, and straight to f32
  printing printed;     // all zero if the value is known to the bit
  ulpsum_type type;     // if known
} claim;

typedef struct {
  claim given;
  statistic of;     // what it was taken for,
  double value;     // with which value,
  ulpsum_type type; // and in which type
  double ulps;
  sum_verdict verdict;
  bool as_printed; // the verdict is for some value that prints so, not for `value` itself
  char **orders;
  size_t order_count;
  bool usual_order; // one of them has an accumulator as wide as the input, or f32
  bool by_chance;   // so many orders land near it that a match says little

  // What was recognised.
  ulpsum_type stalled_type; // a loop in this type gives it, and its sum stood still after
  size_t stalled_at;        // this many values
  bool overflowed;
  slip_kind slip;
  size_t slipped;    // values
  bool is_over_less; // it is the sum over n - 1
  bool is_also_mean; // though judged as a sum
} judgement;

typedef struct {
  sum_facts facts[OF_MEAN + 1]; // by statistic
  statistic asked;
  bool judged_as_f32;     // the text looked like printed f32
  ulpsum_type arithmetic; // the narrowest type that the proof allows for

  // These are of the mean if that was asked for, and otherwise of the sum.
  statistic of;
  ulpsum_type type;
  double exact, by_method[METHOD_COUNT];

  double worst_error; // of the known orders' sums
  judgement *results;
  size_t result_count;
} explanation;

// Call free_explanation() afterwards, whatever the status.
ulpsum_status explain(const table *values, statistic asked, const claim *claims, size_t count,
                      explanation *out);
void free_explanation(explanation *e);

// Whether the result, or some result, is beyond what rounding explains.
INLINE bool is_fault(const judgement *j) { return j->verdict == IMPOSSIBLE || j->verdict == SUSPICIOUS; }
bool finds_fault(const explanation *e);

// "stalled", "dropped tail" and so on, or null if nothing was recognised.
const char *sign_name(const judgement *j);
