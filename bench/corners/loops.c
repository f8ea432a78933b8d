// Times a loop that adds one value at a time, beside the same loop with +=, and prints CSV.
#include <stdio.h>
#include <stdlib.h>

#include "algorithms/formats.h"
#include "analysis/clock.h"

enum { LONGEST = 1 << 20, SAMPLES = 21 };
static double values[LONGEST];

static double with_plus(const double *x, size_t n) {
  double sum = 0;
  for (size_t i = 0; i < n; i++)
    sum += x[i];
  return sum;
}

static double with_push(const double *x, size_t n) {
  ulpsum_adder sum = {0};
  for (size_t i = 0; i < n; i++)
    ulpsum_push(&sum, x[i]);
  return ulpsum_adder_f64(&sum);
}

static double with_add_value(const double *x, size_t n) {
  ulpsum_accumulator total = {0};
  for (size_t i = 0; i < n; i++)
    ulpsum_add_value(&total, x[i]);
  double sum;
  ulpsum_round(&total, ULPSUM_F64, &sum);
  return sum;
}

// The least time for one loop.
static double seconds_of(double (*volatile loop)(const double *, size_t), size_t n) {
  const size_t loops = LONGEST / n;
  double least = INFINITY;
  for (int sample = 0; sample < SAMPLES; sample++) {
    const double started = wall_seconds();
    for (size_t k = 0; k < loops; k++)
      loop(values + k * n, n);
    least = fmin(least, (wall_seconds() - started) / (double)loops);
  }
  return least;
}

static void report(const char *name, double (*loop)(const double *, size_t), size_t n) {
  if (loop(values, n) != ulpsum_f64(values, n))
    abort();
  const double mine = seconds_of(loop, n), plain = seconds_of(with_plus, n);
  printf("C loop,%s,f64,%zu,+=,%.4g,%.4g,%.3g\n", name, n, mine, plain, plain / mine);
}

int main(void) {
  for (size_t i = 0; i < LONGEST; i++)
    values[i] = sin((double)i) + 0.5;
  for (size_t n = 100; n <= LONGEST; n *= 100) {
    report("ulpsum_push", with_push, n);
    report("ulpsum_add_value", with_add_value, n);
  }
}
