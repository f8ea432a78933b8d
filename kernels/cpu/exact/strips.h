// Encloses the totals of a strip of neighbouring results. Its terms are walked a panel at a time, and each
// panel's totals are merged into the strip's.
#pragma once

#include "kernels/cpu/exact/columns.h"
#include "kernels/cpu/kernels.h"

enum { STRIP = 1024, STRIP_VECTORS = STRIP / WIDTH };

// After plain additions have rounded, so many panels do without them.
enum { PAUSED_PANELS = 7 };

typedef struct {
  const reduction *r;
  void *results;
  recipe how;
  route way;
  bool along;        // lanes run along each result's values
  bool long_rows;    // each result repays being found alone
  size_t stacked;    // rows that count as one, side by side
  size_t panel_rows; // terms of each result in a panel
  size_t strip, strips_per_run;
} axes_job;

typedef struct {
  position at;
  size_t count;
  size_t begin, end; // the terms of each result
} strip;

// Apart, so that a plain sum touches only the first.
typedef struct {
  enclosure sum[STRIP_VECTORS], products[STRIP_VECTORS];
  real skipped[STRIP_VECTORS];
  bool is_written; // the results are, so no totals were kept
} strip_totals;

INLINE enclosed_totals totals_at(const strip_totals *all, size_t v, terms kind, bool is_plain_sum) {
  enclosed_totals t = no_totals();
  if (has_sum(kind))
    t.sum = all->sum[v];
  if (has_products(kind))
    t.products = all->products[v];
  if (!is_plain_sum)
    t.skipped = all->skipped[v];
  return t;
}

INLINE void put_totals(strip_totals *all, size_t v, enclosed_totals t, terms kind, bool is_plain_sum) {
  if (has_sum(kind))
    all->sum[v] = t.sum;
  if (has_products(kind))
    all->products[v] = t.products;
  if (!is_plain_sum)
    all->skipped[v] = t.skipped;
}

INLINE enclosed_totals only_where(truth lanes, enclosed_totals t) {
  const enclosed_totals none = no_totals();
  return (enclosed_totals){pick_enclosure(lanes, t.sum, none.sum),
                           pick_enclosure(lanes, t.products, none.products),
                           pick(lanes, t.skipped, none.skipped)};
}

// A panel for each of a strip's results, and where their totals go.
typedef struct {
  const axes_job *job;
  strip s;
  panel p;
  strip_totals *known;
  bool is_first; // nothing is known yet
} pass;

INLINE void note_totals(const pass *w, size_t i, enclosed_totals t, terms kind, bool is_plain_sum) {
  if (w->p.count - i < WIDTH)
    t = only_where(lane_numbers() < (int64_t)(w->p.count - i), t);
  if (!w->is_first)
    t = merge_totals(totals_at(w->known, i / WIDTH, kind, is_plain_sum), t, kind);
  put_totals(w->known, i / WIDTH, t, kind, is_plain_sum);
}

// A panel with no gaps is a walk up the array. In any other, the rows are streams enough.
INLINE bool is_flat(const pass *w, size_t bytes) {
  const ptrdiff_t apart = w->p.apart[THE_VALUES], stride = w->p.stride[THE_VALUES];
  return w->job->way != NEAR && !w->p.order &&
         (apart == (ptrdiff_t)bytes ? stride == apart * (ptrdiff_t)w->p.count
                                    : apart == stride * (ptrdiff_t)w->p.n);
}

INLINE const char *prefetch_up_to(const char *fetched, const char *end) {
  for (; fetched < end; fetched += (size_t)STREAMS * CACHE_LINE)
    prefetch(fetched, (size_t)STREAMS * CACHE_LINE);
  return fetched;
}

INLINE void pass_plainly(const pass *w, ulpsum_type t) {
  panel p = w->p;
  const ptrdiff_t apart = p.apart[THE_VALUES];
  const bool together = apart == (ptrdiff_t)type_bytes(t), along = w->job->along && p.n >= WIDTH;
  const size_t panel_bytes = !along && is_flat(w, type_bytes(t)) ? p.n * WIDTH * type_bytes(t) : 0;
  const char *fetched = p.first[THE_VALUES], *passed = fetched;
  p.apart = &apart;
  for (size_t i = 0; i < w->p.count; i += WIDTH, p.first[THE_VALUES] += WIDTH * apart) {
    fetched = prefetch_up_to(fetched, passed += panel_bytes);
    p.count = w->p.count - i;
    panel whole = p;
    whole.count = WIDTH;
    const enclosed_totals found = along             ? plain_along(&p, w->job->way, t)
                                  : p.count < WIDTH ? plain_across(&p, false, t)
                                  : together        ? plain_across(&whole, true, t)
                                                    : plain_across(&whole, false, t);
    note_totals(w, i, found, VALUES, true);
  }
}

