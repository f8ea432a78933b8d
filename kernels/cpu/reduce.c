// The one-call reductions of ulpsum.h.
#include "kernels/cpu/exact/feed.h"
#include "kernels/cpu/exact/tallies.h"
#include "kernels/cpu/grouped.h"
#include "kernels/cpu/modes.h"

static ulpsum_status ordered_sum(const void *x, size_t n, ulpsum_type type, const ulpsum_options *plan,
                                 void *result) {
  const cpu_kernels *kernels = ulps_kernels();
  ordered_kernel *sum = plan->accumulator == ULPSUM_F64 ? kernels->ordered64 : kernels->ordered32;
  uint64_t bits = 0;
  const uint64_t modes = enter_default_modes();
  const ulpsum_status status = n ? sum(x, n, type, plan, &bits) : ULPSUM_OK;
  restore_modes(modes);
  if (!status)
    store_bits(result, 0, plan->result, convert_bits(bits, plan->accumulator, plan->result));
  return status;
}

static __attribute__((noinline)) void run_reduction(const reduction *r, void *results) {
  const uint64_t modes = enter_default_modes();
  if (r->kept.count > 1 && r->summed.count)
    ulps_kernels()->axes(r, results);
  else
    ulps_reduce_alone(r, the_origin(), results);
  restore_modes(modes);
  for (size_t i = 1; i < r->kept.count && !r->summed.count; i++)
    store_bits(results, i, r->finish.result, load_bits(results, 0, r->finish.result));
}

static __attribute__((noinline)) void sum_in_full(const void *x, size_t n, ulpsum_type type, formula f,
                                                  int threads, void *result) {
  reduction r;
  make_flat_reduction(&r, x, NULL, n, type, f, threads);
  ulps_reduce_one(&r, the_origin(), result);
}

// The commonest call, with no description to take apart.
INLINE ulpsum_status exact_sum(const void *x, size_t n, ulpsum_type type, quantity below,
                               const ulpsum_options *options, void *result) {
  ulpsum_options plan;
  const ulpsum_status status =
      (n && !x) || !result ? ULPSUM_NULL_POINTER : make_exact_plan(type, options, &plan);
  if (status)
    return status;
  const uint64_t modes = enter_default_modes();
  if (!is_short(n) || !ulps_kernels()->short_sum(x, n, type, below, plan.result, result))
    sum_in_full(x, n, type, sum_formula(below, plan.result), plan.threads, result);
  restore_modes(modes);
  return ULPSUM_OK;
}

ulpsum_status ulpsum_reduce(const ulpsum_reduction *given, const ulpsum_options *options, void *results) {
  reduction r;
  const ulpsum_status status = make_reduction(given, options, &r);
  if (status || !r.kept.count)
    return status;
  if (!results && r.outputs)
    return ULPSUM_NULL_POINTER;
  if (r.grouping.kind)
    return ulps_reduce_grouped(&r, results);
  run_reduction(&r, results);
  return ULPSUM_OK;
}

ulpsum_status ulpsum_sum(const void *x, size_t n, ulpsum_type type, const ulpsum_options *options,
                         void *result) {
  if (!options || options->method == ULPSUM_EXACT)
    return exact_sum(x, n, type, JUST_ONE, options, result);
  ulpsum_options plan;
  const ulpsum_status status = (n && !x) || !result ? ULPSUM_NULL_POINTER : make_plan(type, options, &plan);
  return status ? status : ordered_sum(x, n, type, &plan, result);
}

ulpsum_status ulpsum_mean(const void *x, size_t n, ulpsum_type type, const ulpsum_options *options,
                          void *result) {
  return exact_sum(x, n, type, THE_COUNT, options, result);
}

ulpsum_status ulpsum_dot_strided(const void *x, ptrdiff_t x_stride, const void *y, ptrdiff_t y_stride,
                                 size_t n, ulpsum_type type, const ulpsum_options *options, void *result) {
  ulpsum_options plan;
  const ulpsum_status status =
      (n && !(x && y)) || !result ? ULPSUM_NULL_POINTER : make_exact_plan(type, options, &plan);
  if (status)
    return status;
  reduction r;
  make_dot_reduction(&r, x, x_stride, y, y_stride, n, type, &plan);
  run_reduction(&r, result);
  return ULPSUM_OK;
}

ulpsum_status ulpsum_dot(const void *x, const void *y, size_t n, ulpsum_type type,
                         const ulpsum_options *options, void *result) {
  ulpsum_options plan;
  if (is_short(n) && x && y && result && !make_exact_plan(type, options, &plan)) {
    const uint64_t modes = enter_default_modes();
    const bool is_sure = ulps_kernels()->short_dot(x, y, n, type, plan.result, result);
    restore_modes(modes);
    if (is_sure)
      return ULPSUM_OK;
  }
  const ptrdiff_t stride = (ptrdiff_t)type_bytes(type);
  return ulpsum_dot_strided(x, stride, y, stride, n, type, options, result);
}

ulpsum_status ulpsum_sum_axes(const ulpsum_array *array, uint64_t axes, const ulpsum_options *options,
                              void *results) {
  const ulpsum_reduction given = describe(ULPSUM_SUM, array, axes);
  return ulpsum_reduce(&given, options, results);
}

ulpsum_status ulpsum_mean_axes(const ulpsum_array *array, uint64_t axes, const ulpsum_options *options,
                               void *results) {
  const ulpsum_reduction given = describe(ULPSUM_MEAN, array, axes);
  return ulpsum_reduce(&given, options, results);
}

double ulpsum_f64(const double *x, size_t n) {
  double sum = NAN;
  exact_sum(x, n, ULPSUM_F64, JUST_ONE, NULL, &sum);
  return sum;
}

float ulpsum_f32(const float *x, size_t n) {
  float sum = NAN;
  exact_sum(x, n, ULPSUM_F32, JUST_ONE, NULL, &sum);
  return sum;
}
