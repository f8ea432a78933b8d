// The exact dot product and the exact mean equal MPFR's, bit for bit.
#include "analysis/datasets.h"
#include "bench/reference.h"
#include "tests/support/harness.h"
#include "tests/support/hostile.h"

enum { MOST = 300000 };
static _Alignas(16) double xs[MOST + 2], ys[MOST + 2];
static reference truth;

static void expect_dot(device *on, const void *x, const void *y, size_t n, ulpsum_type type,
                       ulpsum_type result, const char *label) {
  reference_dot(&truth, x, y, n, type);
  expect_result(on, (task){.operation = DOT, .x = x, .y = y, .n = n, .type = type, .options.result = result},
                reference_round(&truth, 1, result), label);
}

// A constant factor keeps the other side's ties and cancellations, and may move them out of range.
static void hostile_products(void **state) {
  device *on = device_under_test(state);
  generator g = {9, 0};
  for (int trial = 0; trial < 3200; trial++) {
    const ulpsum_type type = ULPSUM_F16 + trial % 4, result = ULPSUM_F16 + trial / 4 % 4;
    const size_t n = trial < 32 ? MOST - (size_t)trial : random_length(&g, 9000);
    void *x = (char *)xs + trial / 16 % 2 * type_bytes(type), *y = ys;
    const char *family = fill_hostile(&g, x, n, type, result);
    fill_hostile(&g, y, n, type, result);
    const size_t choice = random_below(&g, 3);
    const uint64_t factor = choice ? load_bits(y, 0, type) : convert_bits(double_bits(1), ULPSUM_F64, type);
    for (size_t i = 0; i < n && choice < 2; i++)
      store_bits(y, i, type, factor);
    expect_dot(on, x, y, n, type, result, family);
  }
}

static void ordinary_products(void **state) {
  device *on = device_under_test(state);
  for (dataset_kind kind = 0; kind < DATASET_KINDS; kind++)
    EACH_TYPE(type) {
      dataset_fill((dataset){kind, NAN, 1}, type, 20011, 0, 20011, xs);
      dataset_fill((dataset){NORMAL, NAN, 2}, type, 20011, 0, 20011, ys);
      expect_dot(on, xs, ys, 20011, type, default_accumulator(type), "data set");
    }
}

// All but one term cancel, and that one is ever smaller, so somewhere the first pass's error starts to
// matter. In every other trial the products also grow, and the first ones mislead.
static void terms_of_every_condition_number(void **state) {
  device *on = device_under_test(state);
  const size_t lengths[] = {9, 101, 2001, 9001};
  for (ulpsum_type type = ULPSUM_F32; type <= ULPSUM_F64; type++)
    for (size_t trial = 0; trial < 480; trial++) {
      const size_t n = lengths[trial % 4], half = n / 2;
      dataset_fill((dataset){UNIFORM, NAN, trial}, type, n, 0, n, xs);
      dataset_fill((dataset){UNIFORM, NAN, 1000 + trial}, type, n, 0, n, ys);
      for (size_t i = 0; i < half; i++) {
        const double x = ldexp(load_value(xs, i, type), trial / 4 % 2 ? (int)(30 * i / half) - 30 : 0);
        store_value(xs, i, type, x);
        store_value(xs, n - 1 - i, type, -x);
        store_bits(ys, n - 1 - i, type, load_bits(ys, i, type));
      }
      store_value(xs, half, type, ldexp(load_value(xs, half, type), -(int)(trial / 8)));
      expect_dot(on, xs, ys, n, type, trial / 8 % 2 ? type : ULPSUM_F64, "condition");
      expect_result(on, (task){.x = xs, .n = n, .type = type}, load_value(xs, half, type), "condition");
    }
}

static void products_that_overflow_or_underflow_alone(void **state) {
  device *on = device_under_test(state);
  const double cases[][7] = {{1e300, 1e300, 3, 1e300, -1e300, 0.5, 1.5},
                             {0x1p-600, 0x1p-600, 0x1p-1074, 0x1p-475, 0x1p-900, 0, 0x1p-1074},
                             {0x1p-600, 0, 0, -0x1p-600, 0, 0, -0.0},
                             {INFINITY, 1, 1, 0, 1, 1, NAN}};
  for (size_t c = 0; c < LENGTH(cases); c++)
    for (size_t n = 3; n < 5000; n *= 40) {
      memset(xs, 0, n * sizeof *xs);
      memset(ys, 0, n * sizeof *ys);
      memcpy(xs, cases[c], 3 * sizeof *xs);
      memcpy(ys, cases[c] + 3, 3 * sizeof *ys);
      expect_result(on, (task){.operation = DOT, .x = xs, .y = ys, .n = n, .type = ULPSUM_F64}, cases[c][6],
                    "range");
    }
}

