// Every statistic equals MPFR's, with any mask, weights, types and shape.
#include "tests/support/awkward.h"
#include "tests/support/harness.h"
#include "tests/support/statistics.h"

enum { MOST = 1 << 18, CHECKED = 12 };
static _Alignas(16) double values[MOST + 2], weights[MOST + 2], results[MOST];
static uint8_t mask[MOST];
static double one[MOST], its_weights[MOST];

// The values are shape[0] x shape[1] x shape[2], and either the middle axis is reduced or the other two.
typedef struct {
  task work;
  size_t shape[3], weight_shape[3], mask_shape[3];
  size_t kept, summed;
  char *x, *w;
} scene;

static size_t index_in(const size_t *shape, const scene *s, size_t result, size_t i) {
  const size_t outer = s->work.axes == 2 ? result : i, middle = s->work.axes == 2 ? i : result;
  return (outer / s->shape[2] % shape[0] * shape[1] + middle % shape[1]) * shape[2] +
         outer % s->shape[2] % shape[2];
}

static size_t checked_result(const scene *s, size_t k) {
  return s->kept <= CHECKED ? k : k % 2 ? s->kept - 1 - k : k * 7919 % s->kept;
}

static void choose_terms(generator *g, scene *s) {
  task *work = &s->work;
  work->operation = REDUCE;
  size_t statistics = 0;
  while (ulpsum_statistic_name((ulpsum_statistic)statistics))
    statistics++;
  work->statistic = (ulpsum_statistic)random_below(g, statistics);
  work->type = (ulpsum_type)(ULPSUM_F16 + random_below(g, 4));
  work->options.result = (ulpsum_type)(random_below(g, 2) ? ULPSUM_DEFAULT : ULPSUM_F16 + random_below(g, 4));
  work->ddof = (int)random_below(g, 3);
  work->skip_nan = !random_below(g, 3);
  work->layout = (ulpsum_array){.dims = 3, .shape = s->shape};
  for (int d = 0; d < 3; d++) {
    s->weight_shape[d] = random_below(g, 6) ? s->shape[d] : 1;
    s->mask_shape[d] = random_below(g, 6) ? s->shape[d] : 1;
  }
  const size_t skew = random_below(g, 4) ? 0 : 8;
  s->x = (char *)values + skew;
  s->w = (char *)weights + (random_below(g, 8) ? skew : 0);
  const ulpsum_type weight_type =
      random_below(g, 3) ? work->type : (ulpsum_type)(ULPSUM_F16 + random_below(g, 4));
  if (work->statistic <= ULPSUM_MEAN && random_below(g, 3))
    work->weights = (ulpsum_array){s->w, weight_type, 3, s->weight_shape, NULL};
  if (!random_below(g, 4))
    work->mask = (ulpsum_array){mask, ULPSUM_DEFAULT, 3, s->mask_shape, NULL};
}

// Results past the first few repeat those, but for the ones that are checked.
static void fill_scene(generator *g, const scene *s) {
  const task *work = &s->work;
  const size_t shown_in_8 = random_below(g, 9), nans_in_8 = work->skip_nan ? random_length(g, 8) : 0;
  for (size_t k = 0; k < s->kept + MIN(s->kept, CHECKED); k++) {
    const size_t result = k < s->kept ? k : checked_result(s, k - s->kept);
    if (!k || k >= s->kept) {
      fill_awkward(g, one, s->summed, work->type, task_result_type(work));
      fill_awkward(g, its_weights, work->weights.data ? s->summed : 0,
                   work->weights.data ? work->weights.type : ULPSUM_F64, ULPSUM_F32);
    }
    for (size_t i = 0; i < s->summed; i++) {
      const uint64_t chance = random_word(g);
      store_value(s->x, index_in(s->shape, s, result, i), work->type, chance % 8 < nans_in_8 ? NAN : one[i]);
      mask[index_in(s->mask_shape, s, result, i)] =
          chance / 8 % 8 < shown_in_8 ? (uint8_t)(chance >> 8 | 2) : 0;
      if (work->weights.data)
        store_value(s->w, index_in(s->weight_shape, s, result, i), work->weights.type, its_weights[i]);
    }
  }
}

