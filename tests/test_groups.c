// Groups, prefixes and windows equal MPFR's, with any statistic, mask, weights, types and shape.
#include "kernels/cpu/kernels.h"
#include "tests/support/awkward.h"
#include "tests/support/harness.h"
#include "tests/support/statistics.h"

enum { MOST = 1 << 18, CHECKED = 24 };
static _Alignas(16) double values[MOST], weights[MOST], old[MOST], results[MOST], first_results[MOST];
static double one[MOST + 1], its_weights[MOST];
static int64_t keys[MOST + 1];
static size_t places[MOST];
static uint8_t mask[MOST];

// The values are shape[0] x shape[1] x shape[2], and are grouped along the middle axis.
typedef struct {
  task work;
  size_t shape[3], outputs, count;
} scene;

static void set_key(const scene *s, size_t i, int64_t key) {
  store_bits(keys, i, s->work.grouping.keys.bytes == 8 ? ULPSUM_F64 : ULPSUM_F32, (uint64_t)key);
}

// Lists where a result's values lie, and returns how many there are.
static size_t find_places(const scene *s, size_t result) {
  const ulpsum_grouping *g = &s->work.grouping;
  const size_t output = result / s->shape[2] % s->outputs;
  const size_t line = result / s->shape[2] / s->outputs * s->shape[1] * s->shape[2] + result % s->shape[2];
  size_t n = 0;
  for (size_t i = 0; i < s->shape[1]; i++) {
    places[n] = line + i * s->shape[2];
    n += g->kind == ULPSUM_KEYS ? integer_at(g->keys, i) == output
         : g->kind == ULPSUM_SEGMENTS
             ? i >= integer_at(g->keys, output) && i < integer_at(g->keys, output + 1)
             : i <= output && (g->kind == ULPSUM_PREFIXES || output - i < g->window);
  }
  return n;
}

static uint64_t true_bits(const scene *s, size_t result) {
  const task *work = &s->work;
  const ulpsum_type type = task_result_type(work);
  const size_t count = find_places(s, result);
  size_t n = 0;
  for (size_t k = 0; k < count; k++) {
    one[n] = load_value(values, places[k], work->type);
    its_weights[n] = work->weights.data ? load_value(weights, places[k], work->weights.type) : 1;
    n += !(work->skip_nan && isnan(one[n])) && (!work->mask.data || mask[places[k]]);
  }
  if (work->grouping.adds_to_results)
    one[n++] = load_value(old, result, type);
  if (n < work->grouping.window - work->grouping.may_lack)
    return nan_bits(type);
  const double truth =
      true_statistic(work->statistic, one, work->weights.data ? its_weights : NULL, n, work->ddof, type);
  return convert_bits(double_bits(truth), ULPSUM_F64, type);
}

static size_t checked_result(const scene *s, size_t k) {
  return s->count <= CHECKED ? k : k % 4 ? k * 104729 % s->count : s->count - 1 - k / 4;
}

static ulpsum_type random_type(generator *g) { return (ulpsum_type)(ULPSUM_F16 + random_below(g, 4)); }

static void choose_terms(generator *g, scene *s) {
  task *work = &s->work;
  work->operation = REDUCE;
  work->x = values;
  work->n = s->shape[0] * s->shape[1] * s->shape[2];
  work->axes = 2;
  work->layout = (ulpsum_array){.dims = 3, .shape = s->shape};
  work->type = random_type(g);
  work->options.result = random_below(g, 3) ? ULPSUM_DEFAULT : random_type(g);
  if (work->grouping.kind == ULPSUM_PREFIXES)
    return;
  work->statistic = random_below(g, 2) ? ULPSUM_SUM : (ulpsum_statistic)random_below(g, ULPSUM_NORM + 1);
  work->ddof = (int)random_below(g, 2);
  work->skip_nan = !random_below(g, 5);
  if (work->statistic <= ULPSUM_MEAN && !random_below(g, 4))
    work->weights =
        (ulpsum_array){weights, random_below(g, 3) ? work->type : random_type(g), 3, s->shape, NULL};
  if (!random_below(g, 5))
    work->mask = (ulpsum_array){mask, ULPSUM_DEFAULT, 3, s->shape, NULL};
  work->grouping.adds_to_results = work->statistic == ULPSUM_SUM && !work->weights.data &&
                                   has_groups(work->grouping.kind) && random_below(g, 2);
}

// Keys are even, skewed, or all the same.
static void choose_grouping(generator *g, scene *s) {
  ulpsum_grouping *by = &s->work.grouping;
  const size_t n = s->shape[1];
  s->outputs = n;
  if (by->kind == ULPSUM_WINDOWS) {
    by->window = 1 + random_length(g, random_below(g, 2) ? 2 * n : 100);
    by->may_lack = random_below(g, 2) ? by->window - random_below(g, 2) : random_length(g, by->window);
  }
  if (!has_groups(by->kind))
    return;
  s->outputs = by->groups = 1 + random_length(g, MIN(3 * n, MOST / s->shape[0] / s->shape[2] - 1));
  by->keys = (ulpsum_integers){keys, random_below(g, 2) ? 4 : 8};
  const size_t manner = random_below(g, 4), only = random_below(g, by->groups);
  for (size_t i = 0; by->kind == ULPSUM_KEYS && i < n; i++)
    set_key(s, i,
            (int64_t)(!manner       ? only
                      : manner == 1 ? random_length(g, by->groups - 1)
                                    : random_below(g, by->groups)));
  for (size_t i = 0, at = 0; by->kind == ULPSUM_SEGMENTS && i <= by->groups; i++) {
    at += manner ? random_below(g, 2 * n / by->groups + 2) : i == only + 1 ? n : 0;
    set_key(s, i, (int64_t)MIN(at, n));
  }
}

