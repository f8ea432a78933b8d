// Compares two arrays that should be equal. docs/explain.md defines the verdicts and gives the rules.
#pragma once

#include "analysis/diff/fit.h"
#include "analysis/diff/grades.h"
#include "analysis/diff/readable.h"
#include "analysis/diff/region.h"
#include "analysis/diff/ulps.h"

// From the mildest to the worst. Those from TRUNCATION on are faults.
typedef enum { IDENTICAL, PRINTING, PRECISION, ROUNDING, TRUNCATION, SYSTEMATIC, UNEXPLAINED } diff_verdict;
const char *diff_verdict_name(diff_verdict verdict);

typedef struct {
  grade precision; // the arithmetic that the user owns to, or 0
  double max_ulps; // if not NaN, this alone decides `ok`
} diff_options;

typedef struct {
  size_t index;   // row-major
  double a, b;    // of complex values, the part that differs more
  bool imaginary; // whether that is the imaginary one
  double ulps;
  double excess; // the gap over its scale, in epsilons
} difference;

enum { WORST_PLACES = 5, MAX_SUSPECTS = GRADES + 2 };
#define ALL_COLUMNS SIZE_MAX

// The verdict on the whole array, or on one column of a table, and its grounds.
typedef struct {
  diff_verdict verdict;
  size_t column;
  grade arithmetic; // whose rounding was allowed for
  int side;         // for printing and precision: 0 if A is the coarser, 1 if B
  int digits;       // for printing
  bool is_close_call;
  bool has_overflow;
  fit common; // for systematic
  const char *suspects[MAX_SUSPECTS];
  size_t suspect_count;
  grade narrower; // the first suspect, if that is a narrower arithmetic
} finding;

// How far each side lies from a reference.
typedef struct {
  bool is_known;
  double error[2];  // the root mean square, relative to the reference's
  size_t nearer[2]; // counts of values
  int side;         // the nearer on the whole, or -1 if neither is
} nearness;

const char *nearer_name(const nearness *r); // "a", "b" or null

typedef struct {
  bool ok;
  size_t n, differing, zero_signs;
  ulp_counts gaps;
  ulpsum_type ulp_type;
  difference largest; // in ulps
  difference worst[WORST_PLACES];
  size_t worst_count;
  finding decided; // by the first of the worst columns
  region beyond;   // the values that are too far apart for rounding
  nearness reference;
} comparison;

// Reads each side up to three times. Precondition: they have the same shape, as has the reference if it is
// not null.
ulpsum_status compare(const readable *a, const readable *b, const readable *reference, diff_options options,
                      comparison *out);