static double true_result(const scene *s, size_t result) {
  const task *work = &s->work;
  size_t n = 0;
  for (size_t i = 0; i < s->summed; i++) {
    one[n] = load_value(s->x, index_in(s->shape, s, result, i), work->type);
    its_weights[n] = work->weights.data
                         ? load_value(s->w, index_in(s->weight_shape, s, result, i), work->weights.type)
                         : 1;
    n += !(work->skip_nan && isnan(one[n])) &&
         (!work->mask.data || mask[index_in(s->mask_shape, s, result, i)]);
  }
  return true_statistic(work->statistic, one, work->weights.data ? its_weights : NULL, n, work->ddof,
                        task_result_type(work));
}

static size_t count_of(const size_t *shape) { return shape[0] * shape[1] * shape[2]; }

static task placed(device *on, const scene *s) {
  task work = s->work;
  work.x = place(on, 0, s->x, count_of(s->shape) * type_bytes(work.type));
  if (work.weights.data)
    work.weights.data = place(on, 2, s->w, count_of(s->weight_shape) * type_bytes(work.weights.type));
  if (work.mask.data)
    work.mask.data = place(on, 3, mask, count_of(s->mask_shape));
  return work;
}

static void check_scene(device *on, generator *g, scene *s, int trial) {
  s->kept = s->work.axes == 2 ? s->shape[0] * s->shape[2] : s->shape[1];
  s->summed = s->work.axes == 2 ? s->shape[1] : s->shape[0] * s->shape[2];
  choose_terms(g, s);
  fill_scene(g, s);
  const ulpsum_type type = task_result_type(&s->work);
  uint64_t want[CHECKED];
  for (size_t k = 0; k < MIN(s->kept, CHECKED); k++)
    want[k] = convert_bits(double_bits(true_result(s, checked_result(s, k))), ULPSUM_F64, type);
  task work = placed(on, s);
  for (int setting = 0; next_setting(on, &setting, &work.options);) {
    work.result = place(on, 1, memset(results, 0xff, result_bytes(&work)), result_bytes(&work));
    assert_int_equal(on->run(on, &work), ULPSUM_OK);
    assert_false(on->copy(on, results, work.result, result_bytes(&work)));
    for (size_t i = 0; i < s->kept; i++)
      if (load_bits(results, i, type) > (sign_bit(type) | infinity_bits(type)))
        fail_msg("trial %d: result %zu of %zu was not written", trial, i, s->kept);
    for (size_t k = 0; k < MIN(s->kept, CHECKED); k++)
      if (load_bits(results, checked_result(s, k), type) != want[k])
        fail_msg("trial %d, setting %d: %s %zu of %zu, of %zu %s values to %s, is %a and not %a", trial,
                 setting, ulpsum_statistic_name(work.statistic), checked_result(s, k), s->kept, s->summed,
                 ulpsum_type_name(work.type), ulpsum_type_name(type),
                 load_value(results, checked_result(s, k), type), load_value(&want[k], 0, type));
  }
}

static void whole_arrays(void **state) {
  device *on = device_under_test(state);
  generator g = {21, 0};
  for (int trial = 0; trial < 12000; trial++) {
    scene s = {.work.axes = 2,
               .shape = {1,
                         random_length(&g, trial % 100 == 0 ? MOST
                                           : trial % 10     ? 100
                                                            : 10000),
                         1}};
    s.shape[1] = trial % 400 ? s.shape[1] : MOST - s.shape[1] % 100;
    check_scene(on, &g, &s, trial);
  }
}

static void rows_columns_and_more_axes(void **state) {
  device *on = device_under_test(state);
  generator g = {22, 0};
  for (int trial = 0; trial < 3000; trial++) {
    scene s = {.work.axes = trial % 4 ? 2 : 5, .shape = {1, 1, 1}};
    size_t room = trial % 50 ? 3000 : MOST;
    for (size_t k = 0, d = random_below(&g, 3); k < 2 + !random_below(&g, 3); k++, d = (d + 1) % 3) {
      const size_t length = trial % 50 || k != 1 ? 1 + random_length(&g, room - 1) : room;
      s.shape[d] = length > 8 && random_below(&g, 2) ? length / 8 * 8 : length;
      room /= s.shape[d];
    }
    check_scene(on, &g, &s, trial);
  }
}

