#include "cli/outcome.h"

#include <ctype.h>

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

static json_t *labels_json(const table *t) {
  json_t *list = json_array();
  for (size_t k = 0; k < t->label_count; k++)
    if (json_array_append_new(list, json_string(t->labels[k])))
      give_up("label %zu is not UTF-8, which JSON needs: convert the file with iconv", k + 1);
  return list;
}

static void print_as_json(const arguments *a, const device *on, const outcome *o) {
  const table *t = &o->values;
  json_t *shape = json_array();
  for (int d = 0; d < t->dims; d++)
    json_array_append_new(shape, json_integer((json_int_t)t->shape[d]));
  print_json(json_pack("{sI ss so so so ss ss sI so*}", "n", (json_int_t)o->n, "type",
                       ulpsum_type_name(t->type), "hex", values_json(t, true), "decimal",
                       values_json(t, false), "shape", shape, "method", ulpsum_method_name(a->sum.method),
                       "device", on->name, "empty_cells", (json_int_t)o->empty_cells, "labels",
                       o->has_labels ? labels_json(t) : NULL));
}

// A control character, which could start a cell or a line or steer the terminal, is written as in C.
static void print_label(const char *label) {
  for (const unsigned char *c = (const unsigned char *)label; *c; c++)
    if (iscntrl(*c))
      printf("\\x%02x", *c);
    else
      putchar(*c);
  putchar('\t');
}

int print_outcome(const arguments *a, const device *on, outcome o) {
  const table *t = &o.values;
  if (a->json)
    print_as_json(a, on, &o);
  const size_t row = t->dims > 1 ? t->shape[t->dims - 1] : 1;
  const char between = o.has_labels ? '\t' : ' ';
  for (size_t i = 0; i < t->n && !a->json; i++) {
    if (o.has_labels && i % row == 0)
      print_label(t->labels[i / row]);
    printf("%s%c", shortest(table_value(t, i), t->type).text, (i + 1) % row ? between : '\n');
  }
  free_table(&o.values);
  return 0;
}
