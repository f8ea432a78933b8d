// The comparison of two sets of named arrays, such as two checkpoints of a model.
#pragma once

#include "analysis/diff/diff.h"

typedef enum {
  PAIRED,
  ONLY_IN_A,
  ONLY_IN_B,
  SHAPES_DIFFER,
  CONTENTS_DIFFER // and are not numbers that f64 holds
} match;

typedef struct {
  char *name;
  match matched;
  char *shapes; // if they differ, both in words
  bool ok;
  size_t n, differing;
  double max_ulps;
  finding decided;
  nearness reference;
} model_line;

model_line line_for(const comparison *c); // with no name

// Starts as all zeros.
typedef struct {
  model_line *lines;
  size_t count, capacity;
  size_t faults, unmatched; // lines that are not ok; those of them that are not paired
  size_t n, differing;
  double max_ulps;
  diff_verdict worst;

  // The first pair that is not ok.
  const char *first_name;
  comparison first;
  table first_sides[2]; // without values
} model;

// These copy what they are given. False if there is no memory. The tables may be null if `c` is ok.
bool add_compared(model *m, const char *name, const comparison *c, const table *a, const table *b);
bool add_unmatched(model *m, const char *name, match why, const char *shapes);
void free_model(model *m);

// A verdict's name, or "mismatched" for names or shapes that do not pair up.
const char *line_verdict(const model_line *line);
const char *model_verdict(const model *m);
