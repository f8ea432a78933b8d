#include <stdlib.h>

#include "algorithms/exact/statistics.h"
#include "cli/job.h"

job prepare(const arguments *a, ulpsum_statistic wanted) {
  free(make_result(a, ULPSUM_F16, 1).data); // refuses bad options before a long read
  job j = {a,
           chosen_device(a),
           {.options = a->sum, .statistic = wanted, .skip_nan = a->skip_nan, .ddof = a->ddof},
           a->input};
  j.request.counts_zeros = statistic_row(wanted).below != JUST_ONE || a->weights;
  return j;
}

void run_task(const job *j, const task *work) {
  const ulpsum_status status = run_from_host(j->on, work);
  if (status)
    give_up("on the %s: %s", j->on->is_gpu ? "GPU" : "CPU", ulpsum_status_message(status));
}

task task_on(const job *j, operation how, const table *t) {
  task work = j->work;
  work.operation = how;
  work.x = t->data;
  work.n = t->n;
  work.type = t->type;
  return work;
}

uint64_t parse_axes(const char *text, const table *t) {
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

read_request keeping_places(const job *j) {
  read_request request = j->request;
  request.shape = j->work.skip_nan ? GAPS_AS_NAN : FULL_ROWS;
  return request;
}

size_t values_that_count(const job *j, const table *t) {
  size_t count = t->n;
  for (size_t i = 0; i < t->n && j->work.skip_nan; i++)
    count -= isnan(table_value(t, i)) != 0;
  return count;
}

void read_weighted(const job *j, table both[2], size_t *empty_cells) {
  if (!j->request.column)
    give_up("--weights needs --column too, for the values");
  read_request requests[2] = {keeping_places(j), keeping_places(j)};
  requests[1].column = j->a->weights;
  read_tables(j->a->words[0], requests, LENGTH(requests), both, empty_cells);
  need_same_shape("the values", &both[0], "the weights", &both[1]);
}
