// The data sets of the benchmark and of `ulpsum gen`. Value i depends only on the seed and on i (and,
// for `ill`, on n), so any number of threads makes the same array.
#pragma once

#include <stdbool.h>

#include "ulpsum.h"

typedef enum { UNIFORM, NORMAL, CONSTANT, OFFSET, HARMONIC, SPREAD, WIDE, ILL, DATASET_KINDS } dataset_kind;

typedef struct {
  dataset_kind kind;
  double parameter; // the exponent range of `spread`, the condition number of `ill`; NaN for the default
  uint64_t seed;
} dataset;

#define DATASET_NAMES "uniform, normal, constant, offset, harmonic, spread[:EXPONENT], wide, ill[:CONDITION]"
enum { DATASET_NAME_SIZE = 32 };

bool dataset_parse(const char *text, dataset *set);
void dataset_name(dataset set, char name[DATASET_NAME_SIZE]);
bool dataset_is_random(dataset set);

// The largest exponent in `wide`. With random signs, it leaves room for a sum of 2^36 values.
int widest_exponent(ulpsum_type type);

// Writes values [begin, begin + count) of an array of n to `out`.
void dataset_fill(dataset set, ulpsum_type type, size_t n, size_t begin, size_t count, void *out);
