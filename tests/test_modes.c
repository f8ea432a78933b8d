// No entry of the library depends on the caller's rounding, flush or trap modes, or changes them.
#include "algorithms/methods.h"
#include "analysis/datasets.h"
#include "kernels/cpu/modes.h"
#include "tests/support/harness.h"

#ifdef __x86_64__
enum { DOWNWARD = 0x2000, UPWARD = 0x4000, FLUSH = 0x8040, TRAPS = 0x1f80 };
#else
enum { DOWNWARD = 2 << 22, UPWARD = 1 << 22, FLUSH = 1 << 24, TRAPS = 0x9f00 };
#endif

enum { LONGEST = 3 * 40001, MOST_RESULTS = 128, GROUPED = 300 };
static uint64_t x[LONGEST], y[LONGEST];

// All that the entries gave for one input.
typedef struct {
  uint64_t bits[MOST_RESULTS];
  uint64_t grouped[ULPSUM_WINDOWS][GROUPED];
  uint64_t rows[LONGEST];
  int64_t vector[ULPSUM_VECTOR_LENGTH];
  int failures;
} answers;

// Each statistic, whole and by columns, and then from moments.
static void call_statistics(const ulpsum_array *matrix, ulpsum_options options, uint64_t *next, answers *a) {
  ulpsum_reduction given = {.values = *matrix, .skip_nan = 1};
  ulpsum_moments moments = {0};
  a->failures += !!ulpsum_moments_add(&moments, &given, &options);
  for (; ulpsum_statistic_name(given.statistic); given.statistic++) {
    given.axes = ULPSUM_ALL_AXES;
    a->failures += !!ulpsum_reduce(&given, &options, next++);
    a->failures += !!ulpsum_moments_round(&moments, given.statistic, 0, matrix->type, next++);
    given.axes = 1;
    a->failures += !!ulpsum_reduce(&given, &options, next);
    next += 3;
  }
  given.statistic = ULPSUM_MEAN;
  given.weights = *matrix;
  given.weights.data = y;
  a->failures += !!ulpsum_reduce(&given, &options, next);
}

// Each kind of grouping, along the first rows.
static void call_groupings(const ulpsum_array *matrix, ulpsum_options options, answers *a) {
  static const int32_t keys[] = {0, 0, 1}, offsets[] = {0, 2, 3};
  ulpsum_reduction given = {.values = *matrix, .axes = 2, .grouping = {.groups = 2, .window = 2}};
  const size_t n = matrix->shape[0] * matrix->shape[1];
  for (ulpsum_grouping_kind kind = ULPSUM_KEYS; kind <= ULPSUM_WINDOWS; kind++) {
    given.grouping.kind = kind;
    given.grouping.keys = (ulpsum_integers){kind == ULPSUM_KEYS ? keys : offsets, sizeof *keys};
    given.values.shape = (size_t[]){MIN(n, GROUPED) / 3, 3};
    a->failures += !!ulpsum_reduce(&given, &options, a->grouped[kind - ULPSUM_KEYS]);
  }
}

