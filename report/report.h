// The analyses in plain words: the verdict, then the evidence, then what to do next.
#pragma once

#include "analysis/advise.h"
#include "analysis/diff.h"
#include "analysis/explain.h"
#include "report/words.h"

// `labels` has each result as the user wrote it, or is null.
void report_explanation(FILE *out, const explanation *e, const char *const *labels);

void report_comparison(FILE *out, const comparison *c, const table *a, const table *b);

// `no_gpu` is why the GPU was not tried, or null.
void report_advice(FILE *out, const advice *a, const table *values, double max_ulps, const char *no_gpu);
