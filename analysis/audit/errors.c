// How the subject fares on data that rounds.
#include <stdlib.h>

#include "analysis/audit/tests.h"
#include "analysis/explain/facts.h"

enum { RUNS = 20, SEEDS = 5 };

// The sum of more f16 values would overflow.
static size_t longest_uniform(const audit *a) {
  return MIN(a->longest, a->type == ULPSUM_F16 ? 1 << 16 : LONGEST);
}

// Values of both signs leave a small sum, in which a change of order shows.
void count_answers(prober *p, audit *a) {
  make_uniform_array(p, MIN(longest_uniform(a), 1 << 20));
  for (size_t i = p->n / 2; i < p->n; i++)
    store_bits(p->x, i, p->type, load_bits(p->x, i, p->type) | sign_bit(p->type));
  double seen[RUNS];
  for (a->runs = 0; a->runs < RUNS; a->runs++) {
    seen[a->answers] = call(p);
    int first = 0;
    while (!is_same(seen[first], seen[a->answers]))
      first++;
    a->answers += first == a->answers;
  }
}

static double median(double values[SEEDS]) {
  qsort(values, SEEDS, sizeof *values, by_value);
  return values[SEEDS / 2];
}

static ulpsum_status measure_row(prober *p, audit *a, error_row *row) {
  double ulps[SEEDS], by_method[METHOD_COUNT][SEEDS];
  for (int seed = 0; seed < SEEDS; seed++) {
    make_uniform_array(p, row->n);
    const sum_facts facts = find_facts(&(table){.data = p->x, .type = p->type, .n = p->n});
    const double got = call(p);
    ulps[seed] = fabs(ulps_of(&facts, got, p->type));
    if (!a->beyond_bound && !is_refused(p) && !is_possible(&facts, p->type, got, got))
      a->beyond_bound = row->n;
    for (ulpsum_method m = 0; ulpsum_method_name(m); m++) {
      uint64_t bits = 0;
      const ulpsum_options options = {.method = m, .result = p->type};
      const ulpsum_status status = ulpsum_sum(p->x, p->n, p->type, &options, &bits);
      if (status)
        return status;
      by_method[m][seed] = fabs(ulps_of(&facts, load_value(&bits, 0, p->type), p->type));
    }
  }
  row->ulps = median(ulps);
  for (ulpsum_method m = 0; ulpsum_method_name(m); m++)
    row->by_method[m] = median(by_method[m]);
  return ULPSUM_OK;
}

ulpsum_status measure_errors(prober *p, audit *a) {
  static const size_t sizes[ERROR_SIZES] = {1 << 6, 1 << 11, 1 << 16, 1 << 21};
  ulpsum_status status = ULPSUM_OK;
  for (; a->error_count < ERROR_SIZES && sizes[a->error_count] <= longest_uniform(a) && !status;
       a->error_count++) {
    a->errors[a->error_count].n = sizes[a->error_count];
    status = measure_row(p, a, &a->errors[a->error_count]);
  }
  return status;
}
