// Runs one test body on the CPU, with every instruction set and several thread counts, and on the GPU.
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#include <cmocka.h>

#include "algorithms/formats.h"
#include "analysis/device.h"

#define ON_CPU(test)                                                                                         \
  { #test " on the CPU", test, NULL, NULL, NULL }
#define ON_GPU(test)                                                                                         \
  { #test " on the GPU", test, NULL, NULL, "gpu" }
#define ON_BOTH(test) ON_CPU(test), ON_GPU(test)

// ONLY and SKIP in the environment are patterns for the tests' names, such as "*GPU".
#define RUN_TESTS(tests)                                                                                     \
  (cmocka_set_test_filter(getenv("ONLY")), cmocka_set_skip_filter(getenv("SKIP")),                           \
   cmocka_run_group_tests(tests, NULL, NULL))

#define EACH_TYPE(t) for (ulpsum_type t = ULPSUM_F16; (t) <= ULPSUM_F64; (t)++)
#define EACH_METHOD(m) for (ulpsum_method m = 0; ulpsum_method_name(m); (m)++)

// The device that the test was listed for. Skips the test if that is a GPU and there is none.
device *device_under_test(void **state);

// Steps through the device's settings, from *setting = 0, putting the thread count in options. On a CPU
// they cover each instruction set and both ways of reading memory, and on a GPU both ways to one result.
bool next_setting(const device *on, int *setting, ulpsum_options *options);

// A copy of x in the device's memory, as far from a 16-byte boundary as x is. Each slot holds one.
enum { SLOTS = 4 };
void *place(device *on, int slot, const void *x, size_t bytes);

// Runs a task that has one result, and returns that.
double result_of(device *on, task work);

// Compares bits, so it tells -0 from 0 and accepts NaN for NaN.
bool same_value(double a, double b);

// Fails unless every setting gives `want` for this task, whose data is in host memory.
void expect_result(device *on, task work, double want, const char *label);
