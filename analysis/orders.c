#include "analysis/orders.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "algorithms/orders.h"
#include "analysis/loops.h"
#include "kernels/cpu/threads.h"

// Rounding a double sum of two narrower values again gives what their own addition would.
// `float sum; sum += x` rounds once whatever x is, while 16-bit types convert x first.
INLINE double run_loop(const table *values, ulpsum_type accumulator, bool backwards, size_t *stalled_at) {
  double sum = 0;
  size_t changed = 0;
  for (size_t k = 0; k < values->n; k++) {
    const double x = table_value(values, backwards ? values->n - 1 - k : k);
    const double next =
        narrowed(sum + (type_bytes(accumulator) == 2 ? narrowed(x, accumulator) : x), accumulator);
    changed = next == sum ? changed : k + 1;
    sum = next;
  }
  *stalled_at = changed;
  return sum;
}

double loop_sum(const table *values, ulpsum_type accumulator, bool backwards, size_t *stalled_at) {
  WITH_TYPE(accumulator, return run_loop(values, TYPE, backwards, stalled_at));
}

typedef struct {
  const void *x; // in the accumulator's type
  size_t n;
  ulpsum_type type;
  order_visitor *visit;
  void *context;
} search;

__attribute__((format(printf, 4, 5))) static void found(const search *s, order_kind kind, double sum,
                                                        const char *format, ...) {
  char name[128];
  va_list arguments;
  va_start(arguments, format);
  const int length = vsnprintf(name, sizeof name, format, arguments);
  va_end(arguments);
  snprintf(name + length, sizeof name - (size_t)length, ", in %s", ulpsum_type_name(s->type));
  s->visit(s->context, &(order_result){name, sum, s->type, kind});
}

static ulpsum_status library_sum(const search *s, ulpsum_options options, double *sum) {
  uint64_t bits = 0;
  const ulpsum_status status = ulpsum_sum(s->x, s->n, s->type, &options, &bits);
  *sum = load_value(&bits, 0, s->type);
  return status;
}

static ulpsum_status try_libraries(const search *s) {
  const typed_loops *loops = loops_for(s->type);
  found(s, OTHER_ORDER, loops->numpy(s->x, s->n, SIZE_MAX), "NumPy's pairwise sum");
  if (s->n > 8192)
    found(s, OTHER_ORDER, loops->numpy(s->x, s->n, 8192), "NumPy's pairwise sum in buffers of 8192");
  found(s, OTHER_ORDER, loops->kahan(s->x, s->n), "textbook Kahan");
  found(s, OTHER_ORDER, loops->neumaier(s->x, s->n),
        s->type == ULPSUM_F64 ? "Python's sum from 3.12 (Neumaier)" : "textbook Neumaier");
  ulpsum_status status = ULPSUM_OK;
  for (ulpsum_method m = ULPSUM_PAIRWISE; ulpsum_method_name(m) && !status; m++) {
    double sum;
    if (!(status = library_sum(s, (ulpsum_options){.method = m, .threads = m == ULPSUM_ATOMIC}, &sum)))
      found(s, OTHER_ORDER, sum, "ulpsum's %s", ulpsum_method_name(m));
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
      found(s, OTHER_ORDER, sums[v], "%s %d %s", before, ways, after);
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
      found(s, OTHER_ORDER, sum, "a GPU tree (reduce6) of %d block%s of %d threads", shape.tree_blocks,
            shape.tree_blocks == 1 ? "" : "s", threads);
    }
  }
  return ULPSUM_OK;
}

static void try_loops(const search *s, const table *values, const char *note) {
  size_t stalled_at;
  found(s, FORWARD_LOOP, loop_sum(values, s->type, false, &stalled_at), "a left-to-right loop%s", note);
  found(s, BACKWARD_LOOP, loop_sum(values, s->type, true, &stalled_at), "a right-to-left loop%s", note);
}

ulpsum_status try_orders(const table *values, ulpsum_type accumulator, order_visitor *visit, void *context) {
  search s = {values->data, values->n, accumulator, visit, context};
  try_loops(&s, values, "");
  if (type_bytes(accumulator) == 2)
    return ULPSUM_OK;
  table converted = {.type = accumulator, .n = s.n};
  if (accumulator != values->type) {
    if (!(s.x = converted.data = malloc(MAX(s.n, 1) * type_bytes(accumulator))))
      return ULPSUM_NO_MEMORY;
    for (size_t i = 0; i < s.n; i++)
      store_value(converted.data, i, accumulator, table_value(values, i));
    if (!type_holds(accumulator, values->type))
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

ulpsum_status try_sorted(const table *values, ulpsum_type accumulator, order_visitor *visit, void *context) {
  double *x = malloc(MAX(values->n, 1) * sizeof *x);
  if (!x)
    return ULPSUM_NO_MEMORY;
  for (size_t i = 0; i < values->n; i++)
    x[i] = table_value(values, i);
  qsort(x, values->n, sizeof *x, by_value);
  const table sorted = {.data = x, .type = ULPSUM_F64, .n = values->n};
  const search s = {x, values->n, accumulator, visit, context};
  size_t stalled_at;
  found(&s, SORTED_LOOP, loop_sum(&sorted, accumulator, false, &stalled_at), "a loop in ascending order");
  found(&s, SORTED_LOOP, loop_sum(&sorted, accumulator, true, &stalled_at), "a loop in descending order");
  free(x);
  return ULPSUM_OK;
}
