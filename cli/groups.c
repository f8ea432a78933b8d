// ulpsum cumsum, and the statistics with --by or --window
#include <strings.h>

#include "cli/job.h"

// The values, and any weights.
static void read_operands(const job *j, table both[2], size_t *empty_cells) {
  const read_request *given = &j->request;
  const bool has_rows = j->a->axes || (given->column && !strcasecmp(given->column, "all"));
  read_request request = given->label_column && !has_rows ? *given : keeping_places(j);
  request.all_columns = j->a->axes;
  both[1] = (table){0};
  if (j->a->weights)
    read_weighted(j, both, empty_cells);
  else
    both[0] = read_table(j->a->words[0], &request, empty_cells);
}

static int chosen_axis(const job *j, const table *t) {
  const uint64_t axes = j->a->axes ? parse_axes(j->a->axes, t) : 1;
  if (axes & (axes - 1))
    give_up("running sums and windows take one axis, not '%s'", j->a->axes);
  return __builtin_ctzll(axes);
}

static outcome run_grouping(const job *j, const table both[2], ulpsum_grouping grouping) {
  const table *t = &both[0], *weights = &both[1];
  const int axis = chosen_axis(j, t);
  task work = task_on(j, REDUCE, t);
  work.layout = (ulpsum_array){.dims = t->dims, .shape = t->shape};
  work.axes = (uint64_t)1 << axis;
  work.weights = (ulpsum_array){weights->data, weights->type, t->dims, t->shape, NULL};
  work.grouping = grouping;
  outcome o = {make_result(j->a, t->type, result_bytes(&work) / type_bytes(task_result_type(&work))),
               values_that_count(j, t), 0, false};
  o.values.dims = t->dims;
  memcpy(o.values.shape, t->shape, sizeof t->shape);
  if (grouping.kind == ULPSUM_KEYS)
    o.values.shape[axis] = grouping.groups;
  work.result = o.values.data;
  run_task(j, &work);
  return o;
}

static void check_options(const arguments *a) {
  if (a->input.label_column && (a->window || a->axes))
    give_up("--by groups the rows, so it does not go with --window or --axis");
  if (a->min_count != SIZE_MAX && a->min_count > a->window)
    give_up("--min-count needs a --window that is at least as long");
}

static void flatten(table *t) {
  t->dims = 1;
  t->shape[0] = t->n;
}

outcome reduce_grouped(const job *j) {
  const arguments *a = j->a;
  check_options(a);
  table both[2], *t = both;
  size_t empty_cells = 0;
  read_operands(j, both, &empty_cells);
  const bool is_one_row = t->dims == 2 && t->shape[0] == 1 && a->window && !a->axes;
  if (!t->dims || is_one_row)
    flatten(t);
  ulpsum_grouping grouping = {.kind = ULPSUM_WINDOWS, .window = a->window};
  grouping.may_lack = a->window - MIN(a->min_count, a->window);
  if (a->input.label_column)
    grouping =
        (ulpsum_grouping){.kind = ULPSUM_KEYS, .groups = t->label_count, .keys = {t->keys, sizeof *t->keys}};
  if (a->input.label_column && t->key_count != t->shape[0])
    give_up("%s: its rows differ in length: choose one with --column", a->words[0]);
  outcome o = run_grouping(j, both, grouping);
  o.empty_cells = empty_cells;
  o.has_labels = a->input.label_column;
  o.values.labels = t->labels;
  o.values.label_count = t->label_count;
  t->labels = NULL;
  t->label_count = 0;
  free_table(&both[0]);
  free_table(&both[1]);
  return o;
}

int run_cumsum(const arguments *a) {
  job j = prepare(a, ULPSUM_SUM);
  table both[2], *t = both;
  size_t empty_cells = 0;
  read_operands(&j, both, &empty_cells);
  if (!a->axes)
    flatten(t);
  const size_t count = values_that_count(&j, t);
  for (size_t i = 0; a->skip_nan && i < t->n; i++)
    if (isnan(table_value(t, i)))
      store_bits(t->data, i, t->type, 0);
  j.work.skip_nan = false;
  outcome o = run_grouping(&j, both, (ulpsum_grouping){.kind = ULPSUM_PREFIXES});
  o.n = count;
  o.empty_cells = empty_cells;
  free_table(t);
  return print_outcome(a, j.on, o);
}
