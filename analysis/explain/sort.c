// A radix sort, lowest digit first, of integers that are ordered as the values are.
#include "analysis/explain/sort.h"

#include <stdlib.h>

enum { RADIX_BITS = 11, RADIX = 1 << RADIX_BITS };
#define SIGN ((uint64_t)1 << 63)

static uint64_t key_of(uint64_t bits) { return bits & SIGN ? 0 - bits : bits | SIGN; }
static uint64_t bits_of(uint64_t key) { return key & SIGN ? key ^ SIGN : 0 - key; }

static void sort_by_digit(const element64 *from, element64 *to, size_t n, int shift) {
  size_t next[RADIX] = {0};
  for (size_t i = 0; i < n; i++)
    next[from[i] >> shift & (RADIX - 1)]++;
  for (size_t digit = 0, start = 0; digit < RADIX; digit++) {
    const size_t count = next[digit];
    next[digit] = start;
    start += count;
  }
  for (size_t i = 0; i < n; i++)
    to[next[from[i] >> shift & (RADIX - 1)]++] = from[i];
}

double *sorted_values(const table *values) {
  const size_t n = values->n;
  void *sorted = malloc(MAX(n, 1) * sizeof(double)), *spare = malloc(MAX(n, 1) * sizeof(double));
  if (!sorted || !spare) {
    free(sorted);
    free(spare);
    return NULL;
  }
  for (size_t i = 0; i < n; i++)
    ((element64 *)sorted)[i] = key_of(double_bits(table_value(values, i)));
  // A narrower type leaves the low bits 0.
  for (int shift = type_precision(ULPSUM_F64) - type_precision(values->type); shift < 64;
       shift += RADIX_BITS) {
    void *from = sorted;
    sort_by_digit(from, spare, n, shift);
    sorted = spare;
    spare = from;
  }
  for (size_t i = 0; i < n; i++)
    ((element64 *)sorted)[i] = bits_of(((element64 *)sorted)[i]);
  free(spare);
  return sorted;
}
