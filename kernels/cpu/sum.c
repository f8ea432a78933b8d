// The one-call sums of ulpsum.h.
#include "algorithms/plan.h"
#include "kernels/cpu/exact.h"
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

static ulpsum_status round_operands(operands in, uint64_t divisor, const ulpsum_options *options,
                                    void *result) {
  ulpsum_options plan;
  const ulpsum_status status =
      (in.n && !in.x) || !result ? ULPSUM_NULL_POINTER : make_exact_plan(in.type, options, &plan);
  if (status)
    return status;
  uint64_t bits;
  bool sure = false;
  if (!in.y && in.n && in.n <= MAX_SHORT_VALUES) {
    const uint64_t modes = enter_default_modes();
    sure = ulps_kernels()->few(in.x, in.n, in.type, divisor, plan.result, &bits);
    restore_modes(modes);
  }
  store_bits(result, 0, plan.result, sure ? bits : ulps_round_exactly(&in, divisor, &plan));
  return ULPSUM_OK;
}

ulpsum_status ulpsum_sum(const void *x, size_t n, ulpsum_type type, const ulpsum_options *options,
                         void *result) {
  if (!options || options->method == ULPSUM_EXACT)
    return round_operands(ulps_contiguous(x, n, type), 1, options, result);
  ulpsum_options plan;
  const ulpsum_status status = (n && !x) || !result ? ULPSUM_NULL_POINTER : make_plan(type, options, &plan);
  return status ? status : ordered_sum(x, n, type, &plan, result);
}

ulpsum_status ulpsum_mean(const void *x, size_t n, ulpsum_type type, const ulpsum_options *options,
                          void *result) {
  return round_operands(ulps_contiguous(x, n, type), n, options, result);
}

ulpsum_status ulpsum_dot_strided(const void *x, ptrdiff_t x_stride, const void *y, ptrdiff_t y_stride,
                                 size_t n, ulpsum_type type, const ulpsum_options *options, void *result) {
  return n && !y ? ULPSUM_NULL_POINTER
                 : round_operands(ulps_products(x, x_stride, y, y_stride, n, type), 1, options, result);
}

ulpsum_status ulpsum_dot(const void *x, const void *y, size_t n, ulpsum_type type,
                         const ulpsum_options *options, void *result) {
  const ptrdiff_t stride = (ptrdiff_t)type_bytes(type);
  return ulpsum_dot_strided(x, stride, y, stride, n, type, options, result);
}

static ulpsum_status reduce_axes(const ulpsum_array *array, uint64_t axes, bool mean,
                                 const ulpsum_options *options, void *results) {
  reduction r;
  ulpsum_options plan;
  ulpsum_status status = make_reduction(array, axes, &r);
  if (!status)
    status = results || !r.kept.count ? make_exact_plan(r.type, options, &plan) : ULPSUM_NULL_POINTER;
  if (status || !r.kept.count)
    return status;
  const uint64_t divisor = mean ? r.summed.count : 1;
  if (r.kept.count > 1 && r.summed.count) {
    const uint64_t modes = enter_default_modes();
    ulps_kernels()->axes(&r, divisor, &plan, results);
    restore_modes(modes);
    return ULPSUM_OK;
  }
  const operands in = ulps_strided(r.first, &r.summed, r.type);
  const uint64_t bits = ulps_round_exactly(&in, divisor, &plan);
  for (size_t i = 0; i < r.kept.count; i++)
    store_bits(results, i, plan.result, bits);
  return ULPSUM_OK;
}

ulpsum_status ulpsum_sum_axes(const ulpsum_array *array, uint64_t axes, const ulpsum_options *options,
                              void *results) {
  return reduce_axes(array, axes, false, options, results);
}

ulpsum_status ulpsum_mean_axes(const ulpsum_array *array, uint64_t axes, const ulpsum_options *options,
                               void *results) {
  return reduce_axes(array, axes, true, options, results);
}

double ulpsum_f64(const double *x, size_t n) {
  double sum = NAN;
  ulpsum_sum(x, n, ULPSUM_F64, NULL, &sum);
  return sum;
}

float ulpsum_f32(const float *x, size_t n) {
  float sum = NAN;
  ulpsum_sum(x, n, ULPSUM_F32, NULL, &sum);
  return sum;
}