// Whether the panel has all the terms of plain sums, which fill whole vectors of neighbouring results.
INLINE bool is_all(const pass *w, ulpsum_type t) {
  const reduction *r = w->job->r;
  return !r->grouping.kind && w->p.n == r->summed.count && w->p.count % WIDTH == 0 &&
         r->kept.loop[0].step == 1 && r->finish.below == JUST_ONE &&
         r->finish.result == default_accumulator(t);
}

INLINE bool pass_unflagged(const pass *w, ulpsum_type t) {
  partial sums[STRIP_VECTORS + 1];
  if (!looks_compact(term_in(&w->p, THE_VALUES, 0), t) || !sum_columns_if_unflagged(sums, &w->p, t))
    return false;
  note_path(PATH_UNFLAGGED);
  if (is_all(w, t)) { // an exact pair is rounded by one subtraction, and an exact double by one conversion
    char *results = (char *)w->job->results + w->s.at.result * type_bytes(default_accumulator(t));
    for (size_t i = 0; i < w->p.count; i += WIDTH)
      store(results, i, default_accumulator(t),
            sums[i / WIDTH].sum - (t == ULPSUM_F64 ? sums[i / WIDTH].excess : splat(0)));
    w->known->is_written = true;
    return true;
  }
  enclosed_totals found = no_totals();
  for (size_t i = 0; i < w->p.count; i += WIDTH) {
    found.sum.head = sums[i / WIDTH].sum;
    if (t == ULPSUM_F64)
      found.sum.tail = -sums[i / WIDTH].excess;
    note_totals(w, i, found, VALUES, true);
  }
  return true;
}

// For results i to i + WIDTH - 1 of the strip: the first value, if that counts and is finite.
INLINE real first_values(const pass *w, size_t i) {
  const reduction *r = w->job->r;
  const position at = advance(member_at(r, w->s.at, w->s.begin), &r->kept.loop[0], i);
  panel p = {.apart = r->kept.loop[0].stride, .count = w->s.count - i};
  for (int k = 0; k < OPERAND_COUNT; k++)
    p.first[k] = r->first[k] ? r->first[k] + at.bytes[k] : NULL;
  const real x = load_any(&p, THE_VALUES, 0, r->type);
  return pick((absolute(x) < INFINITY) & (r->first[THE_MASK] ? ~is_masked(&p, 0) : ~(truth){0}), x, splat(0));
}

INLINE void pass_with(const pass *w, terms kind, bool precise) {
  recipe how = w->job->how;
  how.kind = kind;
  how.precise = precise;
  panel p = w->p;
  const size_t panel_bytes = is_flat(w, type_bytes(how.type)) ? p.n * WIDTH * type_bytes(how.type) : 0;
  const char *fetched = p.first[THE_VALUES], *passed = fetched;
  // The usual type for this precision gets a loop of its own.
  recipe usual = how;
  usual.type = usual.weight_type = precise ? ULPSUM_F64 : ULPSUM_F32;
  const bool is_usual = how.type == usual.type && how.weight_type == usual.type && !p.order &&
                        lies_together(w->job->r, THE_VALUES, w->job->r->kept.loop) &&
                        lies_together(w->job->r, THE_WEIGHTS, w->job->r->kept.loop);
  for (size_t i = 0; i < w->p.count; i += WIDTH) {
    fetched = prefetch_up_to(fetched, passed += panel_bytes);
    p.count = w->p.count - i;
    for (int k = 0; k < OPERAND_COUNT; k++)
      p.first[k] = w->p.first[k] ? w->p.first[k] + (ptrdiff_t)i * p.apart[k] : NULL;
    const real shift = kind == MOMENTS ? first_values(w, i) : splat(0);
    panel whole = p;
    whole.count = WIDTH;
    whole.order = NULL;
    const enclosed_totals found = is_usual && p.count >= WIDTH ? any_across(&whole, shift, true, usual)
                                                               : any_across(&p, shift, false, how);
    note_totals(w, i, found, kind, false);
  }
}

