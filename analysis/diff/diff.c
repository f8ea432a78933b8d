#include "analysis/diff/diff.h"

#include <stdlib.h>

#include "analysis/diff/reference.h"
#include "analysis/diff/verdict.h"

const char *diff_verdict_name(diff_verdict verdict) {
  static const char *const names[] = {"identical",  "printing",   "precision",  "rounding",
                                      "truncation", "systematic", "unexplained"};
  return names[verdict];
}

const char *nearer_name(const nearness *r) {
  return !r->is_known || r->side < 0 ? NULL : r->side ? "b" : "a";
}

static void judge_gaps(examination *e, size_t column, grade precision, comparison *c) {
  e->signs = read_signs(&e->pair, &e->found.drawn);
  e->arithmetic = coarser((grade)e->signs.carried, precision);
  measure_gaps(e, c);
  double limit;
  finding f = reach_verdict(e, &limit);
  f.column = column;
  if (f.verdict == UNEXPLAINED || f.verdict == TRUNCATION)
    locate_gaps(e, limit, &c->beyond);
  if (f.verdict > c->decided.verdict)
    c->decided = f;
}

// Adds what it finds to `c`. The two are the whole arrays, or that column of each.
static ulpsum_status examine(const readable *a, const readable *b, const table *whole, size_t column,
                             grade precision, comparison *c) {
  examination e = {.pair = pair_up(a, b), .whole = whole, .stride = 1};
  if (column != ALL_COLUMNS) {
    e.origin = column;
    e.stride = row_length(whole);
  }
  const ulpsum_status status = take_survey(&e.pair, &e.found);
  c->differing += e.found.differing;
  c->zero_signs += e.found.zero_signs;
  if (!status && e.found.differing)
    judge_gaps(&e, column, precision, c);
  free_survey(&e.found);
  return status;
}

static bool copy_column(const table *t, size_t column, table *out) {
  const size_t columns = row_length(t), rows = t->n / columns;
  *out = (table){.type = t->type, .n = rows, .dims = 1, .shape = {rows}, .type_is_guess = t->type_is_guess};
  out->data = malloc(rows * type_bytes(t->type));
  out->printed = t->printed ? malloc(rows * sizeof *out->printed) : NULL;
  if (!out->data || (t->printed && !out->printed))
    return false;
  for (size_t row = 0; row < rows; row++) {
    store_bits(out->data, row, t->type, load_bits(t->data, row * columns + column, t->type));
    if (t->printed)
      out->printed[row] = t->printed[row * columns + column];
  }
  return true;
}

static ulpsum_status examine_columns(const table *a, const table *b, grade precision, comparison *c) {
  ulpsum_status status = ULPSUM_OK;
  for (size_t column = 0; column < row_length(a) && !status; column++) {
    table sides[2] = {{0}};
    status = copy_column(a, column, &sides[0]) && copy_column(b, column, &sides[1])
                 ? examine(&(readable){.t = &sides[0]}, &(readable){.t = &sides[1]}, a, column, precision, c)
                 : ULPSUM_NO_MEMORY;
    for (int k = 0; k < 2; k++) {
      free(sides[k].data);
      free(sides[k].printed);
    }
  }
  return status;
}

// Text with a header, or with a few long columns, is a table: each column is a quantity of its own, with
// its own scale, type and digits. Other text is a matrix, though its columns may still be printed unalike.
static ulpsum_status examine_text(const readable *a, const readable *b, grade precision, comparison *c) {
  enum { LONG_COLUMN = 16 };
  const size_t columns = row_length(a->t);
  if (a->t->column_names || b->t->column_names || (columns <= SHORT_ROW && c->n / columns >= LONG_COLUMN))
    return examine_columns(a->t, b->t, precision, c);
  comparison by_column = *c;
  ulpsum_status status = examine(a, b, a->t, ALL_COLUMNS, precision, c);
  if (status || c->decided.verdict < TRUNCATION || columns > SHORT_ROW)
    return status;
  status = examine_columns(a->t, b->t, precision, &by_column);
  if (by_column.decided.verdict <= PRECISION)
    *c = by_column;
  return status;
}

ulpsum_status compare(const readable *a, const readable *b, const readable *reference, diff_options options,
                      comparison *out) {
  const table *x = a->t, *y = b->t;
  *out = (comparison){.n = x->n, .decided.column = ALL_COLUMNS};
  out->ulp_type = type_precision(x->type) < type_precision(y->type) ? x->type : y->type;
  const bool has_text = (x->printed || y->printed) && !a->next && !b->next;
  const ulpsum_status status = has_text && row_length(x) > 1 && !x->is_complex && !y->is_complex
                                   ? examine_text(a, b, options.precision, out)
                                   : examine(a, b, x, ALL_COLUMNS, options.precision, out);
  if (reference)
    out->reference = measure_nearness(a, b, reference);
  out->ok =
      isnan(options.max_ulps) ? out->decided.verdict < TRUNCATION : out->largest.ulps <= options.max_ulps;
  return status;
}