static void call_every_entry(size_t n, ulpsum_type type, ulpsum_options options, answers *a) {
  uint64_t *next = a->bits;
  EACH_METHOD(m) {
    ulpsum_options by_method = options;
    by_method.method = m;
    by_method.threads = m == ULPSUM_ATOMIC ? 1 : options.threads;
    a->failures += !!ulpsum_sum(x, n, type, &by_method, next++);
    *next++ = double_bits(ulpsum_error_bound(n, type, &by_method, 0x1.234p-1060, 0x1.567p-1050));
    *next++ = double_bits(ulpsum_error_bound(n, type, &by_method, 0.1, 0.7));
  }
  const ptrdiff_t bytes = (ptrdiff_t)type_bytes(type);
  a->failures += !!ulpsum_mean(x, n, type, &options, next++);
  a->failures += !!ulpsum_dot(x, y, n, type, &options, next++);
  a->failures += !!ulpsum_dot_strided(x, 2 * bytes, y, bytes, n / 2, type, &options, next++);
  if (type == ULPSUM_F64)
    *next++ = double_bits(ulpsum_f64((const double *)x, n));
  if (type == ULPSUM_F32)
    memcpy(next++, &(float){ulpsum_f32((const float *)x, n)}, sizeof(float));

  const ulpsum_array matrix = {x, type, 2, (size_t[]){n / 3, 3}, NULL};
  const ulpsum_array column = {x, type, 1, (size_t[]){n / 3}, (ptrdiff_t[]){3 * bytes}};
  a->failures += !!ulpsum_sum_axes(&column, 1, &options, next++);
  a->failures += !!ulpsum_sum_axes(&matrix, 1, &options, next);
  a->failures += !!ulpsum_mean_axes(&matrix, 1, &options, next + 3);
  a->failures += !!ulpsum_sum_axes(&matrix, 2, &options, a->rows);
  a->failures += !!ulpsum_mean_axes(&matrix, 2, &options, a->rows + n / 3);
  next += 6;

  ulpsum_accumulator total = {0}, other = {0};
  a->failures += !!ulpsum_add(&total, x, n, type, &options);
  a->failures += !!ulpsum_add_array(&other, &column, &options);
  ulpsum_add_value(&other, 0x1p-1070);
  ulpsum_merge(&total, &other);
  ulpsum_export(&total, a->vector);
  a->failures += !!ulpsum_import(&other, a->vector);
  a->failures += !!ulpsum_round(&other, type, next++);
  a->failures += !!ulpsum_round_mean(&other, type, next++);
  call_statistics(&matrix, options, next, a);
  call_groupings(&matrix, options, a);
}

static void set_modes_in_all_threads(uint64_t modes) {
#pragma omp parallel num_threads(7)
  write_modes(modes);
  write_modes(modes); // LLVM's OpenMP puts this thread's back when the region ends
}

static void expect_same_in_every_mode(size_t n, ulpsum_type type, ulpsum_options options) {
  static const uint64_t changes[] = {0, DOWNWARD, UPWARD, DOWNWARD | UPWARD, FLUSH, TRAPS};
  static answers want, got;
  for (size_t c = 0; c < LENGTH(changes); c++) {
    answers *a = memset(c ? &got : &want, 0, offsetof(answers, rows) + n * sizeof *a->rows);
    set_modes_in_all_threads(MODE_DEFAULT ^ changes[c]);
    const uint64_t before = read_modes() & MODE_BITS; // not every AArch64 can trap
    call_every_entry(n, type, options, a);
    const uint64_t after = read_modes() & MODE_BITS;
    set_modes_in_all_threads(MODE_DEFAULT);
    assert_int_equal(after, before);
    assert_int_equal(a->failures, 0);
    assert_memory_equal(a->bits, want.bits, sizeof want.bits);
    assert_memory_equal(a->grouped, want.grouped, sizeof want.grouped);
    assert_memory_equal(a->rows, want.rows, n * sizeof *want.rows);
    assert_memory_equal(a->vector, want.vector, sizeof want.vector);
  }
}

// Ordinary values show the rounding mode, and subnormal ones the flush mode.
static void fill(size_t n, ulpsum_type type, bool subnormal) {
  dataset_fill((dataset){NORMAL, NAN, n}, type, n, 0, n, x);
  dataset_fill((dataset){NORMAL, NAN, n + 1}, type, n, 0, n, y);
  for (size_t i = 0; i < n && subnormal; i++)
    store_bits(x, i, type, load_bits(x, i, type) & ~infinity_bits(type));
}

static void modes_change_no_answer(void **state) {
  const device *cpu = device_under_test(state);
  const size_t lengths[] = {1, 2, 7, 30, 255, 1000, 6000, LONGEST};
  EACH_TYPE(type)
    for (size_t k = 0; k < 2 * LENGTH(lengths); k++) {
      fill(lengths[k / 2], type, k % 2);
      ulpsum_options options = {0};
      for (int setting = 0; next_setting(cpu, &setting, &options);)
        if (options.threads == (lengths[k / 2] == LONGEST ? 3 : 1))
          expect_same_in_every_mode(lengths[k / 2], type, options);
    }
}

int main(void) {
  const struct CMUnitTest tests[] = {ON_CPU(modes_change_no_answer)};
  return RUN_TESTS(tests);
}
