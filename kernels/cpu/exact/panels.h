// Encloses the totals of WIDTH results at once, from a short run of their terms.
#pragma once

#include "algorithms/exact/running.h"
#include "kernels/api/reduction.h"

// `count` results, over n > 0 terms each.
typedef struct {
  const char *first[OPERAND_COUNT];
  const ptrdiff_t *apart;          // for each operand, from one result to the next
  ptrdiff_t stride[OPERAND_COUNT]; // and from one term to the next
  size_t count, n;
  const uint32_t *order; // if not null, term i lies order[i] strides on
} panel;

INLINE const char *term_in(const panel *p, int operand, size_t i) {
  return p->first[operand] + (ptrdiff_t)(p->order ? p->order[i] : i) * p->stride[operand];
}

// How a panel is read and added. These are constants wherever speed matters.
typedef struct {
  terms kind;
  bool precise, skips_nan, has_mask;
  ulpsum_type type, weight_type;
} recipe;

INLINE recipe plain_recipe(ulpsum_type t) { return (recipe){VALUES, t == ULPSUM_F64, false, false, t, t}; }

typedef struct {
  running totals;
  real smallest, skipped;
} lane_state;

INLINE lane_state start_lanes(real shift) {
  return (lane_state){start_running(), smaller_size(shift, splat(INFINITY)), splat(0)};
}

INLINE lane_state take_plain(lane_state s, real x, ulpsum_type t) {
  s.totals.sum = add_value(s.totals.sum, x, t == ULPSUM_F64);
  s.smallest = smaller_size(x, s.smallest);
  return s;
}

INLINE enclosed_totals enclose_lanes(lane_state s, size_t steps, recipe how) {
  const ulpsum_type type = common_type(how.type, how.weight_type);
  if (!how.precise)
    s.totals = (running){bank(s.totals.sum, true), bank(s.totals.products, true)};
  enclosed_totals t = enclose_running(s.totals, how.kind, growth_after(steps, how.precise), s.smallest,
                                      type_precision(type), type == ULPSUM_F64);
  t.skipped = s.skipped;
  return t;
}

// Term i of each result.
INLINE real load_across(const panel *p, int operand, size_t i, bool together, ulpsum_type t) {
  const char *x = term_in(p, operand, i);
  return together ? load(x, 0, t) : load_strided(x, p->apart[operand], p->count, t);
}

INLINE real load_any(const panel *p, int operand, size_t i, ulpsum_type type) {
  const bool together = p->count >= WIDTH && p->apart[operand] == (ptrdiff_t)type_bytes(type);
  WITH_TYPE(type, return load_across(p, operand, i, together, TYPE));
}

INLINE truth is_masked(const panel *p, size_t i) {
  const char *mask = term_in(p, THE_MASK, i);
  VECTOR_OF(int8_t, WIDTH) bytes = {0};
  if (p->count >= WIDTH && p->apart[THE_MASK] == 1)
    memcpy(&bytes, mask, sizeof bytes);
  else
    for (size_t l = 0; l < WIDTH; l++)
      bytes[l] = (int8_t)mask[(ptrdiff_t)MIN(l, p->count - 1) * p->apart[THE_MASK]];
  return widen_bytes(bytes) == 0;
}

// Lanes run across the results of a plain sum, which are neighbours in memory if `together`.
INLINE enclosed_totals plain_across(const panel *p, bool together, ulpsum_type t) {
  const real first = load_across(p, THE_VALUES, 0, together, t);
  lane_state s = start_lanes(first);
  *(t == ULPSUM_F64 ? &s.totals.sum.head : &s.totals.sum.tail) = first;
  s.totals.sum.size = absolute(first);
  for (size_t i = 1; i < p->n; i++)
    s = take_plain(s, load_across(p, THE_VALUES, i, together, t), t);
  return enclose_lanes(s, p->n, plain_recipe(t));
}

// A term of any reduction in each lane.
typedef struct {
  real x, weight;
  truth is_out;
} lane_terms;

