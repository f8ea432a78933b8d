#include <stdlib.h>

#include "analysis/audit/tests.h"
#include "analysis/clock.h"

enum { MAX_LENGTHS = 600, PATIENCE_SECONDS = 20, RUNS = 30 };
#define UNIT 0.25 // a fraction, which an integer accumulator would drop

typedef struct {
  double all[MAX_LENGTHS];
  size_t count;
} lengths;

static void add_around(lengths *l, size_t edge) {
  for (size_t n = edge - 1; n <= edge + 1 && n <= LONGEST; n++)
    l->all[l->count++] = (double)n;
}

// Around the sizes of warps, blocks and tiles, and of the grids that fill common GPUs.
static lengths likely_edges(void) {
  static const size_t processors[] = {80, 108, 132};
  lengths l = {{LONGEST}, 1};
  for (size_t edge = 2; edge < 130; edge += 3)
    add_around(&l, edge);
  for (size_t edge = 160; edge <= 1024; edge += 32)
    add_around(&l, edge);
  for (size_t power = 1024; power <= LONGEST; power *= 2) {
    add_around(&l, power);
    add_around(&l, power + power / 2);
  }
  for (size_t power = 1000; power <= LONGEST; power *= 10)
    add_around(&l, power);
  for (size_t k = 0; k < LENGTH(processors); k++)
    add_around(&l, processors[k] * 2048);
  qsort(l.all, l.count, sizeof *l.all, by_value);
  return l;
}

static uint64_t digest(const prober *p) {
  uint64_t sum = 0;
  for (size_t i = 0; i < p->n; i++)
    sum += load_bits(p->x, i, p->type) * (2 * i + 1);
  return sum;
}

// Makes up to that many calls on the same values, and keeps the first that is wrong.
static bool is_wrong_at(prober *p, size_t n, int runs, wrong_sum *w) {
  make_array(p, n, 0);
  const double wanted = set_exact_values(p, 0, n, UNIT);
  const uint64_t before = digest(p);
  for (int run = 0; run < runs; run++) {
    const double got = call(p);
    const bool changes_input = !run && digest(p) != before;
    if (is_refused(p))
      return false;
    if (got == wanted && !changes_input)
      continue;
    *w = (wrong_sum){.is_found = true, .n = n, .got = got, .wanted = wanted, .changes_input = changes_input};
    w->varies = run > 0;
    for (int again = 0; again < RUNS && !w->varies && !changes_input; again++)
      w->varies = !is_same(call(p), got) && !is_refused(p);
    return true;
  }
  return false;
}

// Tries the first few lengths after the last right one, and then halves the rest.
static void shorten(prober *p, size_t right, wrong_sum *w) {
  for (int tries = 0; right + 1 < w->n; tries++) {
    const size_t n = tries < 32 ? right + 1 : right + (w->n - right) / 2;
    if (!is_wrong_at(p, n, 1, w))
      right = n;
  }
}

void try_lengths(prober *p, audit *a) {
  static const size_t repeated[] = {1000, 4097, 100003, 1048579};
  const lengths edges = likely_edges();
  const double deadline = wall_seconds() + PATIENCE_SECONDS;
  for (const double *edge = edges.all; edge < edges.all + edges.count; edge++) {
    const size_t n = (size_t)*edge;
    if (n == a->longest)
      continue;
    if (is_wrong_at(p, n, 1, &a->wrong))
      shorten(p, a->longest, &a->wrong);
    if (a->wrong.is_found || is_refused(p))
      return;
    a->longest = n;
    a->lengths++;
    if (wall_seconds() > deadline)
      break;
  }
  for (size_t k = 0; k < LENGTH(repeated) && repeated[k] <= a->longest / 4; k++)
    if (is_wrong_at(p, repeated[k], RUNS, &a->wrong))
      return;
}
