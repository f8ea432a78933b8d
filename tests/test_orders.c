// Every method that has an order gives the bits of its statement, everywhere, and keeps to its bound.
#include "analysis/datasets.h"
#include "bench/reference.h"
#include "tests/support/harness.h"
#include "tests/support/hostile.h"
#include "tests/support/statements.h"

enum { MOST = 1200000 };
static _Alignas(16) double data[MOST + 2];

static void check_method(device *on, task work) {
  double want;
  if (!stated_sum(work.x, work.n, work.type, work.options, &want))
    want = result_of(cpu_device(), work); // a new method must at least agree with itself
  if (work.options.method != ULPSUM_ATOMIC) {
    expect_result(on, work, want, "order");
  } else if (!on->is_gpu || work.n <= 512) { // with one thread or one tile there is no race
    work.options.threads = 1;
    work.x = place(on, 0, work.x, work.n * type_bytes(work.type));
    assert_true(same_value(result_of(on, work), want));
  }
}

// Every method and accumulator, on n values that start `skew` values past a 16-byte boundary.
static void check_length(device *on, size_t n, size_t skew, ulpsum_type type) {
  void *x = (char *)data + skew * type_bytes(type) % 16;
  dataset_fill((dataset){SPREAD, 12, n}, type, n, 0, n, x);
  for (ulpsum_type accumulator = default_accumulator(type); accumulator <= ULPSUM_F64; accumulator++)
    for (ulpsum_method m = ULPSUM_SEQUENTIAL; ulpsum_method_name(m); m++)
      check_method(on, (task){.x = x, .n = n, .type = type, .options = {m, accumulator}});
}

static void lengths_near_lane_and_tile_edges(void **state) {
  device *on = device_under_test(state);
  EACH_TYPE(type) {
    for (size_t n = 0; n <= 35; n++)
      check_length(on, n, n, type);
    for (size_t edge = 64; edge <= 32768; edge *= 2)
      for (size_t n = edge - 2; n <= edge + 2; n++) {
        check_length(on, n, 0, type);
        check_length(on, n + edge / 2, n, type);
      }
  }
}

static void lengths_that_use_many_threads(void **state) {
  device *on = device_under_test(state);
  EACH_TYPE(type) {
    check_length(on, 524289, 0, type);
    check_length(on, MOST - 77, 3, type);
  }
}

static void shuffle_lengthens_its_tiles(void **state) {
  device *on = device_under_test(state);
  const size_t n = ((size_t)1 << 24) + 1;
  void *x = malloc(2 * n);
  dataset_fill((dataset){SPREAD, 60, 1}, ULPSUM_BF16, n, 0, n, x);
  check_method(on, (task){.x = x, .n = n, .type = ULPSUM_BF16, .options = {ULPSUM_SHUFFLE, ULPSUM_F64}});
  free(x);
}

static void tree_takes_any_launch_shape(void **state) {
  device *on = device_under_test(state);
  const int shapes[][2] = {{1, 1}, {1, 512}, {3, 2}, {8, 1024}, {64, 256}, {65536, 1}, {65536, 32}, {77, 8}};
  dataset_fill((dataset){NORMAL, NAN, 1}, ULPSUM_F32, 300001, 0, 300001, data);
  for (size_t s = 0; s < LENGTH(shapes); s++)
    for (size_t n = 300001; n; n /= 7) {
      const ulpsum_options options = {ULPSUM_TREE, .tree_blocks = shapes[s][0], .tree_threads = shapes[s][1]};
      check_method(on, (task){.x = data, .n = n, .type = ULPSUM_F32, .options = options});
    }
}

static void special_values_follow_ieee(void **state) {
  device *on = device_under_test(state);
  const struct {
    double fill, first, last, sum;
  } cases[] = {{0, INFINITY, 10, INFINITY},
               {1, 10, -INFINITY, -INFINITY},
               {1, INFINITY, -INFINITY, NAN},
               {1, 1, -NAN, NAN},
               {-0.0, -0.0, -0.0, -0.0},
               {-0.0, -0.0, 0, 0},
               {-0.0, 1, -1, 0}};
  for (size_t c = 0; c < LENGTH(cases); c++)
    for (size_t n = 2; n < 100000; n = 70 * n - 9)
      EACH_TYPE(type) {
        for (size_t i = 0; i < n; i++)
          store_value(data, i, type, i == 0 ? cases[c].first : i == n - 1 ? cases[c].last : cases[c].fill);
        EACH_METHOD(m)
          expect_result(on, (task){.x = data, .n = n, .type = type, .options = {m}}, cases[c].sum, "special");
      }
}

static void overflow_and_subnormals_follow_ieee(void **state) {
  device *on = device_under_test(state);
  const size_t n = 10000;
  EACH_METHOD(m) {
    for (size_t i = 0; i < n; i++)
      data[i] = 0x1p1020;
    expect_result(on, (task){.x = data, .n = n, .type = ULPSUM_F64, .options = {m}}, INFINITY, "overflow");
    EACH_TYPE(type) {
      for (size_t i = 0; i < n; i++)
        store_bits(data, i, type, 1);
      if (!(on->is_gpu && m == ULPSUM_ATOMIC && type_bias(type) == 127))
        expect_result(on, (task){.x = data, .n = n, .type = type, .options = {m}},
                      ldexp((double)n, type_least(type)), "subnormal");
    }
  }
}

static void errors_keep_to_their_bounds(void **state) {
  device *on = device_under_test(state);
  generator g = {1, 0};
  reference truth;
  reference_init(&truth);
  for (int trial = 0; trial < 400; trial++) {
    const ulpsum_type type = ULPSUM_F16 + trial % 4;
    const size_t n = random_length(&g, 300000);
    dataset_fill((dataset){trial / 4 % DATASET_KINDS, NAN, random_word(&g)}, type, n, 0, n, data);
    reference_sum(&truth, data, n, type);
    task work = {.x = place(on, 0, data, n * type_bytes(type)), .n = n, .type = type};
    work.options.accumulator = random_below(&g, 2) ? ULPSUM_F64 : ULPSUM_DEFAULT;
    work.options.result = type != ULPSUM_F64 && random_below(&g, 4) == 0 ? ULPSUM_BF16 : ULPSUM_DEFAULT;
    EACH_METHOD(m) {
      work.options.method = m;
      const double error = reference_error(&truth, result_of(on, work));
      const double bound =
          ulpsum_error_bound(n, type, &work.options, reference_round(&truth, 1, ULPSUM_F64), truth.magnitude);
      if (!(error <= bound))
        fail_msg("trial %d: %s is off by %g, past its bound of %g", trial, ulpsum_method_name(m), error,
                 bound);
    }
  }
  reference_clear(&truth);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      ON_BOTH(lengths_near_lane_and_tile_edges), ON_BOTH(lengths_that_use_many_threads),
      ON_BOTH(shuffle_lengthens_its_tiles),      ON_BOTH(tree_takes_any_launch_shape),
      ON_BOTH(special_values_follow_ieee),       ON_BOTH(overflow_and_subnormals_follow_ieee),
      ON_BOTH(errors_keep_to_their_bounds)};
  return RUN_TESTS(tests);
}
