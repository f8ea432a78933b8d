// Checks the public description of a reduction, and turns it into what the kernels of either device run.
#pragma once

#include "algorithms/exact/statistics.h"
#include "kernels/api/plan.h"
#include "kernels/api/walks.h"

typedef struct {
  const char *first[OPERAND_COUNT]; // null if absent
  ulpsum_type type, weight_type;    // the second is the first if there are no weights
  bool skips_nan;
  formula finish;
  int threads; // at most, or 0
  walk kept, summed;

  // Each step of the kept walk is a *line*. It has `outputs` results, which is 1 unless there is a grouping.
  ulpsum_grouping grouping;
  size_t outputs, output_step;
  // Group g's members are offsets[g] up to offsets[g + 1]. Member j lies at order[j], or at j if that is
  // null.
  ulpsum_integers offsets;
  const uint32_t *order;
} reduction;

INLINE ulpsum_type term_type(const reduction *r) { return common_type(r->type, r->weight_type); }
INLINE bool leaves_some_out(const reduction *r) { return r->skips_nan || r->first[THE_MASK]; }

INLINE bool has_groups(ulpsum_grouping_kind kind) { return kind == ULPSUM_KEYS || kind == ULPSUM_SEGMENTS; }

// A sum or a mean of all the values.
INLINE bool is_plain(const reduction *r) { return r->finish.needs == VALUES && !leaves_some_out(r); }

// Whether doubles alone would leave too few bits to spare.
INLINE bool needs_precision(const reduction *r) {
  return term_type(r) == ULPSUM_F64 || r->finish.result == ULPSUM_F64;
}

INLINE size_t operand_bytes(const reduction *r, int operand) {
  return operand == THE_MASK ? 1 : type_bytes(operand == THE_VALUES ? r->type : r->weight_type);
}

// Whether the operand's values lie side by side along the axis. An absent one's do.
INLINE bool lies_together(const reduction *r, int operand, const axis *along) {
  return !r->first[operand] || along->stride[operand] == (ptrdiff_t)operand_bytes(r, operand);
}

INLINE axis unit_axis(const reduction *r) {
  axis unit = {1, {0, 0, 0}, 0};
  for (int k = 0; k < OPERAND_COUNT; k++)
    unit.stride[k] = r->first[k] ? (ptrdiff_t)operand_bytes(r, k) : 0;
  return unit;
}

// One result from n values side by side, and as many weights unless those are null.
INLINE void make_flat_reduction(reduction *r, const void *x, const void *weights, size_t n, ulpsum_type type,
                                formula finish, int threads) {
  r->first[THE_VALUES] = (const char *)x;
  r->first[THE_WEIGHTS] = (const char *)weights;
  r->first[THE_MASK] = NULL;
  r->type = r->weight_type = type;
  r->skips_nan = false;
  r->finish = finish;
  r->threads = threads;
  r->grouping.kind = ULPSUM_WHOLE;
  r->grouping.adds_to_results = 0;
  r->outputs = r->output_step = 1;
  r->order = NULL;
  r->kept.dims = r->summed.dims = 1;
  r->kept.count = 1;
  r->kept.loop[0] = r->summed.loop[0] = unit_axis(r);
  r->summed.count = r->summed.loop[0].length = n;
}

INLINE void make_dot_reduction(reduction *r, const void *x, ptrdiff_t x_stride, const void *y,
                               ptrdiff_t y_stride, size_t n, ulpsum_type type, const ulpsum_options *plan) {
  make_flat_reduction(r, x, y, n, type, dot_formula(plan->result), plan->threads);
  r->summed.loop[0].stride[THE_VALUES] = x_stride;
  r->summed.loop[0].stride[THE_WEIGHTS] = y_stride;
}

