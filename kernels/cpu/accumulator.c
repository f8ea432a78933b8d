// The accumulator of ulpsum.h.
#include "algorithms/accumulator.h"
#include "algorithms/plan.h"
#include "kernels/cpu/exact.h"

_Static_assert(VECTOR_DIGITS + ULPSUM_DIGITS == ULPSUM_VECTOR_LENGTH, "the vector's layout is published");

static ulpsum_status add_operands(ulpsum_accumulator *total, operands in, const ulpsum_options *options) {
  ulpsum_options plan;
  const ulpsum_status status =
      (in.n && !in.x) || !total ? ULPSUM_NULL_POINTER : make_exact_plan(in.type, options, &plan);
  if (status)
    return status;
  tally running = {.sum = sum_digits(total->digit), .seen = total->seen};
  ulps_add_exactly(&running, &in, plan.threads);
  total->seen = running.seen;
  total->count += in.n;
  accumulator_note(total, (uint32_t)MIN(in.n, (size_t)2 * MAX_KERNEL_VALUES));
  return ULPSUM_OK;
}

ulpsum_status ulpsum_add(ulpsum_accumulator *total, const void *x, size_t n, ulpsum_type type,
                         const ulpsum_options *options) {
  return add_operands(total, ulps_contiguous(x, n, type), options);
}

ulpsum_status ulpsum_add_array(ulpsum_accumulator *total, const ulpsum_array *array,
                               const ulpsum_options *options) {
  reduction r;
  const ulpsum_status status = make_reduction(array, ULPSUM_ALL_AXES, &r);
  return status ? status : add_operands(total, ulps_strided(r.first, &r.summed, r.type), options);
}

void ulpsum_add_value(ulpsum_accumulator *total, double x) {
  total->seen |= deposit_value(sum_digits(total->digit), double_bits(x), ULPSUM_F64);
  total->count++;
  accumulator_note(total, 1);
}

void ulpsum_merge(ulpsum_accumulator *total, const ulpsum_accumulator *other) {
  accumulator_merge(total, other);
}

uint64_t ulpsum_count(const ulpsum_accumulator *total) { return total->count; }

static ulpsum_status round_accumulator(const ulpsum_accumulator *total, bool mean, ulpsum_type type,
                                       void *result) {
  if (!total || !result)
    return ULPSUM_NULL_POINTER;
  if (!type_is_valid(type))
    return ULPSUM_BAD_TYPE;
  store_bits(result, 0, type, accumulator_round(total, mean ? total->count : 1, type));
  return ULPSUM_OK;
}

ulpsum_status ulpsum_round(const ulpsum_accumulator *total, ulpsum_type type, void *result) {
  return round_accumulator(total, false, type, result);
}

ulpsum_status ulpsum_round_mean(const ulpsum_accumulator *total, ulpsum_type type, void *result) {
  return round_accumulator(total, true, type, result);
}

void ulpsum_export(const ulpsum_accumulator *total, int64_t vector[ULPSUM_VECTOR_LENGTH]) {
  accumulator_export(total, vector);
}

ulpsum_status ulpsum_import(ulpsum_accumulator *total, const int64_t vector[ULPSUM_VECTOR_LENGTH]) {
  return total && vector ? accumulator_import(total, vector) : ULPSUM_NULL_POINTER;
}
