// ulpsum sum, mean, var, std, norm and dot
#include <stdlib.h>

#include "algorithms/exact/statistics.h"
#include "cli/job.h"
#include "files/source.h"

// Exact reductions take their files in pieces, so memory does not grow with the input.
typedef struct {
  const job *j;
  bool needs_squares;
  ulpsum_accumulator sum;
  ulpsum_moments moments;
} running_totals;

static void add_piece(void *context, const void *values, size_t n, ulpsum_type type) {
  running_totals *s = context;
  task work = task_on(s->j, s->needs_squares ? ADD_MOMENTS : ADD,
                      &(table){.data = (void *)values, .n = n, .type = type});
  // Between the small pieces of a pipe, idle threads would spin and starve its writer.
  work.options = (ulpsum_options){.threads = n * type_bytes(type) <= SOURCE_BYTES};
  work.result = s->needs_squares ? (void *)&s->moments : &s->sum;
  run_task(s->j, &work);
}

static outcome stream_files(const job *j) {
  const ulpsum_statistic wanted = j->work.statistic;
  running_totals s = {.j = j, .needs_squares = has_products(statistic_row(wanted).needs)};
  read_request request = j->request;
  request.sink = add_piece;
  request.context = &s;
  outcome o = {0};
  ulpsum_type widest = ULPSUM_F16;
  for (size_t f = 0; f < j->a->word_count; f++) {
    table t = read_table(j->a->words[f], &request, &o.empty_cells);
    widest = MAX(widest, t.type);
    free_table(&t);
  }
  o.n = s.needs_squares ? ulpsum_moments_count(&s.moments) : ulpsum_count(&s.sum);
  o.values = make_result(j->a, widest, 1);
  check(s.needs_squares ? ulpsum_moments_round(&s.moments, wanted, j->work.ddof, o.values.type, o.values.data)
                        : (wanted == ULPSUM_MEAN ? ulpsum_round_mean : ulpsum_round)(&s.sum, o.values.type,
                                                                                     o.values.data));
  return o;
}

static outcome run_to_one_result(const job *j, task work) {
  const ulpsum_type type = work.weights.data ? common_type(work.type, work.weights.type) : work.type;
  const outcome o = {make_result(j->a, type, 1), work.n, 0, false};
  work.result = o.values.data;
  run_task(j, &work);
  return o;
}

// The other methods' orders depend on n, so they need the files joined first.
static outcome sum_in_order(const job *j) {
  const arguments *a = j->a;
  size_t empty_cells = 0;
  table all = read_table(a->words[0], &j->request, &empty_cells);
  for (size_t f = 1; f < a->word_count; f++) {
    table t = read_table(a->words[f], &j->request, &empty_cells);
    if (t.type != all.type)
      give_up("%s holds %s and %s holds %s: only the exact method can mix types", a->words[0],
              ulpsum_type_name(all.type), a->words[f], ulpsum_type_name(t.type));
    all.data = resize(all.data, all.n + t.n, type_bytes(all.type));
    if (t.n)
      memcpy((char *)all.data + all.n * type_bytes(all.type), t.data, t.n * type_bytes(t.type));
    all.n += t.n;
    free_table(&t);
  }
  outcome o = run_to_one_result(j, task_on(j, SUM, &all));
  o.empty_cells = empty_cells;
  free_table(&all);
  return o;
}

static outcome reduce_axes(const job *j) {
  read_request request = keeping_places(j);
  request.all_columns = true;
  outcome o = {0};
  table t = read_table(j->a->words[0], &request, &o.empty_cells);
  task work = task_on(j, REDUCE, &t);
  work.layout = (ulpsum_array){.dims = t.dims, .shape = t.shape};
  work.axes = parse_axes(j->a->axes, &t);
  o.values = make_result(j->a, t.type, result_bytes(&work) / type_bytes(task_result_type(&work)));
  o.n = values_that_count(j, &t);
  for (int d = 0; d < t.dims; d++)
    if (!(work.axes >> d & 1))
      o.values.shape[o.values.dims++] = t.shape[d];
  work.result = o.values.data;
  run_task(j, &work);
  free_table(&t);
  return o;
}

static outcome reduce_pairs(const job *j, table x, table weights) {
  task work = task_on(j, REDUCE, &x);
  work.weights = (ulpsum_array){weights.data, weights.type, 1, &weights.n, NULL};
  outcome o = run_to_one_result(j, work);
  o.n = values_that_count(j, &x);
  free_table(&x);
  free_table(&weights);
  return o;
}

static outcome reduce_weighted(const job *j) {
  table both[2];
  size_t empty_cells = 0;
  read_weighted(j, both, &empty_cells);
  outcome o = reduce_pairs(j, both[0], both[1]);
  o.empty_cells = empty_cells;
  return o;
}

int run_statistic(const arguments *a) {
  ulpsum_statistic wanted = 0;
  while (strcmp(ulpsum_statistic_name(wanted), a->command) != 0)
    wanted++;
  const bool is_exact = a->sum.method == ULPSUM_EXACT;
  if ((a->axes || a->weights) && (a->word_count > 1 || !is_exact))
    give_up("%s takes one file, and the exact method", a->axes ? "--axis" : "--weights");
  const bool is_grouped = a->input.label_column || a->window || a->min_count != SIZE_MAX;
  if (is_grouped && (a->word_count > 1 || !is_exact))
    give_up("--by and --window take one file, and the exact method");
  if (a->axes && a->weights)
    give_up("--weights pairs two columns, so it does not go with --axis");
  if (a->skip_nan && !is_exact)
    give_up("--skip-nan takes the exact method");
  const job j = prepare(a, wanted);
  outcome (*reduce)(const job *) = is_grouped   ? reduce_grouped
                                   : a->axes    ? reduce_axes
                                   : a->weights ? reduce_weighted
                                   : is_exact   ? stream_files
                                                : sum_in_order;
  return print_outcome(a, j.on, reduce(&j));
}

int run_dot(const arguments *a) {
  const job j = prepare(a, ULPSUM_SUM);
  read_request request = keeping_places(&j);
  request.own_type_wins = true;
  const table x = read_table(a->words[0], &request, NULL), y = read_table(a->words[1], &request, NULL);
  need_same_shape(a->words[0], &x, a->words[1], &y);
  return print_outcome(a, j.on, reduce_pairs(&j, x, y));
}
