#include "analysis/task.h"

#include "algorithms/formats.h"

size_t result_bytes(const task *t) {
  size_t count = 1;
  for (int d = 0; d < t->layout.dims; d++)
    count *= t->axes >> d & 1 ? 1 : t->layout.shape[d];
  return t->operation == ADD ? sizeof(ulpsum_accumulator)
                             : count * type_bytes(ulpsum_result_type(t->type, &t->options));
}

#define ARRAY_OF(t)                                                                                          \
  (&(ulpsum_array){(t)->x, (t)->type, (t)->layout.dims, (t)->layout.shape, (t)->layout.strides})

ulpsum_status run_on_cpu(const task *t) {
  const ulpsum_options *options = &t->options;
  switch (t->operation) {
  case ADD:
    return t->layout.shape ? ulpsum_add_array(t->result, ARRAY_OF(t), options)
                           : ulpsum_add(t->result, t->x, t->n, t->type, options);
  case MEAN: return ulpsum_mean(t->x, t->n, t->type, options, t->result);
  case DOT:
    return t->layout.shape ? ulpsum_dot_strided(t->x, t->layout.strides[0], t->y, t->y_stride, t->n, t->type,
                                                options, t->result)
                           : ulpsum_dot(t->x, t->y, t->n, t->type, options, t->result);
  case SUM_AXES: return ulpsum_sum_axes(ARRAY_OF(t), t->axes, options, t->result);
  case MEAN_AXES: return ulpsum_mean_axes(ARRAY_OF(t), t->axes, options, t->result);
  default: return ulpsum_sum(t->x, t->n, t->type, options, t->result);
  }
}

#ifdef ULPSUM_CUDA
ulpsum_status queue_on_gpu(const task *t, ulpsum_workspace *w, ulpsum_stream s) {
  const ulpsum_options *options = &t->options;
  switch (t->operation) {
  case ADD:
    return t->layout.shape ? ulpsum_cuda_add_array(t->result, ARRAY_OF(t), w, s)
                           : ulpsum_cuda_add(t->result, t->x, t->n, t->type, w, s);
  case MEAN: return ulpsum_cuda_mean(t->x, t->n, t->type, options, t->result, w, s);
  case DOT:
    return t->layout.shape ? ulpsum_cuda_dot_strided(t->x, t->layout.strides[0], t->y, t->y_stride, t->n,
                                                     t->type, options, t->result, w, s)
                           : ulpsum_cuda_dot(t->x, t->y, t->n, t->type, options, t->result, w, s);
  case SUM_AXES: return ulpsum_cuda_sum_axes(ARRAY_OF(t), t->axes, options, t->result, w, s);
  case MEAN_AXES: return ulpsum_cuda_mean_axes(ARRAY_OF(t), t->axes, options, t->result, w, s);
  default: return ulpsum_cuda_sum(t->x, t->n, t->type, options, t->result, w, s);
  }
}
#endif
