// ulpsum explain
#include <stdlib.h>

#include "cli/output.h"
#include "files/memory.h"
#include "files/number.h"
#include "files/text/text.h"

// Such as tensor(1.5) or np.float16(1.5).
static claim parse_pasted_claim(const char *text) {
  table t = read_table(text, &(read_request){.shape = FULL_ROWS, .keep_printing = true}, NULL);
  if (t.n != 1)
    give_up("the result '%s' holds %zu values, not one", text, t.n);
  const claim c = {table_value(&t, 0), t.as_f32 ? t.as_f32[0] : 0, t.printed[0],
                   t.type_is_guess ? 0 : t.type};
  free_table(&t);
  return c;
}

static claim parse_claim(const char *text) {
  const size_t length = strlen(text);
  uint64_t wide, narrow;
  if (is_pasted_array(text))
    return parse_pasted_claim(text);
  if (parse_number(text, length, '.', ULPSUM_F64, &wide))
    give_up("the result '%s' is not a number that f64 can hold, written with a decimal point", text);
  parse_number(text, length, '.', ULPSUM_F32, &narrow);
  return (claim){bits_double(wide), load_value(&narrow, 0, ULPSUM_F32), printing_of(text, length),
                 ULPSUM_DEFAULT};
}

static json_t *judgement_json(const judgement *j, const char *text) {
  json_t *orders = json_array();
  for (size_t k = 0; k < j->order_count; k++)
    json_array_append_new(orders, json_string(j->orders[k]));
  return json_pack("{ss ss ss ss so ss so sb sb sb ss* sI}", "given", text, "of", statistic_name(j->of),
                   "hex", hex_of(j->value).text, "type", ulpsum_type_name(j->type), "ulps",
                   json_number(j->ulps), "verdict", sum_verdict_name(j->verdict), "orders", orders,
                   "by_chance", j->by_chance, "as_printed", j->as_printed, "overflow", j->overflowed, "sign",
                   sign_name(j), "sign_values",
                   (json_int_t)(j->slip           ? j->slipped
                                : j->stalled_type ? j->stalled_at
                                                  : 0));
}

static json_t *explanation_json(const explanation *e, char **texts) {
  const sum_facts *f = &e->facts[e->of];
  json_t *methods = json_array(), *results = json_array();
  for (ulpsum_method m = 0; ulpsum_method_name(m); m++)
    json_array_append_new(methods, json_pack("{ss ss so}", "method", ulpsum_method_name(m), "hex",
                                             hex_of(e->by_method[m]).text, "ulps",
                                             json_number(fabs(ulps_of(f, e->by_method[m], e->type)))));
  for (size_t r = 0; r < e->result_count; r++)
    json_array_append_new(results, judgement_json(&e->results[r], texts[r]));
  return json_pack("{sI ss ss ss so sb so so}", "n", (json_int_t)f->n, "type", ulpsum_type_name(f->type),
                   "of", statistic_name(e->of), "hex", hex_of(e->exact).text, "condition",
                   json_number(condition_number(f)), "ok", !finds_fault(e), "methods", methods, "results",
                   results);
}

int run_explain(const arguments *a) {
  const size_t count = a->word_count - 1;
  claim *claims = resize(NULL, count, sizeof *claims);
  for (size_t r = 0; r < count; r++)
    claims[r] = parse_claim(a->words[r + 1]);
  read_request request = a->input;
  request.keep_printing = true;
  table values = read_table(a->words[0], &request, NULL);

  explanation e;
  check(explain(&values, a->of, claims, count, &e));
  if (a->json)
    print_json(explanation_json(&e, a->words + 1));
  else
    report_explanation(stdout, &e, (const char *const *)a->words + 1, IN_COMMAND);
  const int status = finds_fault(&e);
  free_explanation(&e);
  free_table(&values);
  free(claims);
  return status;
}
