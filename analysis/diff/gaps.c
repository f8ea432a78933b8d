#include "analysis/diff/gaps.h"

static void measure_block(const examination *e, const block *values, measures *out) {
  ruler by = ruler_for(&e->found, values, least_normal_of(e->arithmetic));
  double slack[BLOCK_ROOM];
  if (e->signs.has_digits) {
    memset(slack, 0, sizeof slack);
    for (size_t i = 0; i < values->n; i++)
      if (values->a[i] != values->b[i])
        slack[i] = printing_error(e->signs.format[0], values->a[i]) +
                   printing_error(e->signs.format[1], values->b[i]);
    by.slack = slack;
  }
  diff_loops_here()->measure(values, &by, out);
}

typedef struct {
  examination *e;
  comparison *c;
  pick *next_pick;
  measures measured;
  int64_t ulps[BLOCK_ROOM];
} second_reading;

static difference difference_at(const second_reading *r, const block *values, size_t i) {
  return (difference){.index = r->e->origin + (values->first + i) * r->e->stride,
                      .a = values->a[i],
                      .b = values->b[i],
                      .imaginary = values->imaginary[i],
                      .ulps = ulps_as_double(r->ulps[i]),
                      .excess = r->measured.relative[i] / epsilon_of(r->e->arithmetic)};
}

// What a gap over its scale must exceed to be among the worst.
static double entry_mark(const second_reading *r) {
  const comparison *c = r->c;
  return c->worst_count < WORST_PLACES ? -1
                                       : c->worst[WORST_PLACES - 1].excess * epsilon_of(r->e->arithmetic);
}

static void note_worst(second_reading *r, const block *values) {
  comparison *c = r->c;
  const double *relative = r->measured.relative;
  double mark = entry_mark(r);
  for (size_t i = 0; i < values->n && r->measured.largest_relative > mark; i++) {
    if (relative[i] <= mark || is_same(values->a[i], values->b[i]))
      continue;
    const difference d = difference_at(r, values, i);
    size_t at = MIN(c->worst_count, WORST_PLACES - 1);
    for (c->worst_count = at + 1; at && d.excess > c->worst[at - 1].excess; at--)
      c->worst[at] = c->worst[at - 1];
    c->worst[at] = d;
    mark = entry_mark(r);
  }
  pick *worst = &r->e->worst;
  for (size_t i = 0; r->measured.largest_relative > worst->relative; i++)
    if (relative[i] == r->measured.largest_relative)
      *worst = (pick){values->first + i, values->a[i],         values->b[i],
                      values->size[i],   r->measured.scale[i], relative[i]};
}

static void note_block(void *context, const block *values) {
  second_reading *r = context;
  const sample *drawn = &r->e->found.drawn;
  const pick *last_pick = drawn->picks + drawn->count;
  const size_t end = values->first + values->n;
  if (!values->differing && (r->next_pick == last_pick || r->next_pick->index >= end))
    return;
  measure_block(r->e, values, &r->measured);
  for (; r->next_pick < last_pick && r->next_pick->index < end; r->next_pick++) {
    r->next_pick->scale = r->measured.scale[r->next_pick->index - values->first];
    r->next_pick->relative = r->measured.relative[r->next_pick->index - values->first];
  }
  if (!values->differing)
    return;
  r->e->largest_gap = fmax(r->e->largest_gap, r->measured.largest_gap);
  const bool is_one_type = r->e->pair.sides[0]->t->type == r->e->pair.sides[1]->t->type;
  const int64_t most =
      diff_loops_here()->count_ulps(values, r->c->ulp_type, is_one_type, &r->c->gaps, r->ulps);
  for (size_t i = 0; ulps_as_double(most) > r->c->largest.ulps; i++)
    if (r->ulps[i] == most && !is_same(values->a[i], values->b[i]))
      r->c->largest = difference_at(r, values, i);
  note_worst(r, values);
}

void measure_gaps(examination *e, comparison *c) {
  second_reading r;
  r.e = e;
  r.c = c;
  r.next_pick = e->found.drawn.picks;
  if (!c->worst_count)
    c->largest.ulps = -1; // values of a wider type can differ by no ulps of the narrower
  for_each_block(&e->pair, note_block, &r);
}

typedef struct {
  const examination *e;
  double limit;
  region *beyond;
} third_reading;

static void locate_in_block(void *context, const block *values) {
  const third_reading *r = context;
  if (!values->differing)
    return;
  measures measured;
  measure_block(r->e, values, &measured);
  size_t offsets[BLOCK], count = 0;
  for (size_t i = 0; i < values->n && measured.largest_relative > r->limit; i++) {
    offsets[count] = i * r->e->stride;
    count += measured.relative[i] > r->limit;
  }
  add_to_region(r->beyond, r->e->whole, r->e->origin + values->first * r->e->stride, offsets, count);
}

void locate_gaps(examination *e, double limit, region *beyond) {
  for_each_block(&e->pair, locate_in_block, &(third_reading){e, limit, beyond});
}
