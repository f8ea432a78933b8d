#include "tests/support/statistics.h"

#include <math.h>

#include "bench/reference.h"

// Enough for n times a sum of squares, exactly. A quotient or a root of such numbers that is not a tie lies
// further from one than twice as many bits can blur.
enum { EXACT_BITS = REFERENCE_BITS + 64, QUOTIENT_BITS = 2 * EXACT_BITS };

static void add_product(mpfr_t total, double a, double b) {
  MPFR_DECL_INIT(product, 106);
  mpfr_set_d(product, a, MPFR_RNDN);
  mpfr_mul_d(product, product, b, MPFR_RNDN);
  mpfr_add(total, total, product, MPFR_RNDN);
}

static void take_scatter(mpfr_t above, mpfr_t sum, size_t n) {
  mpfr_mul_ui(above, above, n, MPFR_RNDN);
  mpfr_sqr(sum, sum, MPFR_RNDN);
  mpfr_sub(above, above, sum, MPFR_RNDN);
}

double true_statistic(ulpsum_statistic statistic, const double *x, const double *weights, size_t n, int ddof,
                      ulpsum_type result) {
  const bool is_spread = statistic == ULPSUM_VAR || statistic == ULPSUM_STD;
  mpfr_t above, below;
  mpfr_inits2(EXACT_BITS, above, below, NULL);
  mpfr_set_zero(above, n ? -1 : 1);
  mpfr_set_zero(below, 1);
  for (size_t i = 0; i < n; i++) {
    add_product(above, x[i], weights ? weights[i] : statistic > ULPSUM_MEAN ? x[i] : 1);
    add_product(below, is_spread ? x[i] : weights ? weights[i] : 1, 1);
  }
  if (is_spread) {
    take_scatter(above, below, n);
    mpfr_set_d(below, n > (size_t)ddof ? (double)n * (double)(n - (size_t)ddof) : 0, MPFR_RNDN);
  }
  if (statistic == ULPSUM_SUM || statistic == ULPSUM_NORM)
    mpfr_set_ui(below, 1, MPFR_RNDN);
  reference truth;
  mpfr_init2(truth.sum, QUOTIENT_BITS);
  mpfr_div(truth.sum, above, below, MPFR_RNDN);
  if (statistic == ULPSUM_STD || statistic == ULPSUM_NORM)
    mpfr_sqrt(truth.sum, truth.sum, MPFR_RNDN);
  const double value = mpfr_zero_p(below) ? NAN : reference_round(&truth, 1, result);
  mpfr_clears(above, below, truth.sum, NULL);
  return value;
}
