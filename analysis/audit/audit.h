// Tests someone's own sum on inputs of its own choosing. docs/audit.md says what each test proves.
#pragma once

#include "algorithms/methods.h"
#include "analysis/table.h"

// So many values lie before and after those to be summed, to catch a read outside them.
enum { MARGIN_BEFORE = 256, MARGIN_AFTER = 16384 };

typedef struct {
  ulpsum_type type;
  // Sums x[0..n). A function that writes its result to memory finds *result there. Returns null, or why
  // the call failed, in text that lasts until the next one.
  const char *(*sum)(void *context, void *x, size_t n, double *result);
  void *context;
} subject;

// A call that failed.
typedef struct {
  char why[200]; // empty if none did
  size_t n;
} refusal;

// Values that were counted `times` times and not once.
typedef struct {
  size_t first, count;
  double times;
} miscounted;

enum { MAX_MISCOUNTED = 6 };

// A wrong answer on data where every order is exact.
typedef struct {
  bool is_found;
  size_t n;
  double got, wanted;
  bool varies;        // from call to call, on the same values
  bool changes_input; // which is then the fault, whatever the answer
  bool drops_fractions;
  double from_zeros;       // what it makes of n zeros
  double before, after;    // how many values outside the array it adds
  bool multiplies_outside; // it reads some, and multiplies them by 0
  miscounted runs[MAX_MISCOUNTED];
  size_t run_count, lost, repeated;
  bool is_cut_short; // there may be more
} wrong_sum;

// A stage in the life of the first value: partial sums of `size` values each are joined, `parts` of them.
typedef enum { ONE_BY_ONE, HALVES, NEIGHBOURS, UNEVEN } joining;
typedef struct {
  joining how;
  size_t parts, size;
  size_t stride;        // between their first values, or 0 if that varies
  bool are_interleaved; // as lanes are, and blocks are not
} stage;

enum { MAX_STAGES = 8, DRAWN_VALUES = 16 };

typedef struct {
  size_t n;
  bool is_tree, is_exact; // neither, if the answers fit no order
  bool is_mirrored;       // the stages are those of the last value
  stage stages[MAX_STAGES];
  size_t stage_count;
  bool is_drawn;
  uint8_t meeting[DRAWN_VALUES][DRAWN_VALUES]; // how many values are in the first sum that holds both
} revealed_order;

typedef struct {
  double got;
  refusal refused;
} reaction;

enum { OLD_RESULT = 64 }; // what *result holds in the tests that look for it
enum { ERROR_SIZES = 4, UNLIMITED_BITS = 1000 };

typedef struct {
  size_t n;
  double ulps, by_method[METHOD_COUNT]; // medians
} error_row;

typedef struct {
  ulpsum_type type;
  refusal refused; // which ended the audit
  size_t lengths, longest;
  wrong_sum wrong;
  bool keeps_old_result;
  int bits; // of the accumulator, or 0 if unknown

  // The rest is found only if all sums were right.
  bool is_complete;
  int runs, answers; // on data that rounds
  bool flushes;
  reaction to_infinity, to_both_infinities, to_nan, to_nothing;
  revealed_order order;
  error_row errors[ERROR_SIZES];
  size_t error_count;
  size_t beyond_bound; // a length at which no order could err so far, or 0
} audit;

ulpsum_status run_audit(const subject *s, audit *out);

INLINE bool is_too_narrow(const audit *a) { return a->bits && a->bits < type_precision(a->type); }

INLINE bool passes(const audit *a) {
  return a->is_complete && !a->keeps_old_result && !is_too_narrow(a) && !a->beyond_bound;
}
