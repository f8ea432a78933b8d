// The public accumulator and its exported vector.
#include "tests/support/harness.h"
#include "tests/support/hostile.h"

enum { MOST = 200000, WORDS = ULPSUM_VECTOR_LENGTH, FIRST_DIGIT = 7 };
static _Alignas(16) double data[MOST];

static double rounded(const ulpsum_accumulator *total, ulpsum_type type) {
  uint64_t bits = 0;
  assert_int_equal(ulpsum_round(total, type, &bits), ULPSUM_OK);
  return load_value(&bits, 0, type);
}

static void any_order_and_split_give_the_same_vector(void **state) {
  (void)state;
  generator g = {3, 0};
  for (int trial = 0; trial < 800; trial++) {
    const ulpsum_type type = ULPSUM_F16 + trial % 4, result = ULPSUM_F16 + trial / 4 % 4;
    const size_t n = random_length(&g, MOST);
    fill_hostile(&g, data, n, type, result);
    int64_t want[WORDS], got[WORDS], added[WORDS] = {0};
    ulpsum_accumulator whole = {0}, merged = {0}, imported;
    assert_int_equal(ulpsum_add(&whole, data, n, type, NULL), ULPSUM_OK);
    assert_true(same_value(rounded(&whole, result), true_sum(data, n, type, result)));
    ulpsum_export(&whole, want);

    shuffle_values(&g, data, n, type);
    for (size_t i = 0, count; i < n; i += count) {
      count = random_length(&g, n - i);
      ulpsum_accumulator part = {0};
      if (count == 1)
        ulpsum_add_value(&part, load_value(data, i, type));
      else
        assert_int_equal(ulpsum_add(&part, offset_by(data, i, type), count, type, NULL), ULPSUM_OK);
      ulpsum_merge(&merged, &part);
      ulpsum_export(&part, got);
      for (int w = 0; w < WORDS; w++)
        added[w] += got[w];
    }
    assert_int_equal(ulpsum_count(&merged), n);
    ulpsum_export(&merged, got);
    assert_memory_equal(got, want, sizeof want);
    assert_int_equal(ulpsum_import(&imported, added), ULPSUM_OK);
    ulpsum_export(&imported, got);
    assert_memory_equal(got, want, sizeof want);
  }
}

static void a_parallel_loop_adds_one_value_at_a_time(void **state) {
  (void)state;
  enum { LONGEST = 5 * ULPSUM_BATCH };
  static double x[LONGEST];
  generator g = {9, 0};
  for (int trial = 1; trial <= 40; trial++) {
    const size_t n = trial % 4 ? random_length(&g, LONGEST) : (size_t)trial / 8 * ULPSUM_BATCH;
    fill_hostile(&g, x, n, ULPSUM_F64, ULPSUM_F64);
    ulpsum_adder adder = {0};
    ulpsum_accumulator total = {0};
#pragma omp parallel for num_threads(trial % 5 + 1) reduction(ulpsum : adder, total)
    for (size_t i = 0; i < n; i++) {
      ulpsum_push(&adder, x[i]);
      ulpsum_add_value(&total, x[i]);
    }
    const double want = true_sum(x, n, ULPSUM_F64, ULPSUM_F64);
    assert_true(same_value(ulpsum_adder_f64(&adder), want));
    assert_true(same_value(rounded(&total, ULPSUM_F64), want));
    assert_int_equal(ulpsum_count(ulpsum_flush(&adder)), n);
  }
}

// What users have stored must keep its meaning.
static void version_1_of_the_vector_is_fixed(void **state) {
  (void)state;
  const int64_t stored[WORDS] = {
      0x554c5001, 1, 2, 0, 0, 0, 1, [FIRST_DIGIT] = -1, [FIRST_DIGIT + 33] = -(3 << 17)};
  ulpsum_accumulator total = {0};
  ulpsum_add_value(&total, -1.5);
  ulpsum_add_value(&total, -0x1p-1074);
  int64_t vector[WORDS];
  ulpsum_export(&total, vector);
  assert_memory_equal(vector, stored, sizeof stored);
}

static void doubling_never_overflows(void **state) {
  (void)state;
  const double values[] = {0x1.fffffffffffffp1023, 0x1.fffffffffffffp13};
  for (size_t v = 0; v < LENGTH(values); v++) {
    ulpsum_accumulator up = {0}, down = {0};
    ulpsum_add_value(&up, values[v]);
    ulpsum_add_value(&down, -values[v]);
    for (int k = 1; k <= 61; k++) {
      ulpsum_merge(&up, &up);
      ulpsum_merge(&down, &down);
      assert_true(rounded(&up, ULPSUM_F64) == ldexp(values[v], k));
    }
    int64_t vector[WORDS];
    ulpsum_export(&up, vector);
    assert_int_equal(ulpsum_import(&up, vector), ULPSUM_OK);
    ulpsum_merge(&up, &down);
    ulpsum_add_value(&up, 0x1p-1074);
    assert_true(rounded(&up, ULPSUM_F64) == 0x1p-1074);
  }
}

