// ulpsum sum, mean and dot
#include <stdlib.h>

#include "algorithms/plan.h"
#include "cli/output.h"
#include "files/source.h"

static void run_task(device *on, const task *work) {
  const ulpsum_status status = run_from_host(on, work);
  if (status)
    give_up("on the %s: %s", on->is_gpu ? "GPU" : "CPU", ulpsum_status_message(status));
}

// Exact sums take their files in pieces, so memory does not grow with the input.
typedef struct {
  device *on;
  ulpsum_accumulator total;
} running_sum;

static void add_piece(void *context, const void *values, size_t n, ulpsum_type type) {
  running_sum *s = context;
  ulpsum_accumulator piece = {0};
  // Between the small pieces of a pipe, idle threads would spin and starve its writer.
  const ulpsum_options options = {.threads = n * type_bytes(type) <= SOURCE_BYTES};
  run_task(
      s->on,
      &(task){.operation = ADD, .x = values, .n = n, .type = type, .options = options, .result = &piece});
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

static outcome stream_files(const arguments *a, device *on, bool mean) {
  running_sum s = {on, {0}};
  read_request request = a->input;
  request.sink = add_piece;
  request.context = &s;
  request.counts_zeros = mean;
  outcome o = {0};
  ulpsum_type widest = ULPSUM_F16;
  for (size_t f = 0; f < a->word_count; f++) {
    table t = read_table(a->words[f], &request, &o.empty_cells);
    widest = MAX(widest, t.type);
    free_table(&t);
  }
  o.n = ulpsum_count(&s.total), o.values = make_result(a, widest, 1);
  check((mean ? ulpsum_round_mean : ulpsum_round)(&s.total, o.values.type, o.values.data));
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
  run_task(on,
           &(task){.x = all.data, .n = all.n, .type = all.type, .options = a->sum, .result = o.values.data});
  free_table(&all);
  return o;
}

static uint64_t parse_axes(const char *text, const table *t) {
  uint64_t axes = 0;
  for (char *end;; text = end + 1) {
    const long given = strtol(text, &end, 10);
    if (end == text || (*end && *end != ',') || given < -t->dims || given >= t->dims)
      give_up("there is no axis '%s': the shape is %s, and axes count from 0", text, shape_of(t).text);
    axes |= (uint64_t)1 << (given + t->dims) % t->dims;
    if (!*end)
      return axes;
  }
}

static outcome reduce_axes(const arguments *a, device *on, operation how) {
  if (a->word_count > 1 || a->sum.method != ULPSUM_EXACT)
    give_up("--axis takes one file, and the exact method");
  read_request request = a->input;
  request.shape = FULL_ROWS;
  request.all_columns = true;
  request.counts_zeros = how == MEAN_AXES;
  table t = read_table(a->words[0], &request, NULL);
  task work = {.operation = how,
               .x = t.data,
               .n = t.n,
               .type = t.type,
               .options = a->sum,
               .layout = {.dims = t.dims, .shape = t.shape},
               .axes = parse_axes(a->axes, &t)};
  outcome o = {make_result(a, t.type, result_bytes(&work) / type_bytes(result_type(a, t.type))), t.n, 0};
  for (int d = 0; d < t.dims; d++)
    if (!(work.axes >> d & 1))
      o.values.shape[o.values.dims++] = t.shape[d];
  work.result = o.values.data;
  run_task(on, &work);
  free_table(&t);
  return o;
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

static int print_outcome(const arguments *a, const device *on, outcome o) {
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

static device *prepare(const arguments *a) {
  result_type(a, ULPSUM_F16); // refuses bad options before a long read
  return chosen_device(a);
}

int run_sum(const arguments *a) {
  device *on = prepare(a);
  return print_outcome(a, on,
                       a->axes                         ? reduce_axes(a, on, SUM_AXES)
                       : a->sum.method == ULPSUM_EXACT ? stream_files(a, on, false)
                                                       : sum_in_order(a, on));
}

int run_mean(const arguments *a) {
  device *on = prepare(a);
  return print_outcome(a, on, a->axes ? reduce_axes(a, on, MEAN_AXES) : stream_files(a, on, true));
}

static void widen(table *t, ulpsum_type type) {
  if (t->type == type)
    return;
  void *wide = resize(NULL, t->n, type_bytes(type));
  for (size_t i = 0; i < t->n; i++)
    store_value(wide, i, type, table_value(t, i));
  free(t->data);
  t->data = wide, t->type = type;
}

int run_dot(const arguments *a) {
  device *on = prepare(a);
  read_request request = a->input;
  request.shape = FULL_ROWS, request.own_type_wins = true;
  table x = read_table(a->words[0], &request, NULL), y = read_table(a->words[1], &request, NULL);
  need_same_shape(a->words[0], &x, a->words[1], &y);
  const ulpsum_type type = x.type == y.type ? x.type : MAX(MAX(x.type, y.type), ULPSUM_F32);
  widen(&x, type), widen(&y, type);
  const outcome o = {make_result(a, type, 1), x.n, 0};
  run_task(on, &(task){.operation = DOT,
                       .x = x.data,
                       .y = y.data,
                       .n = x.n,
                       .type = type,
                       .options = a->sum,
                       .result = o.values.data});
  free_table(&x), free_table(&y);
  return print_outcome(a, on, o);
}
