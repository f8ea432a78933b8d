#include "analysis/diff/reference.h"

// The 2-norm, which neither overflows nor underflows before the true one does.
static double norm_of(const double *x, size_t n) {
  double largest = 0, squares = 0;
  for (size_t i = 0; i < n; i++)
    largest = MAX(largest, x[i]);
  if (largest == 0 || isinf(largest))
    return largest;
  for (size_t i = 0; i < n; i++)
    squares += (x[i] / largest) * (x[i] / largest);
  return largest * sqrt(squares);
}

nearness measure_nearness(const readable *a, const readable *b, const readable *reference) {
  enum { A, B, TRUTH, ARRAYS };
  cursor from[ARRAYS] = {open_cursor(a), open_cursor(b), open_cursor(reference)};
  nearness found = {.is_known = true};
  double norm[ARRAYS] = {0};
  for (size_t done = 0; done < a->t->n; done += BLOCK) {
    const size_t n = MIN(BLOCK, a->t->n - done);
    double real[ARRAYS][BLOCK], imaginary[ARRAYS][BLOCK], distance[ARRAYS][BLOCK];
    for (int k = 0; k < ARRAYS; k++)
      read_floats(&from[k], n, real[k], imaginary[k]);
    for (size_t i = 0; i < n; i++) {
      for (int k = 0; k < ARRAYS; k++) { // the sides' distances from the truth, and the truth's from 0
        const double along = gap_between(real[k][i], k == TRUTH ? 0 : real[TRUTH][i]);
        const double across = gap_between(imaginary[k][i], k == TRUTH ? 0 : imaginary[TRUTH][i]);
        distance[k][i] = across > 0 ? hypot(along, across) : along;
      }
      found.nearer[A] += distance[A][i] < distance[B][i];
      found.nearer[B] += distance[B][i] < distance[A][i];
      if (isinf(distance[TRUTH][i]))
        distance[TRUTH][i] = 0;
    }
    for (int k = 0; k < ARRAYS; k++)
      norm[k] = hypot(norm[k], norm_of(distance[k], n));
  }
  for (int k = 0; k < ARRAYS; k++)
    close_cursor(&from[k]);
  for (int k = A; k <= B; k++)
    found.error[k] = norm[k] > 0 ? norm[k] / norm[TRUTH] : 0;
  found.side = norm[A] < norm[B] ? A : norm[B] < norm[A] ? B : -1;
  return found;
}
