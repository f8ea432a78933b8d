#include "analysis/explain/orders.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "algorithms/methods/tree.h"
#include "analysis/explain/loops.h"
#include "analysis/explain/sort.h"
#include "kernels/cpu/threads.h"

// Rounding a double sum of two narrower values again gives what their own addition would.
// `float sum; sum += x` rounds once whatever x is, while 16-bit types convert x first.
INLINE order_result run_loop(const table *values, ulpsum_type accumulator, order_kind kind) {
  double sum = 0;
  size_t changed = 0;
  for (size_t k = 0; k < values->n; k++) {
    const double x = table_value(values, kind == BACKWARD_LOOP ? values->n - 1 - k : k);
    const double next =
        narrowed(sum + (type_bytes(accumulator) == 2 ? narrowed(x, accumulator) : x), accumulator);
    changed = next == sum ? changed : k + 1;
    sum = next;
  }
  return (order_result){.sum = sum, .kind = kind, .stalled_at = changed};
}

typedef struct {
  const table *values;
  ulpsum_type accumulator;
  order_result each_way[2];
} loop_pair;

static void run_loops(void *context, int part, size_t begin, size_t end) {
  (void)part;
  loop_pair *p = context;
  for (size_t way = begin; way < end && way < LENGTH(p->each_way); way++)
    WITH_TYPE(p->accumulator,
              p->each_way[way] = run_loop(p->values, TYPE, way ? BACKWARD_LOOP : FORWARD_LOOP));
}

static loop_pair loop_both_ways(const table *values, ulpsum_type accumulator) {
  loop_pair pair = {.values = values, .accumulator = accumulator};
  ulps_in_parallel(MIN(ulps_threads_for(values->n * 64, 0), 2), 2, run_loops, &pair);
  return pair;
}

typedef struct {
  const void *x; // in the accumulator's type
  size_t n;
  ulpsum_type type;
  order_list *list;
} search;

// No list is longer than this.
enum { MAX_ORDERS = MAX_WAYS * (2 * LANE_ENDINGS + CHUNK_SPLITS) + 256 };

__attribute__((format(printf, 3, 4))) static void found(const search *s, order_result order,
                                                        const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  const int length = vsnprintf(order.name, sizeof order.name, format, arguments);
  va_end(arguments);
  snprintf(order.name + length, sizeof order.name - (size_t)length, ", in %s", ulpsum_type_name(s->type));
  s->list->results[s->list->count++] = order;
}

static order_result giving(double sum) { return (order_result){.sum = sum}; }

static ulpsum_status library_sum(const search *s, ulpsum_options options, double *sum) {
  uint64_t bits = 0;
  const ulpsum_status status = ulpsum_sum(s->x, s->n, s->type, &options, &bits);
  *sum = load_value(&bits, 0, s->type);
  return status;
}

static ulpsum_status try_libraries(const search *s) {
  const typed_loops *loops = loops_for(s->type);
  found(s, giving(loops->numpy(s->x, s->n, SIZE_MAX)), "NumPy's pairwise sum");
  if (s->n > 8192)
    found(s, giving(loops->numpy(s->x, s->n, 8192)), "NumPy's pairwise sum in buffers of 8192");
  found(s, giving(loops->kahan(s->x, s->n)), "textbook Kahan");
  found(s, giving(loops->neumaier(s->x, s->n)),
        s->type == ULPSUM_F64 ? "Python's sum from 3.12 (Neumaier)" : "textbook Neumaier");
  ulpsum_status status = ULPSUM_OK;
  for (ulpsum_method m = ULPSUM_PAIRWISE; ulpsum_method_name(m) && !status; m++) {
    double sum;
    if (!(status = library_sum(s, (ulpsum_options){.method = m, .threads = m == ULPSUM_ATOMIC}, &sum)))
      found(s, giving(sum), "ulpsum's %s", ulpsum_method_name(m));
  }
  return status;
}

// Variants of one shape that agree are reported once.
static void found_variants(const search *s, const double *sums, size_t count, const char *before, int ways,
                           const char *after) {
  for (size_t v = 0; v < count; v++) {
    size_t first = 0;
    while (double_bits(sums[first]) != double_bits(sums[v]))
      first++;
    if (first == v)
      found(s, giving(sums[v]), "%s %d %s", before, ways, after);
  }
}

typedef struct {
  const search *s;
  double by_lanes[MAX_WAYS + 1][LANE_ENDINGS][2], by_chunks[MAX_WAYS + 1][CHUNK_SPLITS];
} cpu_shapes;

static void sum_in_shapes(void *context, int part, size_t begin, size_t end) {
  (void)part;
  cpu_shapes *shapes = context;
  const search *s = shapes->s;
  const typed_loops *loops = loops_for(s->type);
  for (int ways = 2 + (int)begin; ways < 2 + (int)end; ways++) {
    loops->lanes(s->x, s->n, ways, shapes->by_lanes[ways]);
    double *by_chunks = shapes->by_chunks[ways];
    for (chunk_split split = 0; split < CHUNK_SPLITS; split++)
      by_chunks[split] = split && s->n % ways == 0 ? by_chunks[0] : loops->chunks(s->x, s->n, ways, split);
  }
}

