// What each instruction set's build of the kernels offers, and the choice between them.
#pragma once

#include "algorithms/exact/digits.h"
#include "kernels/api/terms.h"
#include "kernels/cpu/paths.h"
#include "kernels/cpu/threads.h"

// Sums n > 0 values by the plan's method, which is not exact, to the bits of one accumulator.
// Call in default floating-point modes.
typedef ulpsum_status ordered_kernel(const void *x, size_t n, ulpsum_type type, const ulpsum_options *plan,
                                     uint64_t *bits);

// Where the exact kernels put their work.
typedef struct {
  digits sum;
  unsigned seen;
  // If not 0, blocks whose values span too many bits may be truncated to this many folds. The true sum is
  // then within `error` of `sum`.
  int kept_folds;
  double error;
} tally;

// A narrower value takes about as long as a double.
INLINE int threads_for_one_result(const reduction *r) {
  return ulps_threads_for(r->summed.count * sizeof(double) * (has_products(r->finish.needs) ? 2 : 1),
                          r->threads);
}

// Call all of the following in default floating-point modes.

// These add n <= MAX_KERNEL_VALUES values, or products, with at most 2 n deposits.
enum { MAX_KERNEL_VALUES = 1 << 26 };
typedef void sum_kernel(tally *total, const void *x, size_t n, ulpsum_type type);
typedef void dot_kernel(tally *total, const void *x, const void *y, size_t n, ulpsum_type type);

// These try to write the correctly rounded sum or mean, or dot product, of 1 to MAX_SHORT_VALUES values.
// They write nothing and return false if they are not sure of it.
enum { MAX_SHORT_VALUES = 2048 };
INLINE bool is_short(size_t n) { return n && n <= MAX_SHORT_VALUES; }
typedef bool short_kernel(const void *x, size_t n, ulpsum_type type, quantity below, ulpsum_type result_type,
                          void *result);
typedef bool short_dot_kernel(const void *x, const void *y, size_t n, ulpsum_type type,
                              ulpsum_type result_type, void *result);

// Likewise for the one result of a reduction whose values start at `origin`, however many.
typedef bool sweep_kernel(const reduction *r, position origin, void *result);

// Writes every result of a reduction that has several, and at least one value for each.
typedef void axes_kernel(const reduction *r, void *results);

// Likewise for every result of a reduction whose groups' members are listed, with lanes across the lines.
typedef void members_kernel(const reduction *r, void *results);

// These write every result of a grouping, with the scratch memory that grouped.c has set aside for them.
typedef ulpsum_status scatter_kernel(const reduction *r, void *results, void *scratch);
typedef void prefix_kernel(const reduction *r, void *results, void *scratch);
typedef void window_kernel(const reduction *r, void *results, void *scratch);

// Copies n values, with `padding` for those that the mask, if it is not null, leaves out; and for those that
// are NaN in `judged`, if that is not null. Returns how many it left out.
typedef size_t select_kernel(void *to, const void *from, const void *judged, const uint8_t *mask, size_t n,
                             ulpsum_type type, uint64_t padding);
typedef void widen_kernel(void *to, ulpsum_type wide, const void *from, ulpsum_type narrow, size_t n);

typedef struct {
  const char *name;
  ordered_kernel *ordered32, *ordered64;
  sum_kernel *sum;
  dot_kernel *dot;
  short_kernel *short_sum;
  short_dot_kernel *short_dot;
  sweep_kernel *sweep;
  axes_kernel *axes;
  members_kernel *members;
  scatter_kernel *scatter;
  prefix_kernel *prefixes;
  window_kernel *windows;
  select_kernel *select;
  widen_kernel *widen;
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