INLINE lane_state take_any(lane_state s, lane_terms t, real shift, recipe how) {
  if (how.skips_nan || how.has_mask) {
    t.x = pick(t.is_out, how.kind == MOMENTS ? shift : splat(-0.0), t.x);
    t.weight = pick(t.is_out, splat(0), t.weight);
    s.skipped += pick(t.is_out, splat(1), splat(0));
  }
  s.totals = take_terms(s.totals, t.x, t.weight, shift, how.kind, how.precise);
  s.smallest = smaller_size(t.x, has_weights(how.kind) ? smaller_size(t.weight, s.smallest) : s.smallest);
  return s;
}

// Lanes run across the results of any reduction. If `together`, there is a whole vector of them, whose values
// and weights are of one type and neighbours in memory.
INLINE enclosed_totals any_across(const panel *p, real shift, bool together, recipe how) {
  lane_state s = start_lanes(shift);
  for (size_t i = 0; i < p->n; i++) {
    lane_terms t = {together ? load_across(p, THE_VALUES, i, true, how.type)
                             : load_any(p, THE_VALUES, i, how.type),
                    splat(0),
                    {0}};
    if (has_weights(how.kind))
      t.weight = together ? load_across(p, THE_WEIGHTS, i, true, how.type)
                          : load_any(p, THE_WEIGHTS, i, how.weight_type);
    if (how.skips_nan)
      t.is_out = is_nan(t.x);
    if (how.has_mask)
      t.is_out |= is_masked(p, i);
    s = take_any(s, t, shift, how);
  }
  return enclose_lanes(s, p->n, how);
}

// Lanes run along one result's n > 0 contiguous values.
INLINE lane_state plain_row(const char *x, size_t n, route way, ulpsum_type t) {
  enum { STEP = 2 * WIDTH };
  const size_t whole = (n - 1) / WIDTH * WIDTH;
  lane_state s = take_plain(start_lanes(splat(0)), load_last(x, n, t), t);
  size_t i = 0;
  for (; i + STEP <= whole; i += STEP) {
    if (way == FAR_IN_STREAMS)
      prefetch(offset_by(x, i, t), STEP * type_bytes(t));
    const real a = load(x, i, t), b = load(x, i + WIDTH, t);
    const running_total before = s.totals.sum;
    s = take_plain(take_plain(s, a, t), b, t);
    s.totals.sum.size = before.size + (absolute(a) + absolute(b)); // shorter chains
    if (t != ULPSUM_F64)
      s.totals.sum.tail = before.tail + (a + b);
  }
  return i < whole ? take_plain(s, load(x, i, t), t) : s;
}

// The lower lanes of each pair at that distance end with the pair's merge in a, and the upper with that in b.
INLINE lane_state merge_pairs(lane_state a, lane_state b, int distance, ulpsum_type t) {
  const truth upper = (lane_numbers() & distance) != 0;
#define OWN(field) pick(upper, b.field, a.field)
#define OTHER(field) swap_lanes(pick(upper, a.field, b.field), distance)
  running_total sum = {OWN(totals.sum.head), OWN(totals.sum.tail) + OTHER(totals.sum.tail), splat(0)};
  if (t == ULPSUM_F64)
    sum = add_value(sum, OTHER(totals.sum.head), true);
  sum.size = OWN(totals.sum.size) + OTHER(totals.sum.size);
  a.smallest = smaller(OWN(smallest), OTHER(smallest));
  a.totals.sum = sum;
  return a;
}

// Merges each row's lanes while transposing, so that lane l ends with the whole of row l.
INLINE enclosed_totals plain_along(const panel *p, route way, ulpsum_type t) {
  lane_state row[WIDTH];
  for (size_t r = 0; r < WIDTH; r++)
    row[r] = r < p->count
                 ? plain_row(p->first[THE_VALUES] + (ptrdiff_t)r * p->apart[THE_VALUES], p->n, way, t)
                 : start_lanes(splat(0));
  UNROLL
  for (int level = 1; level <= __builtin_ctz(WIDTH); level++) {
    UNROLL
    for (int r = 0; r < WIDTH >> level; r++)
      row[r] = merge_pairs(row[r], row[r + (WIDTH >> level)], WIDTH >> level, t);
  }
  return enclose_lanes(row[0], p->n / WIDTH + WIDTH, plain_recipe(t));
}