static void try_cpu_shapes(const search *s) {
  const int most = (int)MIN(s->n, MAX_WAYS);
  cpu_shapes shapes = {.s = s};
  ulps_in_parallel(ulps_threads_for(s->n * 64, 0), (size_t)MAX(most - 1, 0), sum_in_shapes, &shapes);
  for (int ways = 2; ways <= most; ways++)
    found_variants(s, (const double *)shapes.by_lanes[ways], (size_t)2 * LANE_ENDINGS, "a loop vectorised in",
                   ways, "lanes");
  for (int ways = 2; ways <= most; ways++)
    found_variants(s, shapes.by_chunks[ways], CHUNK_SPLITS, "equal chunks over", ways, "threads");
}

// Powers of two of blocks, and then as many as it takes to give each thread two values.
static ulpsum_status try_gpu_shapes(const search *s) {
  for (int threads = 32; threads <= TREE_MAX_THREADS; threads *= 2) {
    const int covering = (int)MIN(ceil_div(s->n, 2 * (size_t)threads), TREE_MAX_BLOCKS);
    for (int blocks = 1; blocks < 2 * covering; blocks *= 2) {
      const ulpsum_options shape = {
          .method = ULPSUM_TREE, .tree_blocks = MIN(blocks, covering), .tree_threads = threads};
      double sum;
      const ulpsum_status status = library_sum(s, shape, &sum);
      if (status)
        return status;
      found(s, giving(sum), "a GPU tree (reduce6) of %d block%s of %d threads", shape.tree_blocks,
            shape.tree_blocks == 1 ? "" : "s", threads);
    }
  }
  return ULPSUM_OK;
}

static void try_loops(const search *s, const table *values, const char *note) {
  const loop_pair loops = loop_both_ways(values, s->type);
  found(s, loops.each_way[0], "a left-to-right loop%s", note);
  found(s, loops.each_way[1], "a right-to-left loop%s", note);
}

static ulpsum_status try_orders(const table *values, search s) {
  try_loops(&s, values, "");
  if (type_bytes(s.type) == 2)
    return ULPSUM_OK;
  table converted = {.type = s.type, .n = s.n};
  if (s.type != values->type) {
    if (!(s.x = converted.data = malloc(MAX(s.n, 1) * type_bytes(s.type))))
      return ULPSUM_NO_MEMORY;
    for (size_t i = 0; i < s.n; i++)
      if (s.type == ULPSUM_F64)
        ((double *)converted.data)[i] = table_value(values, i);
      else
        ((float *)converted.data)[i] = (float)table_value(values, i);
    if (!type_holds(s.type, values->type))
      try_loops(&s, &converted, " over values cast first");
  }
  ulpsum_status status = try_libraries(&s);
  if (!status) {
    status = try_gpu_shapes(&s);
    try_cpu_shapes(&s);
  }
  free(converted.data);
  return status;
}

static ulpsum_status try_sorted(const table *values, search s) {
  const table sorted = {.data = sorted_values(values), .type = ULPSUM_F64, .n = values->n};
  if (!sorted.data)
    return ULPSUM_NO_MEMORY;
  const loop_pair loops = loop_both_ways(&sorted, s.type);
  found(&s, giving(loops.each_way[0].sum), "a loop in ascending order");
  found(&s, giving(loops.each_way[1].sum), "a loop in descending order");
  free(sorted.data);
  return ULPSUM_OK;
}

static void list_distinct_sums(order_list *list) {
  double *sums = list->distinct;
  for (size_t k = 0; k < list->count; k++)
    sums[k] = list->results[k].sum;
  qsort(sums, list->count, sizeof *sums, by_value);
  for (size_t k = 0; k < list->count; k++)
    if (isfinite(sums[k]) && (!list->distinct_count || sums[k] != sums[list->distinct_count - 1]))
      sums[list->distinct_count++] = sums[k];
}

static const order_list *filled(catalogue *c, order_list *list, ulpsum_type accumulator,
                                ulpsum_status try(const table *, search)) {
  if (list->accumulator || c->status)
    return list;
  *list = (order_list){.accumulator = accumulator,
                       .results = malloc(MAX_ORDERS * sizeof *list->results),
                       .distinct = malloc(MAX_ORDERS * sizeof *list->distinct)};
  if (!list->results || !list->distinct) {
    c->status = ULPSUM_NO_MEMORY;
    return list;
  }
  c->status = try(c->values, (search){c->values->data, c->values->n, accumulator, list});
  list_distinct_sums(list);
  return list;
}

const order_list *known_orders(catalogue *c, ulpsum_type accumulator) {
  return filled(c, &c->by_accumulator[accumulator], accumulator, try_orders);
}

const order_list *sorted_orders(catalogue *c) {
  return filled(c, &c->sorted, default_accumulator(c->values->type), try_sorted);
}

static void free_list(order_list *list) {
  free(list->results);
  free(list->distinct);
}

void free_catalogue(catalogue *c) {
  for (size_t t = 0; t < LENGTH(c->by_accumulator); t++)
    free_list(&c->by_accumulator[t]);
  free_list(&c->sorted);
}
