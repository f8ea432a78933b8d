// The analyses in plain words: the verdict, then the evidence, then what to do next.
#pragma once

#include "analysis/advise.h"
#include "analysis/diff/model.h"
#include "analysis/explain/explain.h"
#include "report/places.h"

// A report names options as its reader would type them.
typedef enum { IN_COMMAND, IN_PYTHON } interface;

// `labels` has each result as the user wrote it, or is null.
void report_explanation(FILE *out, const explanation *e, const char *const *labels, interface used);

typedef struct {
  diff_options options;
  interface used;
} diff_style;

void report_comparison(FILE *out, const comparison *c, const table *a, const table *b, diff_style style);
phrase line_in_words(const model_line *line);
void report_model(FILE *out, const model *m, diff_style style);

// `no_gpu` is why the GPU was not tried, or null.
void report_advice(FILE *out, const advice *a, const table *values, double max_ulps, const char *no_gpu);
