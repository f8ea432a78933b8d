// ulpsum diff
#include <unistd.h>

#include "cli/output.h"
#include "files/memory.h"
#include "files/number.h"

// A word is a number unless a file has that name.
static table read_operand(const char *operand, read_request request) {
  const size_t length = strlen(operand);
  if (!is_number(operand, length, '.') || access(operand, F_OK) == 0) {
    request.shape = GAPS_AS_NAN;
    request.all_columns = request.own_type_wins = request.keep_printing = true;
    return read_table(operand, &request, NULL);
  }
  table t = {.type = request.type ? request.type : ULPSUM_F64, .n = 1, .type_is_guess = !request.type};
  uint64_t bits;
  if (parse_number(operand, length, '.', t.type, &bits))
    give_up("%s is too large for %s", operand, ulpsum_type_name(t.type));
  t.data = resize(NULL, 1, sizeof bits), t.printed = resize(NULL, 1, sizeof *t.printed);
  store_bits(t.data, 0, t.type, bits);
  *t.printed = printing_of(operand, length);
  return t;
}

static json_t *comparison_json(const comparison *c) {
  json_t *worst = json_array(), *histogram = json_array();
  for (const difference *d = c->worst; d < c->worst + c->worst_count; d++)
    json_array_append_new(worst,
                          json_pack("{sI sI ss ss so}", "row", (json_int_t)(d->index / c->columns) + 1,
                                    "column", (json_int_t)(d->index % c->columns) + 1, "a", hex_of(d->a).text,
                                    "b", hex_of(d->b).text, "ulps", json_number(d->ulps)));
  for (size_t r = 0; r < ULP_RANGES; r++)
    json_array_append_new(histogram, json_pack("{so sI}", "up_to_ulps", json_number(ulp_range_ends[r]),
                                               "count", (json_int_t)c->histogram[r]));
  return json_pack("{sI sI so ss ss sI sI so so}", "n", (json_int_t)c->n, "differing",
                   (json_int_t)c->differing, "max_ulps", json_number(c->largest.ulps), "verdict",
                   diff_verdict_name(c->decided.verdict), "type", ulpsum_type_name(c->ulp_type), "a_larger",
                   (json_int_t)c->a_larger, "b_larger", (json_int_t)c->b_larger, "histogram", histogram,
                   "worst", worst);
}

// Columns are paired by place, which would be wrong if the same names stand in another order.
static void refuse_reordered_columns(const table *a, const table *b) {
  char **left = a->column_names, **right = b->column_names; // each is a number, then any name in quotes
  for (size_t i = 0; left && right && left[i] && right[i]; i++) {
    const char *name = strchrnul(left[i], '\'');
    for (size_t k = 0; *name && strcmp(name, strchrnul(right[i], '\'')) != 0 && right[k]; k++)
      if (!strcmp(name, strchrnul(right[k], '\'')))
        give_up("the columns are in different orders: %s in A is %s in B. Compare one at a time with "
                "--column NAME",
                left[i], right[k]);
  }
}

int run_diff(const arguments *args) {
  table a = read_operand(args->words[0], args->input), b = read_operand(args->words[1], args->input);
  need_same_shape(args, &a, &b);
  refuse_reordered_columns(&a, &b);
  const comparison c = compare(&a, &b);
  const bool fault =
      isnan(args->max_ulps) ? c.decided.verdict >= TRUNCATION : c.largest.ulps > args->max_ulps;
  if (args->json)
    print_json(comparison_json(&c));
  else
    report_comparison(stdout, &c, &a, &b);
  if (!args->json && !isnan(args->max_ulps))
    printf("The largest gap is %s the limit of %g ulps.\n", fault ? "over" : "within", args->max_ulps);
  free_table(&a);
  free_table(&b);
  return fault;
}