static __attribute__((noinline)) void make_plain_pass(const pass *w) {
  WITH_TYPE(w->job->r->type, pass_plainly(w, TYPE));
}

static __attribute__((noinline)) bool try_unflagged_pass(const pass *w) {
  const reduction *r = w->job->r;
  if (!is_plain(r) || !lies_together(r, THE_VALUES, &r->kept.loop[0]) || w->p.count < WIDTH ||
      w->p.count * w->p.n < MIN_FLAGGED_VALUES || !ulps_inexact_flag_works())
    return false;
  WITH_TYPE(r->type, return pass_unflagged(w, TYPE));
}

static __attribute__((noinline)) void make_other_pass(const pass *w) {
#define PASS_CASE(KIND)                                                                                      \
  case KIND: w->job->how.precise ? pass_with(w, KIND, true) : pass_with(w, KIND, false); break;
  switch (w->job->how.kind) {
    PASS_CASE(VALUES) PASS_CASE(SQUARES) PASS_CASE(MOMENTS) PASS_CASE(PRODUCTS) PASS_CASE(WEIGHTED)
  }
}

INLINE enclosure lane_of(enclosure e, size_t l) {
  return make_enclosure(splat(e.head[l]), splat(e.tail[l]), splat(e.error[l]));
}

// Stacked rows leave column c's totals in lanes c, c + columns and so on. This merges them into lane c.
static void unstack(const axes_job *job, strip_totals *known, size_t columns) {
  const terms kind = job->how.kind;
  const bool plain = is_plain(job->r);
  for (size_t from = columns; from < columns * job->stacked; from++) {
    const enclosed_totals all = totals_at(known, from / WIDTH, kind, plain);
    const size_t l = from % WIDTH, to = from % columns;
    const enclosed_totals one = {lane_of(all.sum, l), lane_of(all.products, l), splat(all.skipped[l])};
    const enclosed_totals moved = only_where(lane_numbers() == (int64_t)(to % WIDTH), one);
    put_totals(known, to / WIDTH, merge_totals(totals_at(known, to / WIDTH, kind, plain), moved, kind), kind,
               plain);
  }
}

static void clear_totals(const axes_job *job, strip_totals *known, size_t count) {
  for (size_t v = 0; v < ceil_div(count, WIDTH); v++)
    put_totals(known, v, no_totals(), job->how.kind, is_plain(job->r));
}

// Sets `known` from terms [begin, end) of each of the strip's results.
static void enclose_strip(const axes_job *job, strip s, size_t begin, size_t end, strip_totals *known) {
  const reduction *r = job->r;
  const axis *inner = &r->summed.loop[0];
  pass w = {job, s, {.apart = r->kept.loop[0].stride}, known, .is_first = job->stacked == 1 && begin < end};
  known->is_written = false;
  if (!w.is_first)
    clear_totals(job, known, s.count * job->stacked);
  for (size_t pause = 0; begin < end; w.is_first = false) {
    const size_t left = MIN(end - begin, inner->length - begin % inner->length),
                 stacked = MIN(job->stacked, left);
    const position at = r->order ? s.at : locate(s.at, &r->summed, begin, 0);
    w.p.order = r->order ? r->order + begin : NULL;
    for (int k = 0; k < OPERAND_COUNT; k++) {
      w.p.first[k] = r->first[k] ? r->first[k] + at.bytes[k] : NULL;
      w.p.stride[k] = inner->stride[k] * (ptrdiff_t)stacked;
    }
    w.p.count = s.count * stacked;
    w.p.n = MIN(left / stacked, FLAGGED_ROWS);
    if (pause || !try_unflagged_pass(&w)) {
      pause = pause ? pause - 1 : PAUSED_PANELS;
      w.p.n = MIN(left / stacked, job->panel_rows);
      (is_plain(r) ? make_plain_pass : make_other_pass)(&w);
    }
    begin += w.p.n * stacked;
  }
  unstack(job, known, s.count);
}