// The values are split in two, and their moments merged by adding exported vectors.
static void moments_stream_and_merge(void **state) {
  device *on = device_under_test(state);
  generator g = {23, 0};
  for (int trial = 0; trial < 1500; trial++) {
    const size_t n = random_length(&g, trial % 50 ? 300 : 100000), first = random_below(&g, n + 1);
    scene s = {.work.axes = 2, .shape = {1, n, 1}, .kept = 1, .summed = n};
    choose_terms(&g, &s);
    s.weight_shape[1] = s.mask_shape[1] = n;
    fill_scene(&g, &s);
    int64_t vectors[2][ULPSUM_MOMENTS_LENGTH];
    ulpsum_moments total;
    for (size_t part = 0; part < 2; part++) {
      const size_t begin = part * first, shape[] = {1, part ? n - first : first, 1};
      task work = s.work;
      work.operation = ADD_MOMENTS;
      work.x = offset_by(s.x, begin, work.type);
      work.n = shape[1];
      work.layout.shape = work.weights.shape = work.mask.shape = shape;
      work.weights.data = work.weights.data ? offset_by(s.w, begin, work.weights.type) : NULL;
      work.mask.data = work.mask.data ? mask + begin : NULL;
      work.result = memset(&total, 0, sizeof total);
      assert_false(run_from_host(on, &work));
      ulpsum_moments_export(&total, vectors[part]);
    }
    for (size_t i = 0; i < ULPSUM_MOMENTS_LENGTH; i++)
      vectors[0][i] += vectors[1][i];
    const ulpsum_type type = task_result_type(&s.work);
    uint64_t bits = 0;
    assert_false(ulpsum_moments_import(&total, vectors[0]));
    assert_false(ulpsum_moments_round(&total, s.work.statistic, s.work.ddof, type, &bits));
    if (!same_value(load_value(&bits, 0, type), true_result(&s, 0)))
      fail_msg("trial %d: %a, not %a", trial, load_value(&bits, 0, type), true_result(&s, 0));
  }
}

static void bad_moments_are_refused(void **state) {
  (void)state;
  ulpsum_reduction terms = {.values = {(double[]){1, 2}, ULPSUM_F64, 1, (size_t[]){2}, NULL}};
  ulpsum_moments squares = {0}, products = {0};
  assert_false(ulpsum_moments_add(&squares, &terms, NULL));
  terms.weights = terms.values;
  assert_false(ulpsum_moments_add(&products, &terms, NULL));
  assert_int_equal(ulpsum_moments_add(&squares, &terms, NULL), ULPSUM_OTHER_TERMS);
  assert_int_equal(ulpsum_moments_merge(&squares, &products), ULPSUM_OTHER_TERMS);
  assert_int_equal(ulpsum_moments_round(&products, ULPSUM_VAR, 0, ULPSUM_F64, results), ULPSUM_OTHER_TERMS);
  int64_t vector[ULPSUM_MOMENTS_LENGTH];
  ulpsum_moments_export(&squares, vector);
  assert_int_equal(ulpsum_import(&(ulpsum_accumulator){0}, vector), ULPSUM_BAD_VECTOR);
  vector[2] = 1; // one value cannot have that sum and so small a square
  assert_int_equal(ulpsum_moments_import(&products, vector), ULPSUM_BAD_VECTOR);
}

static void bad_descriptions_get_a_status(void **state) {
  device *on = device_under_test(state);
  const task good = {.operation = REDUCE,
                     .x = place(on, 0, values, 32),
                     .n = 4,
                     .type = ULPSUM_F64,
                     .result = place(on, 1, values, 8)};
  const ulpsum_array three = {good.x, ULPSUM_F64, 1, (size_t[]){3}, NULL};
  task work[] = {good, good, good, good, good};
  work[0].statistic = (ulpsum_statistic)99;
  work[1].weights = work[2].mask = three;
  work[3].ddof = -1;
  work[4].statistic = ULPSUM_VAR;
  work[4].weights = (ulpsum_array){good.x, ULPSUM_F64, 0, NULL, NULL};
  const ulpsum_status causes[] = {ULPSUM_BAD_STATISTIC, ULPSUM_BAD_WEIGHTS, ULPSUM_BAD_MASK, ULPSUM_BAD_DDOF,
                                  ULPSUM_BAD_WEIGHTS};
  for (size_t k = 0; k < LENGTH(work); k++)
    assert_int_equal(on->run(on, &work[k]), causes[k]);
  assert_int_equal(ulpsum_reduce(&(ulpsum_reduction){.reserved[3] = 1}, NULL, results),
                   ULPSUM_RESERVED_FIELD);
}

int main(void) {
  const struct CMUnitTest tests[] = {ON_BOTH(whole_arrays), ON_BOTH(rows_columns_and_more_axes),
                                     ON_BOTH(moments_stream_and_merge), ON_CPU(bad_moments_are_refused),
                                     ON_BOTH(bad_descriptions_get_a_status)};
  return RUN_TESTS(tests);
}
