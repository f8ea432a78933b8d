#include "analysis/task.h"

#include "algorithms/formats.h"

ulpsum_type task_result_type(const task *t) {
  return ulpsum_result_type(t->weights.data ? common_type(t->type, t->weights.type) : t->type, &t->options);
}

size_t result_bytes(const task *t) {
  if (t->operation == ADD || t->operation == ADD_MOMENTS)
    return t->operation == ADD ? sizeof(ulpsum_accumulator) : sizeof(ulpsum_moments);
  const ulpsum_grouping *g = &t->grouping;
  const bool has_groups = g->kind == ULPSUM_KEYS || g->kind == ULPSUM_SEGMENTS;
  size_t count = has_groups ? g->groups : g->kind && !t->layout.shape ? t->n : 1;
  for (int d = 0; t->layout.shape && d < t->layout.dims && t->operation == REDUCE; d++)
    count *= t->axes >> d & 1 && (has_groups || !g->kind) ? 1 : t->layout.shape[d];
  return count * type_bytes(task_result_type(t));
}

ulpsum_reduction describe_task(const task *t) {
  const bool is_vector = !t->layout.shape;
  return (ulpsum_reduction){.statistic = t->statistic,
                            .values = {t->x, t->type, is_vector ? 1 : t->layout.dims,
                                       is_vector ? &t->n : t->layout.shape, t->layout.strides},
                            .axes = is_vector ? ULPSUM_ALL_AXES : t->axes,
                            .weights = t->weights,
                            .mask = t->mask,
                            .skip_nan = t->skip_nan,
                            .ddof = t->ddof,
                            .grouping = t->grouping};
}

#define DESCRIBED(t) ((ulpsum_reduction[]){describe_task(t)})

static bool is_bare_vector(const task *t) { return !t->layout.shape && !t->mask.data && !t->skip_nan; }

ulpsum_status run_on_cpu(const task *t) {
  const ulpsum_options *options = &t->options;
  switch (t->operation) {
  case MEAN: return ulpsum_mean(t->x, t->n, t->type, options, t->result);
  case DOT:
    return t->layout.shape ? ulpsum_dot_strided(t->x, t->layout.strides[0], t->y, t->y_stride, t->n, t->type,
                                                options, t->result)
                           : ulpsum_dot(t->x, t->y, t->n, t->type, options, t->result);
  case REDUCE: return ulpsum_reduce(DESCRIBED(t), options, t->result);
  case ADD:
    return is_bare_vector(t) ? ulpsum_add(t->result, t->x, t->n, t->type, options)
                             : ulpsum_add_reduction(t->result, DESCRIBED(t), options);
  case ADD_MOMENTS: return ulpsum_moments_add(t->result, DESCRIBED(t), options);
  default: return ulpsum_sum(t->x, t->n, t->type, options, t->result);
  }
}

#ifdef ULPSUM_CUDA
ulpsum_status queue_on_gpu(const task *t, ulpsum_workspace *w, ulpsum_stream s) {
  const ulpsum_options *options = &t->options;
  switch (t->operation) {
  case MEAN: return ulpsum_cuda_mean(t->x, t->n, t->type, options, t->result, w, s);
  case DOT:
    return t->layout.shape ? ulpsum_cuda_dot_strided(t->x, t->layout.strides[0], t->y, t->y_stride, t->n,
                                                     t->type, options, t->result, w, s)
                           : ulpsum_cuda_dot(t->x, t->y, t->n, t->type, options, t->result, w, s);
  case REDUCE: return ulpsum_cuda_reduce(DESCRIBED(t), options, t->result, w, s);
  case ADD:
    return is_bare_vector(t) ? ulpsum_cuda_add(t->result, t->x, t->n, t->type, w, s)
                             : ulpsum_cuda_add_reduction(t->result, DESCRIBED(t), w, s);
  case ADD_MOMENTS: return ulpsum_cuda_moments_add(t->result, DESCRIBED(t), w, s);
  default: return ulpsum_cuda_sum(t->x, t->n, t->type, options, t->result, w, s);
  }
}
#endif
