#include "cli/outcome.h"

#include "files/memory.h"
#include "kernels/api/plan.h"

table make_result(const arguments *a, ulpsum_type input, size_t n) {
  ulpsum_options plan;
  check(make_plan(input, &a->sum, &plan));
  return (table){.data = resize(NULL, n, type_bytes(plan.result)), .type = plan.result, .n = n};
}

// One string for a single result, and otherwise a row-major list of them.
static json_t *values_json(const table *t, bool hex) {
  json_t *list = t->dims ? json_array() : NULL;
  for (size_t i = 0; i < t->n; i++) {
    json_t *one = json_string((hex ? hex_of(table_value(t, i)) : shortest(table_value(t, i), t->type)).text);
    if (!t->dims)
      return one;
    json_array_append_new(list, one);
  }
  return list;
}

int print_outcome(const arguments *a, const device *on, outcome o) {
  const table *t = &o.values;
  if (a->json) {
    json_t *shape = json_array();
    for (int d = 0; d < t->dims; d++)
      json_array_append_new(shape, json_integer((json_int_t)t->shape[d]));
    print_json(json_pack("{sI ss so so so ss ss sI}", "n", (json_int_t)o.n, "type", ulpsum_type_name(t->type),
                         "hex", values_json(t, true), "decimal", values_json(t, false), "shape", shape,
                         "method", ulpsum_method_name(a->sum.method), "device", on->name, "empty_cells",
                         (json_int_t)o.empty_cells));
  }
  const size_t row = t->dims > 1 ? t->shape[t->dims - 1] : 1;
  for (size_t i = 0; i < t->n && !a->json; i++)
    printf("%s%c", shortest(table_value(t, i), t->type).text, (i + 1) % row ? ' ' : '\n');
  free_table(&o.values);
  return 0;
}
