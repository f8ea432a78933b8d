// ulpsum sum
#include <stdlib.h>

#include "algorithms/plan.h"
#include "cli/output.h"
#include "files/source.h"

// Exact sums take their files in pieces, so memory does not grow with the input.
typedef struct {
  device *on;
  ulpsum_accumulator total;
} running_sum;

static void add_piece(void *context, const void *values, size_t n, ulpsum_type type) {
  running_sum *s = context;
  ulpsum_accumulator piece = {0};
  check(run_from_host(s->on, &(task){.operation = ADD, .x = values, .n = n, .type = type, .result = &piece}));
  ulpsum_merge(&s->total, &piece);
}

typedef struct {
  table values; // of the result
  size_t n, empty_cells;
} outcome;

static ulpsum_type result_type(const arguments *a, ulpsum_type input) {
  ulpsum_options plan;
  check(make_plan(input, &a->sum, &plan));
  return plan.result;
}

static table make_result(const arguments *a, ulpsum_type input, size_t n) {
  const ulpsum_type type = result_type(a, input);
  return (table){.data = resize(NULL, n, type_bytes(type)), .type = type, .n = n};
}

static outcome stream_files(const arguments *a, device *on) {
  running_sum s = {on, {0}};
  read_request request = a->input;
  request.sink = add_piece, request.context = &s;
  outcome o = {0};
  ulpsum_type widest = ULPSUM_F16;
  for (size_t f = 0; f < a->word_count; f++) {
    table t = read_table(a->words[f], &request, &o.empty_cells);
    widest = MAX(widest, t.type);
    free_table(&t);
  }
  o.n = ulpsum_count(&s.total), o.values = make_result(a, widest, 1);
  check(ulpsum_round(&s.total, o.values.type, o.values.data));
  return o;
}

// The other methods' orders depend on n, so they need the files joined first.
static outcome sum_in_order(const arguments *a, device *on) {
  outcome o = {0};
  table all = read_table(a->words[0], &a->input, &o.empty_cells);
  for (size_t f = 1; f < a->word_count; f++) {
    table t = read_table(a->words[f], &a->input, &o.empty_cells);
    if (t.type != all.type)
      give_up("%s holds %s and %s holds %s: only the exact method can mix types", a->words[0],
              ulpsum_type_name(all.type), a->words[f], ulpsum_type_name(t.type));
    all.data = resize(all.data, all.n + t.n, type_bytes(all.type));
    if (t.n)
      memcpy((char *)all.data + all.n * type_bytes(all.type), t.data, t.n * type_bytes(t.type));
    all.n += t.n;
    free_table(&t);
  }
  o.n = all.n, o.values = make_result(a, all.type, 1);
  check(run_from_host(
      on, &(task){.x = all.data, .n = all.n, .type = all.type, .options = a->sum, .result = o.values.data}));
  free_table(&all);
  return o;
}

static int print_outcome(const arguments *a, const device *on, outcome o) {
  const double value = table_value(&o.values, 0);
  if (a->json)
    print_json(json_pack("{sI ss ss ss ss ss sI}", "n", (json_int_t)o.n, "type",
                         ulpsum_type_name(o.values.type), "hex", hex_of(value).text, "decimal",
                         shortest(value, o.values.type).text, "method", ulpsum_method_name(a->sum.method),
                         "device", on->name, "empty_cells", (json_int_t)o.empty_cells));
  else
    puts(shortest(value, o.values.type).text);
  free_table(&o.values);
  return 0;
}

int run_sum(const arguments *a) {
  device *on = chosen_device(a);
  result_type(a, ULPSUM_F16); // refuses bad options before a long read
  return print_outcome(a, on, a->sum.method == ULPSUM_EXACT ? stream_files(a, on) : sum_in_order(a, on));
}