static void fill_results_values(generator *g, const scene *s, size_t count) {
  const task *work = &s->work;
  fill_awkward(g, one, count, work->type, task_result_type(work));
  for (size_t k = 0; k < count; k++)
    store_value(values, places[k], work->type, work->skip_nan && !random_below(g, 8) ? NAN : one[k]);
}

// The whole array is awkward in one way, and then the values of some results each in another.
static void fill_scene(generator *g, const scene *s) {
  const task *work = &s->work;
  const ulpsum_type type = task_result_type(work);
  const size_t shown_in_8 = random_below(g, 9);
  fill_awkward(g, one, work->weights.data ? work->n : 0, work->weights.data ? work->weights.type : type,
               type);
  for (size_t i = 0; i < work->n; i++) {
    places[i] = i;
    mask[i] = random_below(g, 8) < shown_in_8;
    if (work->weights.data)
      store_value(weights, i, work->weights.type, one[i]);
  }
  fill_results_values(g, s, work->n);
  for (size_t k = 0, most = has_groups(work->grouping.kind) ? CHECKED / 2 : 2; k < MIN(s->count, most); k++)
    if (random_below(g, 2))
      fill_results_values(g, s, find_places(s, checked_result(s, k)));
  fill_awkward(g, one, s->count, type, type);
  for (size_t i = 0; i < s->count; i++)
    store_value(old, i, type, work->grouping.adds_to_results ? one[i] : 77);
}

static void check_scene(device *on, generator *g, scene *s, int trial) {
  choose_terms(g, s);
  choose_grouping(g, s);
  s->count = s->shape[0] * s->outputs * s->shape[2];
  fill_scene(g, s);
  task work = s->work;
  const ulpsum_type type = task_result_type(&work);
  const size_t bytes = result_bytes(&work);
  work.result = memcpy(first_results, old, bytes);
  assert_int_equal(run_from_host(on, &work), ULPSUM_OK);
  const bool are_long = s->shape[1] > 10000 && !has_groups(work.grouping.kind);
  for (size_t k = 0; k < MIN(s->count, are_long ? CHECKED / 6 : CHECKED); k++) {
    const size_t result = checked_result(s, k);
    const uint64_t want = true_bits(s, result);
    if (load_bits(first_results, result, type) != want)
      fail_msg("trial %d: %s %zu of %zu x %zu x %zu, from %zu %s values to %s, is %a and not %a", trial,
               ulpsum_statistic_name(work.statistic), result, s->shape[0], s->outputs, s->shape[2],
               s->shape[1], ulpsum_type_name(work.type), ulpsum_type_name(type),
               load_value(first_results, result, type), load_value(&want, 0, type));
  }
  // Every way on the CPU then gives all the same bits.
  for (int setting = 0;
       next_setting(cpu_device(), &setting, &work.options) && (!on->is_gpu || setting == 1);) {
    work.result = memcpy(results, old, bytes);
    assert_int_equal(run_on_cpu(&work), ULPSUM_OK);
    for (size_t i = 0; i < s->count; i++)
      if (load_bits(results, i, type) != load_bits(first_results, i, type))
        fail_msg("trial %d, setting %d: result %zu is %a or %a", trial, setting, i,
                 load_value(results, i, type), load_value(first_results, i, type));
  }
}

static void check_kind(device *on, ulpsum_grouping_kind kind, int trials) {
  generator g = {30 + kind, 0};
  for (int trial = 0; trial < trials; trial++) {
    scene s = {.work.grouping.kind = kind, .shape = {1, 1, 1}};
    const size_t room = trial % 40 == 0 ? MOST : trial % 5 == 0 ? 8000 : 300;
    if (random_below(&g, 2))
      s.shape[2] =
          random_below(&g, 2) ? 4 + 4 * random_length(&g, room / 64) : 1 + random_length(&g, room / 16);
    if (!random_below(&g, 3))
      s.shape[0] = 1 + random_length(&g, room / 4 / s.shape[2] - 1);
    const size_t longest = room / s.shape[0] / s.shape[2];
    s.shape[1] =
        room > 300 && random_below(&g, 4) ? longest - random_below(&g, 3) : random_length(&g, longest);
    check_scene(on, &g, &s, trial);
  }
}

static void by_keys(void **state) { check_kind(device_under_test(state), ULPSUM_KEYS, 2400); }
static void by_offsets(void **state) { check_kind(device_under_test(state), ULPSUM_SEGMENTS, 1200); }
static void prefixes(void **state) { check_kind(device_under_test(state), ULPSUM_PREFIXES, 1600); }
static void windows(void **state) { check_kind(device_under_test(state), ULPSUM_WINDOWS, 1600); }

int main(void) {
  const struct CMUnitTest tests[] = {ON_BOTH(by_keys), ON_BOTH(by_offsets), ON_BOTH(prefixes),
                                     ON_CPU(windows)};
  return RUN_TESTS(tests);
}