static void the_stated_number_of_vectors_may_be_added(void **state) {
  (void)state;
  ulpsum_accumulator total = {0};
  ulpsum_add_value(&total, 0x1.fffffffffffffp13);
  int64_t one[WORDS], many[WORDS];
  ulpsum_export(&total, one);
  for (int w = 0; w < WORDS; w++)
    many[w] = one[w] * ULPSUM_VECTOR_ADDS;
  assert_int_equal(ulpsum_import(&total, many), ULPSUM_OK);
  assert_true(rounded(&total, ULPSUM_F64) == 0x1.fffffffffffffp43);
  for (int w = 0; w < WORDS; w++)
    many[w] += one[w];
  assert_int_equal(ulpsum_import(&total, many), ULPSUM_BAD_VECTOR);
}

static void malformed_vectors_are_refused(void **state) {
  (void)state;
  ulpsum_accumulator total = {0};
  ulpsum_add_value(&total, 42);
  const int64_t damage[][2] = {{0, 0x554c5002}, {0, 0},        {1, 2}, {1, -1}, {1, INT64_MAX},
                               {2, -1},         {2, 0},        {3, 2}, {5, -1}, {9, INT64_C(1) << 32},
                               {9, INT64_MIN},  {WORDS - 1, 1}};
  for (size_t d = 0; d < LENGTH(damage); d++) {
    int64_t vector[WORDS];
    ulpsum_export(&total, vector);
    vector[damage[d][0]] = damage[d][1];
    assert_int_equal(ulpsum_import(&total, vector), ULPSUM_BAD_VECTOR);
    assert_true(rounded(&total, ULPSUM_F64) == 42);
  }
}

static void the_device_accumulator_equals_the_hosts(void **state) {
  device *on = device_under_test(state);
#ifdef ULPSUM_CUDA
  generator g = {4, 0};
  for (int trial = 0; trial < 400; trial++) {
    const ulpsum_type type = ULPSUM_F16 + trial % 4, result = ULPSUM_F16 + trial / 4 % 4;
    const size_t n = random_length(&g, MOST), cut = random_below(&g, n + 1), half = cut / 2;
    fill_hostile(&g, data, n, type, result);
    struct {
      ulpsum_accumulator a, b;
      int64_t vector[WORDS];
      uint64_t sum, refused;
      ulpsum_status verdicts[2];
    } host = {0}, *d = place(on, 1, &host, sizeof host);
    const void *x = place(on, 0, data, n * type_bytes(type));
    assert_false(
        ulpsum_cuda_add(&d->a, x, half, type, on->workspace, on->stream) ||
        ulpsum_cuda_add(&d->a, offset_by(x, half, type), cut - half, type, on->workspace, on->stream) ||
        ulpsum_cuda_add(&d->b, offset_by(x, cut, type), n - cut, type, on->workspace, on->stream) ||
        ulpsum_cuda_merge(&d->a, &d->b, on->stream) || ulpsum_cuda_export(&d->a, d->vector, on->stream) ||
        ulpsum_cuda_import(&d->b, d->vector, &d->verdicts[0], on->stream) ||
        ulpsum_cuda_round(&d->b, result, &d->sum, on->stream) ||
        ulpsum_cuda_import(&d->b, d->vector + 1, &d->verdicts[1], on->stream) ||
        ulpsum_cuda_round(&d->b, ULPSUM_F64, &d->refused, on->stream) || on->copy(on, &host, d, sizeof host));
    assert_true(same_value(load_value(&host.sum, 0, result), true_sum(data, n, type, result)));
    assert_true(host.verdicts[0] == ULPSUM_OK && host.verdicts[1] == ULPSUM_BAD_VECTOR);
    assert_true(isnan(bits_double(host.refused)));
    ulpsum_accumulator total = {0};
    int64_t want[WORDS];
    assert_int_equal(ulpsum_add(&total, data, n, type, NULL), ULPSUM_OK);
    ulpsum_export(&total, want);
    assert_memory_equal(host.vector, want, sizeof want);
  }
#endif
  (void)on;
}

int main(void) {
  const struct CMUnitTest tests[] = {
      ON_CPU(any_order_and_split_give_the_same_vector),  ON_CPU(a_parallel_loop_adds_one_value_at_a_time),
      ON_CPU(version_1_of_the_vector_is_fixed),          ON_CPU(doubling_never_overflows),
      ON_CPU(the_stated_number_of_vectors_may_be_added), ON_CPU(malformed_vectors_are_refused),
      ON_GPU(the_device_accumulator_equals_the_hosts)};
  return RUN_TESTS(tests);
}
