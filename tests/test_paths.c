// Each shortcut is taken where it should be, and each fallback where it must be. Results cannot show that.
#include "analysis/datasets.h"
#include "kernels/cpu/kernels.h"
#include "kernels/cuda/speed.h"
#include "tests/support/harness.h"

enum { LONG = 100000, SPARSE = MAX_SHORT_VALUES + 100 };
static double data[LONG], results[LONG];

#define P(name) (1u << PATH_##name)
#define FALLBACKS (P(SECOND_FOLD) | P(FULL_PASS) | P(OTHER_SHIFT) | P(RESULT_ALONE))

// On a GPU, only whether there was a second pass can be seen. Returns the first result.
static double expect_paths(device *on, task work, unsigned taken, unsigned avoided) {
  work.x = data;
  work.result = results;
  work.type = work.type ? work.type : ULPSUM_F64;
#ifdef ULPSUM_CUDA
  if (on->is_gpu) {
    next_setting(on, &(int){0}, &work.options);
    const unsigned before = ulps_cuda_second_passes(on->workspace);
    assert_false(run_from_host(on, &work));
    assert_int_equal(ulps_cuda_second_passes(on->workspace) - before,
                     (taken & (P(FULL_PASS) | P(RESULT_ALONE))) != 0);
  }
#endif
  for (size_t set = 0; !on->is_gpu && ulps_use_kernels(set); set++) {
    ulps_paths_taken = 0;
    assert_false(on->run(on, &work));
    assert_int_equal(ulps_paths_taken & (taken | avoided), taken);
  }
  return load_value(results, 0, task_result_type(&work));
}

static void fill(dataset_kind kind, ulpsum_type type) {
  dataset_fill((dataset){kind, NAN, 1}, type, LONG, 0, LONG, data);
}

static void ordinary_sums_take_the_quickest_way(void **state) {
  device *cpu = device_under_test(state);
  for (ulpsum_type type = ULPSUM_F32; type <= ULPSUM_F64; type++) {
    fill(OFFSET, type);
    expect_paths(cpu, (task){.n = 100, .type = type}, P(COMPACT), ~P(COMPACT));
    expect_paths(cpu, (task){.n = 1500, .type = type}, P(SWEEP), ~P(SWEEP));
    expect_paths(cpu, (task){.n = LONG, .type = type}, P(UNFLAGGED), FALLBACKS | P(FOLDS));
    fill(WIDE, type);
    expect_paths(cpu, (task){.n = LONG, .type = type}, P(TRUNCATED) | P(FOLDS), FALLBACKS | P(BINS));
  }
  expect_paths(cpu, (task){.operation = ADD, .n = LONG}, P(BINS), P(TRUNCATED));
  fill(OFFSET, ULPSUM_BF16);
  expect_paths(cpu, (task){.n = LONG, .type = ULPSUM_BF16}, P(FLOAT_FOLDS), ~P(FLOAT_FOLDS));
}

// One fold leaves the f32 sums between two neighbouring floats, or else nowhere near a float.
static void truncated_sums_certify_or_fall_back(void **state) {
  device *cpu = device_under_test(state);
  const struct {
    double x[4], sum;
    ulpsum_type result;
    unsigned paths;
  } cases[] = {{{1, 0x1p-500}, 1, ULPSUM_F64, 0},
               {{1, 0x1p-500, 0x1p-53}, 1 + 0x1p-52, ULPSUM_F64, P(FULL_PASS)},
               {{1, 0x1.0000000000008p-4}, 0x1.1p0, ULPSUM_F64, 0}, // a tie with nothing dropped
               {{1, 0x1p-24, 0x1p-45, 0x1p-500}, 1 + 0x1p-23, ULPSUM_F32, P(SECOND_FOLD)},
               {{1, 0x1p-24, -0x1p-45, 0x1p-500}, 1, ULPSUM_F32, P(SECOND_FOLD)},
               {{1, 0x1p-24, 0, 0x1p-500}, 1 + 0x1p-23, ULPSUM_F32, P(SECOND_FOLD) | P(FULL_PASS)},
               {{1, -1, 0x1p-120, 0x1p-500}, 0x1p-120, ULPSUM_F32, P(FULL_PASS)}};
  for (size_t c = 0; c < LENGTH(cases); c++) {
    memset(data, 0, sizeof data);
    memcpy(data, cases[c].x, sizeof cases[c].x);
    const task work = {.n = SPARSE, .options.result = cases[c].result};
    assert_true(expect_paths(cpu, work, cases[c].paths, FALLBACKS) == cases[c].sum);
  }
}

static void one_outlier_does_not_force_a_second_pass(void **state) {
  for (size_t i = 0; i < 1 << 16; i++)
    data[i] = i % 2 ? 0x1p-500 : 0x1p-15;
  data[1] = 0x1p5;
  data[3] = -0x1p5;
  assert_true(expect_paths(device_under_test(state), (task){.n = 1 << 16, .options.result = ULPSUM_F32}, 0,
                           FALLBACKS) == 1);
}

static void ordinary_statistics_take_one_pass(void **state) {
  device *on = device_under_test(state);
  const dataset_kind kinds[] = {UNIFORM, NORMAL, OFFSET, CONSTANT};
  for (ulpsum_type type = ULPSUM_F32; type <= ULPSUM_F64; type++)
    for (size_t k = 0; k < LENGTH(kinds); k++) {
      fill(kinds[k], type);
      for (ulpsum_statistic s = ULPSUM_MEAN; s <= ULPSUM_NORM; s++)
        expect_paths(on,
                     (task){.operation = REDUCE, .statistic = s, .skip_nan = true, .n = LONG, .type = type},
                     P(SWEEP), FALLBACKS);
    }
}