// Whether the array's shape broadcasts to that of the values.
static inline bool broadcasts(const ulpsum_array *array, const ulpsum_array *values) {
  if (array->dims < 0 || array->dims > values->dims || (array->dims && !array->shape))
    return false;
  for (int back = 1; back <= array->dims; back++)
    if (array->shape[array->dims - back] != 1 &&
        array->shape[array->dims - back] != values->shape[values->dims - back])
      return false;
  return true;
}

static inline ulpsum_status check_description(const ulpsum_reduction *given) {
  if (!given || (given->values.dims > 0 && !given->values.shape))
    return ULPSUM_NULL_POINTER;
  const int dims = given->values.dims;
  if (dims < 0 || dims > ULPSUM_MAX_DIMS || (given->axes != ULPSUM_ALL_AXES && given->axes >> dims))
    return ULPSUM_BAD_AXES;
  for (size_t k = 0; k < LENGTH(given->reserved); k++)
    if (given->reserved[k])
      return ULPSUM_RESERVED_FIELD;
  if (!type_is_valid(given->values.type) || (given->weights.data && !type_is_valid(given->weights.type)))
    return ULPSUM_BAD_TYPE;
  if (given->weights.data && !broadcasts(&given->weights, &given->values))
    return ULPSUM_BAD_WEIGHTS;
  return given->mask.data && !broadcasts(&given->mask, &given->values) ? ULPSUM_BAD_MASK : ULPSUM_OK;
}

// Precondition: the rest of the description is valid.
static inline ulpsum_status check_grouping(const ulpsum_reduction *given) {
  const ulpsum_grouping *g = &given->grouping;
  if (g->kind == ULPSUM_WHOLE)
    return g->adds_to_results ? ULPSUM_BAD_GROUPING : ULPSUM_OK;
  const uint64_t axes = given->axes & (((uint64_t)1 << given->values.dims) - 1);
  const bool is_sum = given->statistic == ULPSUM_SUM && !given->weights.data;
  const bool takes_all = !given->mask.data && !given->skip_nan;
  if ((unsigned)g->kind > ULPSUM_WINDOWS || !axes || axes & (axes - 1) ||
      (g->adds_to_results && !(is_sum && has_groups(g->kind))))
    return ULPSUM_BAD_GROUPING;
  if (g->kind == ULPSUM_PREFIXES)
    return is_sum && takes_all ? ULPSUM_OK : ULPSUM_BAD_GROUPING;
  if (g->kind == ULPSUM_WINDOWS)
    return g->window && g->may_lack <= g->window ? ULPSUM_OK : ULPSUM_BAD_WINDOW;
  const size_t length = given->values.shape[__builtin_ctzll(axes)];
  if (g->keys.bytes != sizeof(int32_t) && g->keys.bytes != sizeof(int64_t))
    return ULPSUM_BAD_GROUPING;
  if (!g->keys.data && (length || g->kind == ULPSUM_SEGMENTS))
    return ULPSUM_NULL_POINTER;
  return MAX(length, g->groups) > ULPSUM_MAX_KEYS ? ULPSUM_TOO_LONG : ULPSUM_OK;
}

// Along the axis that is `back` from the last. *row_major is the stride if none is given, and moves on.
static inline ptrdiff_t stride_of(const ulpsum_array *array, int back, size_t *row_major) {
  const int d = array->dims - back;
  if (!array->data || d < 0 || array->shape[d] == 1)
    return 0;
  const ptrdiff_t stride = array->strides ? array->strides[d] : (ptrdiff_t)*row_major;
  *row_major *= array->shape[d];
  return stride;
}

static inline void reverse_axis(reduction *r, axis *a) {
  for (int k = 0; k < OPERAND_COUNT; k++) {
    r->first[k] = r->first[k] ? r->first[k] + a->stride[k] * (ptrdiff_t)(a->length - 1) : NULL;
    a->stride[k] = -a->stride[k];
  }
}

