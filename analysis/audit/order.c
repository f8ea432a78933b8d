// Reveals the order of additions, as Xie and others' FPRev does. Among ones, a huge value swallows whatever
// is added to it until it meets its negative. So the sum counts the ones outside the subtree where they meet.
#include <stdlib.h>

#include "analysis/audit/tests.h"

// Tiny ones for f16, whose range leaves little room above.
static double unit_of(ulpsum_type type) { return type == ULPSUM_F16 ? ldexp(1, type_least(type)) : 1; }

// How many values the first sum that holds both has, or 0 for an answer that is no count.
static size_t meeting_size(prober *p, size_t i, size_t j) {
  const double unit = unit_of(p->type), huge = ldexp(1, type_bias(p->type) - (p->type != ULPSUM_F16) * 8);
  set_value(p, i, huge);
  set_value(p, j, -huge);
  const double outside = call(p) / unit;
  set_value(p, i, unit);
  set_value(p, j, unit);
  return outside >= 0 && outside + 2 <= (double)p->n && outside == trunc(outside) ? p->n - (size_t)outside
                                                                                  : 0;
}

// One addition on the way from the first value to the result: `size` more values join it.
typedef struct {
  size_t size, nearest, furthest;
} addition;

// Indexed by the size of the sum that results. Returns whether the sizes fit a tree.
static bool trace_path(prober *p, bool is_mirrored, addition *by_size) {
  const size_t n = p->n;
  memset(by_size, 0, (n + 1) * sizeof *by_size);
  for (size_t j = 1; j < n; j++) {
    addition *joined = &by_size[is_mirrored ? meeting_size(p, n - 1, n - 1 - j) : meeting_size(p, 0, j)];
    joined->nearest = joined->size++ ? joined->nearest : j;
    joined->furthest = j;
  }
  bool fits = !by_size[0].size;
  for (size_t size = 2, held = 1; size <= n; size++) {
    held += by_size[size].size;
    fits &= !by_size[size].size || held == size;
  }
  return fits;
}

typedef struct {
  const addition *next, *end;
  size_t held, reach; // how many values the sum has so far, and the last of them
} path;

static bool is_about(size_t size, size_t wanted) {
  return size + wanted / 8 >= wanted && size <= wanted + wanted / 8;
}

// Whether parts of the size of the sum so far come one after another. The last may be short.
static bool starts_a_loop(const path *w) {
  const addition *a = w->next;
  return a + 1 < w->end && is_about(a[0].size, w->held) &&
         (is_about(a[1].size, w->held) || (a + 2 == w->end && a[1].size < w->held));
}

static bool continues(const stage *s, const path *w) {
  const addition *a = w->next;
  const bool doubles = a->size == w->held && !starts_a_loop(w);
  switch (s->how) {
  case ONE_BY_ONE: return is_about(a->size, s->size) || (a + 1 == w->end && a->size < s->size);
  case HALVES: return doubles && 2 * a->nearest == a[-1].nearest;
  case NEIGHBOURS: return doubles && a->nearest == 2 * a[-1].nearest;
  default: return !is_about(a->size, w->held);
  }
}

static joining joining_at(const path *w) {
  const addition *a = w->next;
  if (starts_a_loop(w))
    return ONE_BY_ONE;
  if (!is_about(a->size, w->held))
    return UNEVEN;
  const bool doubles_again = a + 1 < w->end && a[1].size == 2 * w->held;
  if (doubles_again && 2 * a[1].nearest == a->nearest)
    return HALVES;
  return doubles_again && a[1].nearest == 2 * a->nearest ? NEIGHBOURS : ONE_BY_ONE;
}

static stage next_stage(path *w) {
  stage s = {joining_at(w), 1, w->held, w->next->nearest, w->next->nearest < w->reach};
  do {
    s.stride = w->next->nearest == s.parts * s.stride ? s.stride : 0;
    s.parts += s.how == HALVES || s.how == NEIGHBOURS ? s.parts : 1;
    w->held += w->next->size;
    w->reach = MAX(w->reach, w->next->furthest);
    w->next++;
  } while (w->next < w->end && continues(&s, w));
  return s;
}

static void find_stages(addition *by_size, revealed_order *order) {
  size_t count = 0;
  for (size_t size = 2; size <= order->n; size++)
    if (by_size[size].size)
      by_size[count++] = by_size[size];
  path w = {by_size, by_size + count, 1, 0};
  while (w.next < w.end && order->stage_count < MAX_STAGES)
    order->stages[order->stage_count++] = next_stage(&w);
  if (w.next < w.end)
    order->stages[MAX_STAGES - 1].how = UNEVEN;
}

static bool find_meetings(prober *p, revealed_order *order) {
  make_array(p, DRAWN_VALUES, unit_of(p->type));
  bool fits = true;
  for (size_t i = 0; i < DRAWN_VALUES; i++) {
    for (size_t j = i + 1; j < DRAWN_VALUES; j++)
      order->meeting[i][j] = order->meeting[j][i] = (uint8_t)meeting_size(p, i, j);
    for (size_t j = 0; j < DRAWN_VALUES; j++) {
      size_t inside = 0;
      for (size_t k = 0; k < DRAWN_VALUES; k++)
        inside += order->meeting[i][k] <= order->meeting[i][j];
      fits &= i == j || inside == order->meeting[i][j];
    }
  }
  return fits;
}

void reveal_order(prober *p, size_t n, revealed_order *order) {
  order->n = n;
  order->is_drawn = find_meetings(p, order);
  addition *by_size = malloc((n + 1) * sizeof *by_size);
  if (!by_size)
    return;
  make_array(p, n, unit_of(p->type));
  order->is_tree = trace_path(p, false, by_size);
  order->is_exact = by_size[2].size == n - 1;
  order->is_mirrored = order->is_tree && by_size[n].size == n - 1; // the first value comes last
  if (order->is_mirrored)
    order->is_tree = trace_path(p, true, by_size);
  if (order->is_tree)
    find_stages(by_size, order);
  free(by_size);
}
