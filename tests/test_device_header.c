// The sums of ulpsum_device.cuh equal MPFR's.
#include "tests/kernels/device_header.h"
#include "tests/support/harness.h"
#include "tests/support/hostile.h"

#ifdef ULPSUM_CUDA

enum { MOST = 5000 };
static double data[MOST + 1], cells[3 * 68];

static void expect_sum(device *on, const void *sum, ulpsum_type type, double want, const char *label) {
  uint64_t bits = 0;
  assert_int_equal(on->copy(on, &bits, sum, type_bytes(type)), ULPSUM_OK);
  if (!same_value(load_value(&bits, 0, type), want))
    fail_msg("%s: %s gave %a, not %a", label, ulpsum_type_name(type), load_value(&bits, 0, type), want);
}

// A cell starts at +0, and so never gives -0.
static void cells_round_correctly(void **state) {
  device *on = device_under_test(state);
  generator g = {41, 0};
  for (int trial = 0; trial < (on->is_gpu ? 2000 : 20000); trial++) {
    const ulpsum_type type = trial % 2 ? ULPSUM_F64 : ULPSUM_F32;
    const size_t n = random_length(&g, on->is_gpu ? MOST : 255);
    const char *label = fill_hostile(&g, data, n, type, type);
    void *sum = place(on, 1, cells, sizeof(double));
    if (on->is_gpu)
      header_sum_in_cell(place(on, 0, data, sizeof data), n, 1, type == ULPSUM_F64,
                         place(on, 2, cells, sizeof cells), sum);
    else
      header_sum_on_host(data, n, type == ULPSUM_F64, sum);
    expect_sum(on, sum, type, true_sum(data, n, type, type) + 0.0, label);
  }
}

// The largest significand, at each shift, makes a word wrap round many times.
static void full_words_carry(void **state) {
  device *on = device_under_test(state);
  enum { N = 4096, REPEATS = 16 };
  for (ulpsum_type type = ULPSUM_F32; type <= ULPSUM_F64; type++)
    for (int shift = 0; shift < 64; shift++) {
      const double x = ldexp(ldexp(1, type_precision(type)) - 1, shift / 2) * (shift % 2 ? -1 : 1);
      for (size_t i = 0; i < N; i++)
        store_value(data, i, type, x);
      void *sum = place(on, 1, cells, sizeof(double));
      header_sum_in_cell(place(on, 0, data, sizeof data), N, REPEATS, type == ULPSUM_F64,
                         place(on, 2, cells, sizeof cells), sum);
      expect_sum(on, sum, type, x * N * REPEATS, "carries");
    }
}

static void warps_and_blocks_round_correctly(void **state) {
  device *on = device_under_test(state);
  generator g = {42, 0};
  for (int trial = 0; trial < 3000; trial++) {
    const ulpsum_type type = trial % 2 ? ULPSUM_F64 : ULPSUM_F32;
    const team who = (team)(trial % 3);
    const size_t n =
        who == BLOCK_OF_ITEMS ? 1 + random_below(&g, 288) : random_below(&g, who == WARP_TEAM ? 33 : 97);
    const char *label = fill_hostile(&g, data, n, type, type);
    store_value(data, n, type, who == BLOCK_OF_ITEMS ? -0.0 : NAN);
    void *sum = place(on, 1, cells, sizeof(double));
    header_sum_in_team(place(on, 0, data, sizeof data), (int)n, who, type == ULPSUM_F64, sum);
    expect_sum(on, sum, type, true_sum(data, n, type, type), label);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {ON_BOTH(cells_round_correctly), ON_GPU(full_words_carry),
                                     ON_GPU(warps_and_blocks_round_correctly)};
  return RUN_TESTS(tests);
}

#else

static void needs_nvcc(void **state) {
  (void)state;
  skip();
}

int main(void) {
  const struct CMUnitTest tests[] = {ON_CPU(needs_nvcc)};
  return RUN_TESTS(tests);
}

#endif
