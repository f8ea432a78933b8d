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

ulpsum_status ulpsum_sum(const void *x, size_t n, ulpsum_type type, const ulpsum_options *options,
                         void *result) {
  ulpsum_options plan;
  const ulpsum_status status = (n && !x) || !result ? ULPSUM_NULL_POINTER : make_plan(type, options, &plan);
  if (status)
    return status;
  if (plan.method != ULPSUM_EXACT)
    return ordered_sum(x, n, type, &plan, result);
  const operands in = contiguous_operands(x, n, type);
  store_bits(result, 0, plan.result, ulps_round_exactly(&in, 1, &plan));
  return ULPSUM_OK;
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
