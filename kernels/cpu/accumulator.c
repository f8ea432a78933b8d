// The accumulators of ulpsum.h.
#include "algorithms/exact/moments.h"
#include "kernels/cpu/exact/tallies.h"
#include "kernels/cpu/modes.h"

_Static_assert(VECTOR_DIGITS + ULPSUM_DIGITS == ULPSUM_VECTOR_LENGTH, "the vector's layout is published");

// Returns the SEEN_ flags of the products, which go to those digits.
static unsigned add_terms(ulpsum_accumulator *total, digits products, const reduction *r) {
  tallies found = {.sum = {sum_digits(total->digit), total->seen}, .products = {products}};
  const uint64_t modes = enter_default_modes();
  ulps_add_exactly(&found, r, the_origin());
  restore_modes(modes);
  const size_t counted = r->summed.count - found.skipped;
  total->seen = counted ? found.sum.seen : total->seen;
  total->count += counted;
  accumulator_note(total, (uint32_t)MIN(2 * r->summed.count, (size_t)2 * MAX_KERNEL_VALUES));
  return counted ? found.products.seen : 0;
}

ulpsum_status ulpsum_add(ulpsum_accumulator *total, const void *x, size_t n, ulpsum_type type,
                         const ulpsum_options *options) {
  ulpsum_options plan;
  const ulpsum_status status =
      (n && !x) || !total ? ULPSUM_NULL_POINTER : make_exact_plan(type, options, &plan);
  if (status)
    return status;
  reduction r;
  make_flat_reduction(&r, x, NULL, n, type, sum_formula(JUST_ONE, plan.result), plan.threads);
  add_terms(total, (digits){0}, &r);
  return ULPSUM_OK;
}

ulpsum_status ulpsum_add_array(ulpsum_accumulator *total, const ulpsum_array *array,
                               const ulpsum_options *options) {
  const ulpsum_reduction given = describe(ULPSUM_SUM, array, ULPSUM_ALL_AXES);
  return ulpsum_add_reduction(total, &given, options);
}

ulpsum_status ulpsum_add_reduction(ulpsum_accumulator *total, const ulpsum_reduction *given,
                                   const ulpsum_options *options) {
  reduction r;
  const ulpsum_status status = total ? make_accumulation(given, false, options, &r) : ULPSUM_NULL_POINTER;
  if (!status)
    add_terms(total, (digits){0}, &r);
  return status;
}

void ulpsum_add_value(ulpsum_accumulator *total, double x) {
  total->seen |= deposit_value(sum_digits(total->digit), double_bits(x), ULPSUM_F64);
  total->count++;
  accumulator_note(total, 1);
}

ulpsum_accumulator *ulpsum_flush(ulpsum_adder *adder) {
  ulpsum_add(&adder->total, adder->batch, adder->waiting, ULPSUM_F64, &(ulpsum_options){.threads = 1});
  adder->waiting = 0;
  return &adder->total;
}

double ulpsum_adder_f64(ulpsum_adder *adder) {
  const ulpsum_accumulator *total = ulpsum_flush(adder);
  return bits_double(accumulator_round(total, 1, ULPSUM_F64));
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
  accumulator_export(total, VECTOR_TAG_V1, vector);
}

ulpsum_status ulpsum_import(ulpsum_accumulator *total, const int64_t vector[ULPSUM_VECTOR_LENGTH]) {
  return total && vector ? accumulator_import(total, VECTOR_TAG_V1, vector) : ULPSUM_NULL_POINTER;
}

ulpsum_status ulpsum_moments_add(ulpsum_moments *total, const ulpsum_reduction *given,
                                 const ulpsum_options *options) {
  reduction r;
  const ulpsum_status status = total ? make_accumulation(given, true, options, &r) : ULPSUM_NULL_POINTER;
  if (status || !r.summed.count)
    return status;
  if (!moments_take(total, r.finish.needs))
    return ULPSUM_OTHER_TERMS;
  total->seen |= add_terms(&total->sum, product_digits(total->digit), &r);
  total->terms = total->sum.count ? r.finish.needs : 0;
  carry(product_digits(total->digit));
  return ULPSUM_OK;
}

ulpsum_status ulpsum_moments_merge(ulpsum_moments *total, const ulpsum_moments *other) {
  return total && other ? moments_merge(total, other) : ULPSUM_NULL_POINTER;
}

uint64_t ulpsum_moments_count(const ulpsum_moments *total) { return total->sum.count; }

ulpsum_status ulpsum_moments_round(const ulpsum_moments *total, ulpsum_statistic statistic, int ddof,
                                   ulpsum_type type, void *result) {
  if (!total || !result)
    return ULPSUM_NULL_POINTER;
  formula f;
  const ulpsum_status status = type_is_valid(type)
                                   ? make_formula(statistic, total->terms == WEIGHTED, ddof, type, &f)
                                   : ULPSUM_BAD_TYPE;
  if (status)
    return status == ULPSUM_BAD_WEIGHTS ? ULPSUM_OTHER_TERMS : status;
  ulpsum_moments copy = *total;
  store_bits(result, 0, type, round_statistic(moments_totals(&copy), f, (int64_t[SPARE_DIGITS]){0}));
  return ULPSUM_OK;
}

void ulpsum_moments_export(const ulpsum_moments *total, int64_t vector[ULPSUM_MOMENTS_LENGTH]) {
  moments_export(total, vector);
}

ulpsum_status ulpsum_moments_import(ulpsum_moments *total, const int64_t vector[ULPSUM_MOMENTS_LENGTH]) {
  return total && vector ? moments_import(total, vector) : ULPSUM_NULL_POINTER;
}
