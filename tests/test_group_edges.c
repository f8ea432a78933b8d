// What groups, prefixes and windows promise besides their values: errors, memory, fallbacks and repeats.
#include "analysis/datasets.h"
#include "kernels/cpu/kernels.h"
#include "kernels/cuda/speed.h"
#include "tests/support/harness.h"

enum { N = 3 << 15 };
static double x[N], results[N], again[N];
static int64_t keys[N];

static task grouped(ulpsum_grouping_kind kind, size_t groups, const size_t *shape) {
  return (task){.operation = REDUCE,
                .x = x,
                .n = shape[0] * shape[1],
                .type = ULPSUM_F64,
                .result = results,
                .axes = 1,
                .layout = {.dims = 2, .shape = shape},
                .grouping = {.kind = kind, .groups = groups, .keys = {keys, sizeof *keys}}};
}

static bool falls_back(device *on, const task *work) {
  unsigned before = 0, after = 0;
  ulps_paths_taken = 0;
#ifdef ULPSUM_CUDA
  before = on->is_gpu ? ulps_cuda_second_passes(on->workspace) : 0;
#endif
  assert_int_equal(run_from_host(on, work), ULPSUM_OK);
#ifdef ULPSUM_CUDA
  after = on->is_gpu ? ulps_cuda_second_passes(on->workspace) : 0;
#endif
  return after != before || ulps_paths_taken >> PATH_RECOUNT & 1;
}

static void ordinary_data_takes_one_pass(void **state) {
  device *on = device_under_test(state);
  for (size_t i = 0; i < N; i++)
    keys[i] = (int64_t)(i * 7919 % 1000);
  for (ulpsum_type type = ULPSUM_F32; type <= ULPSUM_F64; type++)
    for (size_t width = 1; width <= 16; width *= 16) {
      const size_t shape[] = {N / width / 16, width};
      dataset_fill((dataset){SPREAD, 3, 1}, type, N, 0, N, x);
      for (ulpsum_grouping_kind kind = ULPSUM_KEYS; kind <= (on->is_gpu ? ULPSUM_PREFIXES : ULPSUM_WINDOWS);
           kind++) {
        task work = grouped(kind, 1000, shape);
        work.type = type;
        work.grouping.window = 5;
        assert_true(kind == ULPSUM_SEGMENTS || !falls_back(on, &work));
      }
    }
}

// Each group is just over a tie, by a value that two doubles cannot keep beside the others.
static void every_group_may_fall_back(void **state) {
  device *on = device_under_test(state);
  const double parts[] = {0x1p53, 1, 0x1p-200};
  const size_t group_counts[] = {1, 3, 100, N / 16};
  for (size_t k = 0; k < LENGTH(group_counts); k++)
    for (size_t width = 1; width <= 4; width *= 4) {
      const size_t groups = group_counts[k], shape[] = {N / width, width};
      for (size_t i = 0; i < N; i++) {
        keys[i] = (int64_t)(i % groups);
        x[i] = i / width / groups < LENGTH(parts) ? parts[i / width / groups] : 0;
      }
      const task work = grouped(ULPSUM_KEYS, groups, shape);
      assert_true(falls_back(on, &work));
      for (size_t i = 0; i < groups * width; i++)
        assert_true(results[i] == 0x1p53 + 2);
    }
}

static void every_prefix_may_fall_back(void **state) {
  device *on = device_under_test(state);
  for (size_t i = 0; i < N; i++)
    x[i] = i == 0 ? 0x1p53 : i == 1 ? 0x1p-200 : i == 2 ? 1 : 2;
  const task work = grouped(ULPSUM_PREFIXES, 0, (size_t[]){N, 1});
  assert_true(falls_back(on, &work));
  for (size_t i = 2; i < N; i++)
    assert_true(results[i] == 0x1p53 + 2 * (double)(i - 1));
}

// In each of many lines, the double nearest to the third prefix is a tie between floats. The tail settles
// that.
static void no_prefix_is_rounded_twice(void **state) {
  enum { LINES = 16 };
  const size_t shape[] = {LINES, LINES};
  for (size_t i = 0; i < (size_t)LINES * LINES; i++)
    store_value(x, i, ULPSUM_F32, i / LINES > 2 ? 0 : (double[]){0x1p24, 1, 0x1p-40}[i / LINES]);
  task work = grouped(ULPSUM_PREFIXES, 0, shape);
  work.type = ULPSUM_F32;
  assert_false(falls_back(device_under_test(state), &work));
  for (size_t i = LINES; i < (size_t)LINES * LINES; i++)
    assert_true(load_value(results, i, ULPSUM_F32) == (i / LINES < 2 ? 0x1p24 : 0x1p24 + 2));
}

