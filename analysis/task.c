#include "analysis/task.h"

#include "algorithms/formats.h"

ulpsum_type task_result_type(const task *t) {
  return ulpsum_result_type(t->weights.data ? common_type(t->type, t->weights.type) : t->type, &t->options);
}

size_t result_bytes(const task *t) {
  if (t->operation == ADD || t->operation == ADD_MOMENTS)
    return t->operation == ADD ? sizeof(ulpsum_accumulator) : sizeof(ulpsum_moments);
  size_t count = 1;
  for (int d = 0; d < t->layout.dims && t->operation == REDUCE; d++)
    count *= t->axes >> d & 1 ? 1 : t->layout.shape[d];
  return count * type_bytes(task_result_type(t));
}

static const ulpsum_reduction *described(const task *t, ulpsum_reduction *r) {
  const bool is_vector = !t->layout.shape;
  r->statistic = t->statistic;
  r->values = (ulpsum_array){t->x, t->type, is_vector ? 1 : t->layout.dims,
                             is_vector ? &t->n : t->layout.shape, t->layout.strides};
  r->axes = is_vector ? ULPSUM_ALL_AXES : t->axes;
  r->weights = t->weights;
  r->mask = t->mask;
  r->skip_nan = t->skip_nan;
  r->ddof = t->ddof;
  return r;
}

#define DESCRIBED(t) described(t, &(ulpsum_reduction){0})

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
