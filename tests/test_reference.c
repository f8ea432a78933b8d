// The benchmark's own tools: the MPFR reference, the data sets and the format conversions.
#include "analysis/datasets.h"
#include "bench/reference.h"
#include "tests/support/harness.h"
#include "tests/support/hostile.h"

enum { MOST = 100000 };
static double data[MOST], other[MOST];

static void the_reference_equals_plain_mpfr_sum(void **state) {
  (void)state;
  static mpfr_t terms[MOST];
  static mpfr_ptr pointers[MOST];
  generator g = {5, 0};
  reference fast, plain;
  reference_init(&fast);
  reference_init(&plain);
  for (int trial = 0; trial < 400; trial++) {
    const ulpsum_type type = ULPSUM_F16 + trial % 4;
    const size_t n = random_length(&g, MOST);
    fill_hostile(&g, data, n, type, type);
    for (size_t i = 0; i < n; i++) {
      mpfr_init2(pointers[i] = terms[i], 53);
      mpfr_set_d(terms[i], load_value(data, i, type), MPFR_RNDN);
    }
    assert_int_equal(mpfr_sum(plain.sum, pointers, n, MPFR_RNDN), 0);
    reference_sum(&fast, data, n, type);
    assert_true(mpfr_nan_p(plain.sum)
                    ? mpfr_nan_p(fast.sum)
                    : mpfr_equal_p(fast.sum, plain.sum) && mpfr_signbit(fast.sum) == mpfr_signbit(plain.sum));
    for (size_t i = 0; i < n; i++)
      mpfr_clear(terms[i]);
  }
  reference_clear(&fast);
  reference_clear(&plain);
}

static void errors_are_measured_from_the_unrounded_sum(void **state) {
  (void)state;
  reference truth;
  reference_init(&truth);
  reference_sum(&truth, (const float[]){3, -2, 0x1p-25f}, 3, ULPSUM_F32);
  assert_true(reference_ulps(&truth, 1, ULPSUM_F32) == 0.25);
  assert_true(fabs(reference_relative(&truth, 2) - 1) < 1e-6 && fabs(reference_condition(&truth) - 5) < 1e-6);
  reference_clear(&truth);
}

static void conversions_round_as_mpfr_does(void **state) {
  (void)state;
  generator g = {6, 0};
  reference truth;
  reference_init(&truth);
  EACH_TYPE(from) {
    for (uint64_t k = 0; k < 1 << 16; k++) {
      const uint64_t word = random_word(&g) << random_below(&g, 48); // trailing zeros make ties
      const uint64_t bits = type_bytes(from) == 2 ? k : load_bits(&word, 0, from);
      mpfr_set_d(truth.sum, reference_value(&bits, 0, from), MPFR_RNDN);
      EACH_TYPE(to) {
        const uint64_t converted = convert_bits(bits, from, to);
        assert_true(same_value(reference_value(&converted, 0, to), reference_round(&truth, 1, to)));
      }
    }
  }
  reference_clear(&truth);
}

static void data_is_the_same_in_any_pieces(void **state) {
  (void)state;
  for (dataset_kind kind = 0; kind < DATASET_KINDS; kind++) {
    const dataset set = {kind, NAN, 9};
    dataset_fill(set, ULPSUM_F64, MOST, 0, MOST, data);
    for (size_t i = 0; i < MOST; i += 4999)
      dataset_fill(set, ULPSUM_F64, MOST, i, MIN(4999, MOST - i), other + i);
    assert_memory_equal(data, other, sizeof data);
  }
}

static void data_has_its_stated_shape(void **state) {
  (void)state;
  dataset_fill((dataset){UNIFORM, NAN, 1}, ULPSUM_BF16, MOST, 0, MOST, data);
  for (size_t i = 0; i < MOST; i++)
    assert_true(load_value(data, i, ULPSUM_BF16) >= 0 && load_value(data, i, ULPSUM_BF16) < 1);
  dataset_fill((dataset){NORMAL, NAN, 1}, ULPSUM_F64, MOST, 0, MOST, data);
  for (size_t i = 0; i < MOST; i++)
    other[i] = data[i] * data[i];
  assert_true(fabs(ulpsum_f64(data, MOST)) < 0.02 * MOST && fabs(ulpsum_f64(other, MOST) / MOST - 1) < 0.02);

  reference truth;
  reference_init(&truth);
  for (int digits = 2; digits < 40; digits += 6) {
    const size_t n = MOST - (size_t)digits / 6;
    dataset_fill((dataset){ILL, pow(10, digits), 1}, ULPSUM_F64, n, 0, n, data);
    reference_sum(&truth, data, n, ULPSUM_F64);
    assert_true(fabs(log10(reference_condition(&truth)) - digits) < 0.2);
  }
  reference_clear(&truth);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      ON_CPU(the_reference_equals_plain_mpfr_sum), ON_CPU(errors_are_measured_from_the_unrounded_sum),
      ON_CPU(conversions_round_as_mpfr_does), ON_CPU(data_is_the_same_in_any_pieces),
      ON_CPU(data_has_its_stated_shape)};
  return RUN_TESTS(tests);
}
