// The exact sum equals MPFR's, bit for bit, on inputs made to break it.
#include "analysis/datasets.h"
#include "kernels/cpu/kernels.h"
#include "tests/support/harness.h"
#include "tests/support/hostile.h"

enum { MOST = 1 << 20 };
static _Alignas(16) double data[MOST + 2];

static void check_hostile(device *on, uint64_t seed, int trials, size_t least, size_t most) {
  generator g = {seed, 0};
  for (int trial = 0; trial < trials; trial++) {
    const ulpsum_type type = ULPSUM_F16 + trial % 4, result = ULPSUM_F16 + trial / 4 % 4;
    const size_t n = least + random_length(&g, most - least);
    void *x = (char *)data + random_below(&g, 16 / type_bytes(type)) * type_bytes(type);
    const char *family = fill_hostile(&g, x, n, type, result);
    expect_result(on, (task){.x = x, .n = n, .type = type, .options = {.result = result}},
                  true_sum(x, n, type, result), family);
  }
}

static void hostile_short_arrays(void **state) { check_hostile(device_under_test(state), 1, 8000, 0, 20000); }

static void hostile_long_arrays(void **state) {
  check_hostile(device_under_test(state), 2, 96, MOST / 2, MOST);
}

static void every_data_set(void **state) {
  device *on = device_under_test(state);
  for (dataset_kind kind = 0; kind < DATASET_KINDS; kind++)
    EACH_TYPE(type) {
      const size_t n = 300007;
      dataset_fill((dataset){kind, NAN, 1}, type, n, 0, n, data);
      expect_result(on, (task){.x = data, .n = n, .type = type},
                    true_sum(data, n, type, default_accumulator(type)), "data set");
    }
}

// Each number of folds, at its very limit, then the bins: the top value fills every fold as fast as
// it can, cancels, and leaves one bit that far below.
static void every_width_of_range(void **state) {
  device *on = device_under_test(state);
  for (int width = 0; width < 400; width++) {
    const size_t n = 4096;
    for (size_t i = 0; i < n; i++)
      data[i] = i < n / 2 ? 0x1.fffffffffffffp200 : -0x1.fffffffffffffp200;
    data[5] = ldexp(0x1.0000000000001p0, 200 - width);
    data[n - 5] = -ldexp(1, 200 - width);
    expect_result(on, (task){.x = data, .n = n, .type = ULPSUM_F64}, ldexp(1, 200 - width - 52), "width");
  }
}

static void every_width_of_16_bit_range(void **state) {
  device *on = device_under_test(state);
  for (ulpsum_type type = ULPSUM_F16; type <= ULPSUM_BF16; type++)
    for (uint64_t field = 0; field < (uint64_t)2 * type_bias(type); field++)
      for (uint64_t below = 0; below <= MIN(field, 40); below += field % 16 == 13 ? 1 : 26) {
        const size_t n = 4096;
        for (size_t i = 0; i < n; i++)
          store_bits(data, i, type,
                     i % 2048 == 5 ? (field - below) * implicit_bit(type) + 1
                                   : (field + 1) * implicit_bit(type) - 1);
        expect_result(on, (task){.x = data, .n = n, .type = type, .options.result = ULPSUM_F64},
                      true_sum(data, n, type, ULPSUM_F64), "width");
      }
}

static void expect_every_bit(size_t n, ulpsum_type type) {
  ulpsum_accumulator one_by_one = {0};
  int64_t want[ULPSUM_VECTOR_LENGTH], got[ULPSUM_VECTOR_LENGTH];
  for (size_t i = 0; i < n; i++)
    ulpsum_add_value(&one_by_one, load_value(data, i, type));
  ulpsum_export(&one_by_one, want);
  for (size_t set = 0; ulps_use_kernels(set); set++) {
    ulpsum_accumulator total = {0};
    assert_false(ulpsum_add(&total, data, n, type, NULL));
    ulpsum_export(&total, got);
    assert_memory_equal(got, want, sizeof want);
  }
}

// The largest significand makes plain sums grow as fast as they can, while one value has the lowest bit
// of either half set, ever further below. Rounding would hide a lost bit, so all the digits are compared.
static void plain_additions_at_the_edge_of_their_range(void **state) {
  (void)state;
  const size_t lengths[] = {2, 7, 8, 33, 128, 256, 511, 513, 2048, 2600, 9000, 600000};
  EACH_TYPE(type)
    for (size_t l = 0; l < LENGTH(lengths); l++)
      for (uint64_t below = 0;
           below<(uint64_t)MIN(2 * type_bias(type) - 1, 50); below += lengths[l]> 9000 ? 3 : 1) {
        const size_t n = lengths[l];
        const uint64_t field = (uint64_t)type_bias(type) + 14,
                       low_bits = type == ULPSUM_F64 ? 1 << 26 | 1 : 1;
        for (size_t i = 0; i < n; i++)
          store_bits(data, i, type,
                     i == n / 2 ? (field - below) * implicit_bit(type) + low_bits
                                : (field + 1) * implicit_bit(type) - 1);
        expect_every_bit(n, type);
      }
}