static void every_window_may_fall_back(void **state) {
  for (size_t i = 0; i < N; i++)
    x[i] = (double[]){0x1p53, 1, 0x1p-200}[i % 3];
  task work = grouped(ULPSUM_WINDOWS, 0, (size_t[]){N, 1});
  work.grouping.window = (size_t)3 * 1024;
  assert_true(falls_back(device_under_test(state), &work));
  for (size_t i = work.grouping.window - 1; i < N; i++)
    assert_true(results[i] == 0x1p63 + 2048);
}

static void bad_keys_change_nothing(void **state) {
  device *on = device_under_test(state);
  const int64_t bad[] = {-1, 10, INT64_MIN, (int64_t)1 << 32};
  for (size_t k = 0; k < 4 * LENGTH(bad); k++) {
    const size_t shape[] = {4000, k % 2 ? 16 : 1};
    const bool has_keys = k / 2 % 2;
    task work = grouped(has_keys ? ULPSUM_KEYS : ULPSUM_SEGMENTS, 10, shape);
    for (size_t i = 0; i < shape[0]; i++) {
      keys[i] = (int64_t)(has_keys ? i % 10 : 100 * i);
      results[i] = again[i] = (double)i;
    }
    keys[has_keys ? shape[0] - 1 : 10] = bad[k / 4];
    assert_int_equal(run_from_host(on, &work), has_keys ? ULPSUM_BAD_KEY : ULPSUM_BAD_OFFSETS);
    assert_memory_equal(results, again, shape[0] * sizeof *results);
  }
}

static void bad_groupings_get_a_status(void **state) {
  device *on = device_under_test(state);
  const size_t shape[] = {4, 2};
  const task good = grouped(ULPSUM_KEYS, 2, shape);
  task work[] = {good, good, good, good, good};
  work[0].axes = 3;
  work[1].grouping.keys.bytes = 2;
  work[2].statistic = ULPSUM_MEAN;
  work[2].grouping.adds_to_results = true;
  work[3].grouping.kind = ULPSUM_PREFIXES;
  work[3].skip_nan = true;
  work[4].grouping.kind = ULPSUM_WINDOWS;
  for (size_t k = 0; k < LENGTH(work); k++)
    assert_int_equal(run_from_host(on, &work[k]), k < 4 ? ULPSUM_BAD_GROUPING : ULPSUM_BAD_WINDOW);
  work[4].grouping.window = 2;
  assert_int_equal(run_from_host(on, &work[4]), on->is_gpu ? ULPSUM_CPU_ONLY : ULPSUM_OK);
  work[0] = good;
  work[0].grouping.scratch = again;
  work[0].grouping.scratch_bytes = 1;
  assert_int_equal(on->run(on, &work[0]), ULPSUM_BAD_SCRATCH);
}

static void scratch_memory_is_as_promised(void **state) {
  const device *on = device_under_test(state);
  enum { FIXED_BYTES = 4096 };
  for (size_t n = 1; n < 1 << 28; n *= 7)
    for (size_t groups = 1; groups < 1 << 28; groups *= 5)
      for (size_t k = 0; k < 4; k++) {
        const size_t shape[] = {n, k % 2 ? 64 : 1};
        task work = grouped(ULPSUM_KEYS, groups, shape);
        work.statistic = k / 2 ? ULPSUM_VAR : ULPSUM_SUM;
        const size_t bytes = on->scratch_bytes((ulpsum_reduction[]){describe_task(&work)}, NULL);
        assert_in_range(bytes, 1, 32 * groups * shape[1] + 16 * n + FIXED_BYTES);
      }
}

static void no_order_changes_a_bit(void **state) {
  device *on = device_under_test(state);
  const size_t shape[] = {5000, 1};
  task work = grouped(ULPSUM_KEYS, 50, shape);
  dataset_fill((dataset){SPREAD, 60, 1}, ULPSUM_F64, shape[0], 0, shape[0], x);
  for (size_t i = 0; i < shape[0]; i++)
    keys[i] = (int64_t)(i * i % 50);
  assert_int_equal(run_from_host(on, &work), ULPSUM_OK);
  work.result = again;
  for (size_t round = 0, j = 0; round < 1000; round++) {
    for (size_t i = 0; i < shape[0]; i++) {
      j = (j + 1237 + round) % shape[0];
      const double value = x[i];
      const int64_t key = keys[i];
      x[i] = x[j];
      keys[i] = keys[j];
      x[j] = value;
      keys[j] = key;
    }
    assert_int_equal(run_from_host(on, &work), ULPSUM_OK);
    assert_memory_equal(results, again, result_bytes(&work));
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      ON_BOTH(ordinary_data_takes_one_pass), ON_BOTH(every_group_may_fall_back),
      ON_BOTH(every_prefix_may_fall_back),   ON_CPU(every_window_may_fall_back),
      ON_BOTH(no_prefix_is_rounded_twice),   ON_BOTH(bad_keys_change_nothing),
      ON_BOTH(bad_groupings_get_a_status),   ON_BOTH(scratch_memory_is_as_promised),
      ON_BOTH(no_order_changes_a_bit)};
  return RUN_TESTS(tests);
}
