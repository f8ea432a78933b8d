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

static __attribute__((noinline)) void round_operands(operands in, uint64_t divisor,
                                                     const ulpsum_options *plan, void *result) {
  store_bits(result, 0, plan->result, ulps_round_exactly(&in, divisor, plan));
}

INLINE bool is_short(size_t n) { return n && n <= MAX_SHORT_VALUES; }

// Whether the short kernel wrote the result.
INLINE bool sum_if_short(const void *x, size_t n, ulpsum_type type, uint64_t divisor, ulpsum_type result_type,
                         void *result) {
  if (!is_short(n))
    return false;
  const uint64_t modes = enter_default_modes();
  const bool sure = ulps_kernels()->short_sum(x, n, type, divisor, result_type, result);
  restore_modes(modes);
  return sure;
}

INLINE ulpsum_status exact_sum(const void *x, size_t n, ulpsum_type type, uint64_t divisor,
                               const ulpsum_options *options, void *result) {
  ulpsum_options plan;
  const ulpsum_status status =
      (n && !x) || !result ? ULPSUM_NULL_POINTER : make_exact_plan(type, options, &plan);
  if (!status && !sum_if_short(x, n, type, divisor, plan.result, result))
    round_operands(ulps_contiguous(x, n, type), divisor, &plan, result);
  return status;
}

ulpsum_status ulpsum_sum(const void *x, size_t n, ulpsum_type type, const ulpsum_options *options,
                         void *result) {
  if (!options || options->method == ULPSUM_EXACT)
    return exact_sum(x, n, type, 1, options, result);
  ulpsum_options plan;
  const ulpsum_status status = (n && !x) || !result ? ULPSUM_NULL_POINTER : make_plan(type, options, &plan);
  return status ? status : ordered_sum(x, n, type, &plan, result);
}

ulpsum_status ulpsum_mean(const void *x, size_t n, ulpsum_type type, const ulpsum_options *options,
                          void *result) {
  return exact_sum(x, n, type, n, options, result);
}

// These two are not inlined, so that their buffers are off the stack when the long kernels run.
static __attribute__((noinline)) bool dot_if_short(const void *x, ptrdiff_t x_stride, const void *y,
                                                   ptrdiff_t y_stride, size_t n, ulpsum_type type,
                                                   ulpsum_type result_type, void *result) {
  if (!is_short(n))
    return false;
  uint64_t buffers[2][MAX_SHORT_VALUES];
  x = together(buffers[0], x, x_stride, n, type), y = together(buffers[1], y, y_stride, n, type);
  const uint64_t modes = enter_default_modes();
  const bool sure = ulps_kernels()->short_dot(x, y, n, type, result_type, result);
  restore_modes(modes);
  return sure;
}

static __attribute__((noinline)) bool reduce_if_short(const reduction *r, uint64_t divisor,
                                                      ulpsum_type result_type, void *result) {
  const axis only = r->summed.loop[0];
  uint64_t buffer[MAX_SHORT_VALUES];
  return r->summed.dims == 1 && is_short(only.length) &&
         sum_if_short(together(buffer, r->first, only.stride, only.length, r->type), only.length, r->type,
                      divisor, result_type, result);
}

ulpsum_status ulpsum_dot_strided(const void *x, ptrdiff_t x_stride, const void *y, ptrdiff_t y_stride,
                                 size_t n, ulpsum_type type, const ulpsum_options *options, void *result) {
  ulpsum_options plan;
  const ulpsum_status status =
      (n && !(x && y)) || !result ? ULPSUM_NULL_POINTER : make_exact_plan(type, options, &plan);
  if (!status && !dot_if_short(x, x_stride, y, y_stride, n, type, plan.result, result))
    round_operands(ulps_products(x, x_stride, y, y_stride, n, type), 1, &plan, result);
  return status;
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
  uint64_t bits;
  if (!reduce_if_short(&r, divisor, plan.result, &bits))
    round_operands(ulps_strided(r.first, &r.summed, r.type), divisor, &plan, &bits);
  for (size_t i = 0; i < r.kept.count; i++) // more than one only if nothing is summed
    store_bits(results, i, plan.result, load_bits(&bits, 0, plan.result));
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
  exact_sum(x, n, ULPSUM_F64, 1, NULL, &sum);
  return sum;
}

float ulpsum_f32(const float *x, size_t n) {
  float sum = NAN;
  exact_sum(x, n, ULPSUM_F32, 1, NULL, &sum);
  return sum;
}