// Counters and bins overflow only after many values, all at the worst place in their rows.
static void long_runs_of_the_largest_piece(void **state) {
  device *on = device_under_test(state);
  const size_t n = on->is_gpu ? (size_t)1 << 27 : (size_t)1 << 18;
  void *x = malloc(n * sizeof(double));
  EACH_TYPE(type) {
    const uint64_t field = type == ULPSUM_F64 ? 1024 : type == ULPSUM_F16 ? 23 : 135;
    for (size_t i = 0; i < n; i++)
      store_bits(x, i, type, i % 1024 ? (field + 1) * implicit_bit(type) - 1 : 1);
    expect_result(on, (task){.x = x, .n = n, .type = type, .options = {.result = ULPSUM_F64}},
                  true_sum(x, n, type, ULPSUM_F64), "long run");
  }
  free(x);
}

// The same inputs again, with enough -0 that they are too many for the short sums' kernel.
static void hostile_values_among_zeros(void **state) {
  device *on = device_under_test(state);
  generator g = {13, 0};
  for (int trial = 0; trial < 3200; trial++) {
    const ulpsum_type type = ULPSUM_F16 + trial % 4, result = ULPSUM_F16 + trial / 4 % 4;
    const size_t n = 1 + random_length(&g, 100), all = n + MAX_SHORT_VALUES;
    const char *family = fill_hostile(&g, data, n, type, result);
    for (size_t i = n; i < all; i++)
      store_bits(data, i, type, sign_bit(type));
    expect_result(on, (task){.x = data, .n = all, .type = type, .options.result = result},
                  true_sum(data, n, type, result), family);
  }
}

// Every dropped value leans the same way, by just under the half unit that the error allows for.
static void the_error_covers_the_worst_dropped_bits(void **state) {
  device *on = device_under_test(state);
  for (int place = 80; place < 95; place++) {
    const size_t n = 2048;
    for (size_t i = 0; i < n; i++)
      data[i] = ldexp(0x1.fffffffffffffp-1, -place);
    data[0] = 1;
    data[1] = 0x1p-53 - ldexp(2040, -place);
    data[2] = 0x1p-900;
    expect_result(on, (task){.x = data, .n = n, .type = ULPSUM_F64}, 1 + 0x1p-52, "dropped bits");
  }
}

static void cases_from_bug_reports(void **state) {
  device *on = device_under_test(state);
  const double ones[] = {0x1p53, 1, 1, 0}, huge[] = {1e300, 1e300};
  expect_result(on, (task){.x = ones, .n = 4, .type = ULPSUM_F64}, 9007199254740994, "past 2^53");
  expect_result(on, (task){.x = huge, .n = 2, .type = ULPSUM_F64}, 2e300, "huge");
  dataset_fill((dataset){CONSTANT, NAN, 1}, ULPSUM_F32, 1392640, 0, 1392640, data);
  expect_result(on, (task){.x = data, .n = 1392640, .type = ULPSUM_F32}, 139264, "tenths");
  assert_true(ulpsum_f32((const float *)data, 1392640) == 139264 && ulpsum_f64(huge, 2) == 2e300);
  for (size_t i = 0; i < 10000; i++)
    store_value(data, i, ULPSUM_BF16, 0.5);
  task halves = {.x = data, .n = 10000, .type = ULPSUM_BF16};
  expect_result(on, halves, 5000, "halves");
  halves.options.result = ULPSUM_BF16;
  expect_result(on, halves, 4992, "halves");
}

int main(void) {
  const struct CMUnitTest tests[] = {ON_BOTH(hostile_short_arrays),
                                     ON_BOTH(hostile_long_arrays),
                                     ON_BOTH(every_data_set),
                                     ON_CPU(hostile_values_among_zeros),
                                     ON_BOTH(every_width_of_range),
                                     ON_BOTH(every_width_of_16_bit_range),
                                     ON_CPU(plain_additions_at_the_edge_of_their_range),
                                     ON_BOTH(long_runs_of_the_largest_piece),
                                     ON_BOTH(the_error_covers_the_worst_dropped_bits),
                                     ON_BOTH(cases_from_bug_reports)};
  return RUN_TESTS(tests);
}