static void short_rows_settle_their_own_ties(void **state) {
  device *on = device_under_test(state);
  EACH_TYPE(type) {
    dataset_fill((dataset){SPREAD, 2, 1}, type, LONG, 0, LONG, data);
    for (ulpsum_statistic s = ULPSUM_SUM; s <= (type < ULPSUM_F32 ? ULPSUM_NORM : ULPSUM_MEAN); s++)
      for (uint64_t axes = 1; axes <= 2; axes++) {
        const size_t shape[] = {axes == 1 ? 4 : 1000, axes == 1 ? 1000 : 4};
        const task work = {.operation = REDUCE,
                           .statistic = s,
                           .n = 4000,
                           .type = type,
                           .axes = axes,
                           .layout = {.dims = 2, .shape = shape}};
        expect_paths(on, work, 0, FALLBACKS);
      }
  }
}

static void columns_are_added_plainly_unless_that_rounds(void **state) {
  device *cpu = device_under_test(state);
  for (ulpsum_type type = ULPSUM_F32; type <= ULPSUM_F64; type++)
    for (size_t rows = 3; rows < 64; rows *= 4) {
      const size_t shape[] = {rows, 1024};
      const task work = {.operation = REDUCE,
                         .n = rows * shape[1],
                         .type = type,
                         .axes = 1,
                         .layout = {.dims = 2, .shape = shape}};
      for (size_t i = 0; i < work.n; i++)
        store_value(data, i, type, i < shape[1] ? 0x1p-10 : 1);
      assert_true(expect_paths(cpu, work, P(UNFLAGGED), FALLBACKS) == (double)rows - 1 + 0x1p-10);
      store_value(data, shape[1], type, -1 - 0x1p-12);
      store_value(data, 2 * shape[1], type, 0x1p-100);
      assert_true(expect_paths(cpu, work, P(PANELS), P(UNFLAGGED)) == (double)rows - 4 + 0x1p-10 - 0x1p-12);
    }
}

static void zero_products_take_one_pass(void **state) {
  static double others[LONG];
  for (size_t i = 0; i < LONG; i++) {
    data[i] = (double)(i % 2);
    others[i] = 1 - data[i];
  }
  assert_true(expect_paths(device_under_test(state), (task){.operation = DOT, .y = others, .n = LONG},
                           P(ZEROS), FALLBACKS) == 0);
}

static void what_cannot_be_certified_falls_back(void **state) {
  device *on = device_under_test(state);
  memset(data, 0, sizeof data);
  memcpy(data, (double[]){0x1p53, 0x1p27, 1, 0x1p-200}, 4 * sizeof *data); // just over the square of a tie
  task work = {.operation = REDUCE, .statistic = ULPSUM_NORM, .n = LONG};
  assert_true(expect_paths(on, work, P(FULL_PASS), 0) == 0x1p53 + 2);
  work.layout = (ulpsum_array){.dims = 2, .shape = (size_t[]){LONG / 4, 4}};
  work.axes = 2;
  assert_true(expect_paths(on, work, P(RESULT_ALONE), 0) == 0x1p53 + 2);
  memcpy(data, (double[]){0x1p53, 1, 0x1p-200, 0}, 4 * sizeof *data);
  work.statistic = ULPSUM_SUM;
  assert_true(expect_paths(on, work, P(RESULT_ALONE), 0) == 0x1p53 + 2);
}

// The first and last values promise an offset that one other value breaks.
static void a_misleading_shift_is_dropped(void **state) {
  fill(OFFSET, ULPSUM_F64);
  data[LONG / 2] = 1e-3;
  expect_paths(device_under_test(state), (task){.operation = REDUCE, .statistic = ULPSUM_VAR, .n = LONG},
               P(OTHER_SHIFT), P(FULL_PASS));
}

static void keyed_doubles_are_added_plainly_until_that_rounds(void **state) {
  device *cpu = device_under_test(state);
  static int32_t keys[LONG];
  for (int i = 0; i < LONG; i++)
    keys[i] = i % 500;
  const task work = {.operation = REDUCE,
                     .n = LONG,
                     .options.threads = 1,
                     .grouping = {ULPSUM_KEYS, 500, {keys, sizeof *keys}}};
  fill(NORMAL, ULPSUM_F64);
  for (int i = 0; i < LONG; i += 500)
    data[i] = -0.0;
  assert_true(signbit(expect_paths(cpu, work, P(SPLIT_BATCH), P(BATCH_UNDONE) | P(RECOUNT))));
  data[0] = 0x1p-50;
  data[LONG / 2] = 0x1p-150;
  data[LONG - 500] = -0x1p-50;
  assert_true(expect_paths(cpu, work, P(SPLIT_BATCH) | P(BATCH_UNDONE), P(RECOUNT)) == 0x1p-150);
}

int main(void) {
  const struct CMUnitTest tests[] = {ON_CPU(ordinary_sums_take_the_quickest_way),
                                     ON_CPU(truncated_sums_certify_or_fall_back),
                                     ON_CPU(one_outlier_does_not_force_a_second_pass),
                                     ON_BOTH(ordinary_statistics_take_one_pass),
                                     ON_BOTH(short_rows_settle_their_own_ties),
                                     ON_BOTH(zero_products_take_one_pass),
                                     ON_BOTH(what_cannot_be_certified_falls_back),
                                     ON_BOTH(a_misleading_shift_is_dropped),
                                     ON_CPU(columns_are_added_plainly_unless_that_rounds),
                                     ON_CPU(keyed_doubles_are_added_plainly_until_that_rounds)};
  return RUN_TESTS(tests);
}