// Every product is -0, but for one at each kind of place.
static void zero_products_with_one_exception(void **state) {
  device *on = device_under_test(state);
  const size_t lengths[] = {1, 7, 8, 37, 2049, 4099, 12290};
  const double pairs[][2] = {{-0.0, 1}, {0, 1}, {-1, -0.0}, {3, 5}, {0, INFINITY}, {NAN, 0}};
  EACH_TYPE(type)
    for (size_t trial = 0; trial < 3 * LENGTH(lengths) * LENGTH(pairs); trial++) {
      const size_t n = lengths[trial / 3 % LENGTH(lengths)], at = trial % 3 * (n - 1) / 2;
      const double *pair = pairs[trial / 3 / LENGTH(lengths)];
      for (size_t i = 0; i < n; i++) {
        store_value(xs, i, type, i % 3 ? 0 : 2);
        store_value(ys, i, type, i % 3 ? -2 : -0.0);
      }
      store_value(xs, at, type, pair[0]);
      store_value(ys, at, type, pair[1]);
      expect_result(on, (task){.operation = DOT, .x = xs, .y = ys, .n = n, .type = type}, pair[0] * pair[1],
                    "zeros");
    }
}

static void products_that_underflow_to_zero_still_add_up(void **state) {
  device *on = device_under_test(state);
  const size_t n = 4096;
  for (size_t i = 0; i < n; i++)
    xs[i] = ys[i] = 0x1p-540;
  expect_result(on, (task){.operation = DOT, .x = xs, .y = ys, .n = n, .type = ULPSUM_F64}, 0x1p-1068,
                "tiny");
}

static void strided_products(void **state) {
  device *on = device_under_test(state);
  EACH_TYPE(type) {
    const size_t n = 5001, bytes = type_bytes(type);
    dataset_fill((dataset){SPREAD, 6, 1}, type, 3 * n, 0, 3 * n, xs);
    for (size_t i = 0; i < n; i++)
      store_bits(ys, i, type, load_bits(xs, 3 * (n - 1 - i), type));
    reference_dot(&truth, xs, ys, n, type);
    const char *x = place(on, 0, xs, 3 * n * bytes), *last = x + 3 * (n - 1) * bytes;
    const ulpsum_options options = {.result = ULPSUM_F64};
    double got = 0, *result = place(on, 1, &got, sizeof got);
    if (!on->is_gpu)
      assert_false(ulpsum_dot_strided(x, bytes, last, -3 * (ptrdiff_t)bytes, n, type, &options, result));
#ifdef ULPSUM_CUDA
    else
      assert_false(ulpsum_cuda_dot_strided(x, bytes, last, -3 * (ptrdiff_t)bytes, n, type, &options, result,
                                           on->workspace, on->stream));
#endif
    assert_false(on->copy(on, &got, result, sizeof got));
    assert_true(got == reference_round(&truth, 1, ULPSUM_F64));
  }
}

static void hostile_means(void **state) {
  device *on = device_under_test(state);
  generator g = {10, 0};
  for (int trial = 0; trial < 3200; trial++) {
    const ulpsum_type type = ULPSUM_F16 + trial % 4, result = ULPSUM_F16 + trial / 4 % 4;
    const size_t n = random_length(&g, 9000);
    const char *family = fill_hostile(&g, xs, n, type, result);
    reference_sum(&truth, xs, n, type);
    expect_result(on, (task){.operation = MEAN, .x = xs, .n = n, .type = type, .options.result = result},
                  reference_round(&truth, n, result), family);
  }
}

int main(void) {
  reference_init(&truth);
  const struct CMUnitTest tests[] = {ON_BOTH(hostile_products),
                                     ON_BOTH(ordinary_products),
                                     ON_BOTH(products_that_overflow_or_underflow_alone),
                                     ON_BOTH(terms_of_every_condition_number),
                                     ON_BOTH(zero_products_with_one_exception),
                                     ON_BOTH(products_that_underflow_to_zero_still_add_up),
                                     ON_BOTH(strided_products),
                                     ON_BOTH(hostile_means)};
  return RUN_TESTS(tests);
}