static inline ulpsum_status make_walks(const ulpsum_reduction *given, reduction *r) {
  const size_t most_values = (size_t)1 << 59; // so that offsets in bytes fit
  const ulpsum_array *operands[OPERAND_COUNT] = {&given->values, &given->weights, &given->mask};
  size_t row_major[OPERAND_COUNT], values = 1; // ignoring empty axes
  size_t results = 1;
  for (int k = 0; k < OPERAND_COUNT; k++) {
    r->first[k] = (const char *)operands[k]->data;
    row_major[k] = operand_bytes(r, k);
  }
  r->kept.dims = r->summed.dims = 0;
  r->kept.count = r->summed.count = r->outputs = r->output_step = 1;
  for (int back = 1; back <= given->values.dims; back++) {
    const int d = given->values.dims - back;
    const bool is_summed = given->axes >> d & 1;
    walk *w = is_summed ? &r->summed : &r->kept;
    axis a = {given->values.shape[d], {0, 0, 0}, is_summed ? 0 : results};
    const bool is_grouped = is_summed && r->grouping.kind;
    if (is_grouped) {
      r->outputs = has_groups(r->grouping.kind) ? r->grouping.groups : a.length;
      r->output_step = results;
    }
    const size_t outputs = is_grouped ? r->outputs : is_summed ? 1 : a.length;
    results *= outputs;
    if (__builtin_mul_overflow(values, MAX(MAX(a.length, outputs), (size_t)1), &values) ||
        values > most_values)
      return ULPSUM_BAD_AXES;
    w->count *= a.length;
    for (int k = 0; k < OPERAND_COUNT; k++)
      a.stride[k] = stride_of(operands[k], back, &row_major[k]);
    if (is_summed && !is_grouped && a.stride[THE_VALUES] < 0 && a.length)
      reverse_axis(r, &a);
    if (a.length > 1)
      insert_axis(w, a);
  }
  join_axes(&r->kept, unit_axis(r));
  join_axes(&r->summed, unit_axis(r));
  return r->first[THE_VALUES] || !r->kept.count || !r->summed.count ? ULPSUM_OK : ULPSUM_NULL_POINTER;
}

static inline ulpsum_status make_reduction(const ulpsum_reduction *given, const ulpsum_options *options,
                                           reduction *r) {
  ulpsum_status status = check_description(given);
  if (!status)
    status = check_grouping(given);
  if (status)
    return status;
  r->grouping = given->grouping;
  r->offsets = given->grouping.keys;
  r->order = NULL;
  r->type = given->values.type;
  r->weight_type = given->weights.data ? given->weights.type : r->type;
  r->skips_nan = given->skip_nan;
  ulpsum_options plan;
  status = make_exact_plan(term_type(r), options, &plan);
  r->threads = plan.threads;
  if (!status)
    status = make_formula(given->statistic, given->weights.data, given->ddof, plan.result, &r->finish);
  return status ? status : make_walks(given, r);
}

// The description behind one of the short entries. A null array is refused later, as one with no shape.
static inline ulpsum_reduction describe(ulpsum_statistic statistic, const ulpsum_array *values,
                                        uint64_t axes) {
  ulpsum_reduction given;
  memset(&given, 0, sizeof given);
  given.statistic = statistic;
  given.values.dims = 1;
  if (values)
    given.values = *values;
  given.axes = axes;
  return given;
}

// All that an accumulator takes from a description.
static inline ulpsum_status make_accumulation(const ulpsum_reduction *given, bool holds_products,
                                              const ulpsum_options *options, reduction *r) {
  if (!given)
    return ULPSUM_NULL_POINTER;
  if (given->weights.data && !holds_products)
    return ULPSUM_OTHER_TERMS;
  if (given->grouping.kind)
    return ULPSUM_BAD_GROUPING;
  ulpsum_reduction whole = *given;
  whole.statistic = holds_products && !given->weights.data ? ULPSUM_VAR : ULPSUM_MEAN;
  whole.axes = ULPSUM_ALL_AXES;
  whole.ddof = 0;
  return make_reduction(&whole, options, r);
}
