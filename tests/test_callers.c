// What the library promises its callers: checked arguments, flags, threads, fork and any length.
#include <fenv.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "algorithms/methods.h"
#include "analysis/datasets.h"
#include "kernels/cpu/modes.h"
#include "tests/support/harness.h"
#include "tests/support/hostile.h"

enum { N = 400001 };
static double data[N], expected[METHOD_COUNT];

static void prepare(void) {
  dataset_fill((dataset){NORMAL, NAN, 1}, ULPSUM_F64, N, 0, N, data);
  EACH_METHOD(m)
    assert_false(ulpsum_sum(data, N, ULPSUM_F64, &(ulpsum_options){m}, &expected[m]));
}

static bool sums_are_as_expected(void) {
  bool same = true;
  EACH_METHOD(m) {
    double sum = 0;
    ulpsum_sum(data, N, ULPSUM_F64, &(ulpsum_options){m, .threads = 3}, &sum);
    same &= m == ULPSUM_ATOMIC || double_bits(sum) == double_bits(expected[m]);
  }
  return same;
}

static void bad_arguments_get_a_status(void **state) {
  device *on = device_under_test(state);
  void *x = place(on, 0, data, 64), *result = place(on, 1, data, 8);
  const struct {
    ulpsum_options options;
    ulpsum_status status;
  } cases[] = {{{.method = 99}, ULPSUM_BAD_METHOD},
               {{.result = 5}, ULPSUM_BAD_TYPE},
               {{.accumulator = ULPSUM_F32}, ULPSUM_BAD_ACCUMULATOR},
               {{.threads = -1}, ULPSUM_BAD_THREADS},
               {{.tree_threads = 48}, ULPSUM_BAD_TREE_SHAPE},
               {{.tree_blocks = 65537}, ULPSUM_BAD_TREE_SHAPE}};
  task work = {.x = x, .n = 4, .type = ULPSUM_F64, .result = result};
  for (size_t c = 0; c < LENGTH(cases); c++) {
    work.options = cases[c].options;
    assert_int_equal(on->run(on, &work), cases[c].status);
    assert_string_not_equal(ulpsum_status_message(cases[c].status), ulpsum_status_message(99));
  }
  assert_int_equal(on->run(on, &(task){.x = x, .n = 4, .result = result}), ULPSUM_BAD_TYPE);
  assert_int_equal(on->run(on, &(task){.n = 4, .type = ULPSUM_F64, .result = result}), ULPSUM_NULL_POINTER);
  assert_int_equal(on->run(on, &(task){.x = x, .n = 4, .type = ULPSUM_F64}), ULPSUM_NULL_POINTER);
  assert_int_equal(on->run(on, &(task){.type = ULPSUM_F64, .result = result}), ULPSUM_OK);
  assert_int_equal(on->run(on, &(task){.x = (char *)x + 1, .n = 4, .type = ULPSUM_F64, .result = result}),
                   on->is_gpu ? ULPSUM_MISALIGNED : ULPSUM_OK);
}

static void a_raised_flag_stays_raised(void **state) {
  (void)state;
  for (size_t i = 0; i < N; i++)
    data[i] = 1; // so that no addition rounds
  for (size_t n = 1; n < N; n *= 10) {
    feraiseexcept(FE_ALL_EXCEPT);
    write_flags(read_flags() | INEXACT_FLAG); // glibc raises it in the x87 unit alone
    const double sum = ulpsum_f64(data, n);
    assert_true(inexact_is_raised() && fetestexcept(FE_ALL_EXCEPT) == FE_ALL_EXCEPT && sum == (double)n);
  }
}

static void *sum_repeatedly(void *same) {
  for (int k = 0; k < 5; k++)
    *(bool *)same &= sums_are_as_expected();
  return NULL;
}

static void many_threads_may_call_at_once(void **state) {
  (void)state;
  prepare();
  pthread_t threads[8];
  bool same[LENGTH(threads)];
  for (size_t t = 0; t < LENGTH(threads); t++) {
    same[t] = true;
    assert_false(pthread_create(&threads[t], NULL, sum_repeatedly, &same[t]));
  }
  for (size_t t = 0; t < LENGTH(threads); t++)
    assert_true(!pthread_join(threads[t], NULL) && same[t]);
}

static void a_forked_child_does_not_hang(void **state) {
  (void)state;
  prepare();
  assert_true(sums_are_as_expected()); // starts the parent's threads
  const pid_t child = fork();
  if (child == 0) {
    alarm(60);
    _exit(!sums_are_as_expected());
  }
  int status = -1;
  assert_int_equal(waitpid(child, &status, 0), child);
  assert_int_equal(status, 0);
}

// Untouched pages are all one page of zeros, so the array costs no memory on the host. The GPU's
// bits must equal the CPU's.
static void lengths_past_2_to_the_32(void **state) {
  device *on = device_under_test(state);
  const size_t n = ((size_t)1 << 32) + 100003, bytes = 2 * n, filled = 200000;
  if (on->is_gpu && on->free_bytes() < bytes + (1 << 28))
    skip();
  char *x = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  assert_true(x != MAP_FAILED);
  madvise(x, bytes, MADV_HUGEPAGE);
  dataset_fill((dataset){NORMAL, NAN, 1}, ULPSUM_BF16, 2 * filled, 0, 2 * filled, data);
  memcpy(x, data, 2 * filled);
  memcpy(x + bytes - 2 * filled, (char *)data + 2 * filled, 2 * filled);
  const double truth = true_sum(data, 2 * filled, ULPSUM_BF16, ULPSUM_F32);
  const void *placed = on->is_gpu ? place(on, 0, x, bytes) : x;
  EACH_METHOD(m) {
    if (m == ULPSUM_SEQUENTIAL && !on->is_gpu)
      continue;
    const double sum = result_of(on, (task){.x = placed, .n = n, .type = ULPSUM_BF16, .options = {m}});
    assert_true(fabs(sum - truth) <= (m == ULPSUM_EXACT ? 0 : 1e-4 * fabs(truth)));
    if (on->is_gpu && m != ULPSUM_ATOMIC)
      assert_true(sum ==
                  result_of(cpu_device(), (task){.x = x, .n = n, .type = ULPSUM_BF16, .options = {m}}));
  }
  munmap(x, bytes);
}

int main(void) {
  const struct CMUnitTest tests[] = {ON_BOTH(bad_arguments_get_a_status), ON_CPU(a_raised_flag_stays_raised),
                                     ON_CPU(many_threads_may_call_at_once),
                                     ON_CPU(a_forked_child_does_not_hang), ON_BOTH(lengths_past_2_to_the_32)};
  return RUN_TESTS(tests);
}
