// What each instruction set's build of the kernels offers, and the choice between them.
#pragma once

#include "algorithms/axes.h"
#include "algorithms/digits.h"

// Sums n > 0 values by the plan's method, which is not exact, to the bits of one accumulator.
// Call in default floating-point modes.
typedef ulpsum_status ordered_kernel(const void *x, size_t n, ulpsum_type type, const ulpsum_options *plan,
                                     uint64_t *bits);

// Where the exact kernels put their work.
typedef struct {
  digits sum;
  unsigned seen;
  // If not 0, blocks whose values span too many bits may be cut to this many folds. The true sum is
  // then within slack.mantissa * 2^slack.exponent of `sum`.
  int rough_folds;
  term slack;
  int debt; // run up by blocks that were not cut
} tally;

// Rounds up, to the coarser of the two exponents. In integers, so that it holds in any floating-point mode.
static inline void add_slack(tally *total, term more) {
  const bool is_coarser = more.exponent > total->slack.exponent;
  const term coarse = is_coarser ? more : total->slack, fine = is_coarser ? total->slack : more;
  const int64_t shift = MIN((int64_t)coarse.exponent - fine.exponent, 62);
  total->slack = (term){coarse.mantissa - (-fine.mantissa >> shift), coarse.exponent};
}

// Adds n <= MAX_KERNEL_VALUES values, with at most n deposits.
// Call in default floating-point modes.
enum { MAX_KERNEL_VALUES = 1 << 26 };
typedef void exact_kernel(tally *total, const void *x, size_t n, ulpsum_type type);

// These try to write the correctly rounded sum over `divisor`, or dot product, of 1 to MAX_SHORT_VALUES
// values. They write nothing and return false if they are not sure of it.
enum { MAX_SHORT_VALUES = 2048 };
typedef bool short_kernel(const void *x, size_t n, ulpsum_type type, uint64_t divisor,
                          ulpsum_type result_type, void *result);
typedef bool short_dot_kernel(const void *x, const void *y, size_t n, ulpsum_type type,
                              ulpsum_type result_type, void *result);

// Like exact_kernel, for products, with at most 2 n deposits.
typedef void dot_kernel(tally *total, const void *x, const void *y, size_t n, ulpsum_type type);

// Writes every result of a reduction that has several, and at least one value for each.
typedef void axes_kernel(const reduction *r, uint64_t divisor, const ulpsum_options *plan, void *results);

typedef struct {
  const char *name;
  ordered_kernel *ordered32, *ordered64;
  exact_kernel *exact;
  short_kernel *short_sum;
  short_dot_kernel *short_dot;
  dot_kernel *dot;
  axes_kernel *axes;
} cpu_kernels;

// The widest set that this processor runs, or the one that ULPSUM_ISA names if that runs too.
extern const cpu_kernels *_Atomic ulps_chosen_kernels __attribute__((visibility("hidden")));
const cpu_kernels *ulps_choose_kernels(void);
static inline const cpu_kernels *ulps_kernels(void) {
  const cpu_kernels *chosen = ulps_chosen_kernels;
  return chosen ? chosen : ulps_choose_kernels();
}

// False under emulators that keep no floating-point flags, such as Valgrind. Call in default modes.
bool ulps_inexact_flag_works(void);

// For tests: switches to the index-th set that this processor runs. False past the last.
bool ulps_use_kernels(size_t index);
