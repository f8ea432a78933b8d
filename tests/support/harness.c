#include "tests/support/harness.h"

#include <limits.h>

#include "bench/reference.h"
#include "kernels/cpu/kernels.h"
#include "kernels/cpu/simd/prefetch.h"
#include "kernels/cuda/speed.h"

device *device_under_test(void **state) {
  const char *why;
  device *on = *state ? gpu_device(&why) : cpu_device();
  if (!on)
    skip();
  return on;
}

// One that encloses whatever it can, and one that counts whatever it can.
static bool act_as_card(const device *gpu, size_t index) {
#ifdef ULPSUM_CUDA
  *ulps_cuda_speed(gpu->workspace) = (card_speed){index != 1, INT_MAX, 0};
#endif
  (void)gpu;
  return index < 2;
}

bool next_setting(const device *on, int *setting, ulpsum_options *options) {
  static const int threads[] = {1, 2, 3, 7};
  const size_t index = (size_t)(*setting)++;
  options->threads = threads[index % LENGTH(threads)];
  ulps_favours_one_stream = index % 2;
  return on->is_gpu ? act_as_card(on, index) : ulps_use_kernels(index / LENGTH(threads));
}

void *place(device *on, int slot, const void *x, size_t bytes) {
  static struct {
    char *memory;
    size_t size;
  } slots[2][SLOTS + 1];
  __typeof__(&slots[0][0]) s = &slots[on->is_gpu][slot];
  // On the CPU the copy ends where its allocation does, so that the sanitizers see any overrun.
  const size_t skew = (uintptr_t)x % 16;
  if (!on->is_gpu || !s->memory || skew + bytes > s->size) {
    on->release(s->memory);
    s->memory = on->allocate(s->size = skew + bytes);
    assert_non_null(s->memory);
  }
  if (bytes)
    assert_int_equal(on->copy(on, s->memory + skew, x, bytes), ULPSUM_OK);
  return s->memory + skew;
}

double result_of(device *on, task work) {
  const ulpsum_type type = task_result_type(&work);
  uint64_t bits = 0x5555555555555555;
  work.result = place(on, SLOTS, &bits, type_bytes(type));
  assert_int_equal(on->run(on, &work), ULPSUM_OK);
  assert_int_equal(on->copy(on, &bits, work.result, type_bytes(type)), ULPSUM_OK);
  const double value = reference_value(&bits, 0, type);
  if (isnan(value))
    assert_int_equal(load_bits(&bits, 0, type), nan_bits(type));
  return value;
}

bool same_value(double a, double b) { return double_bits(a) == double_bits(b) || (isnan(a) && isnan(b)); }

void expect_result(device *on, task work, double want, const char *label) {
  work.x = place(on, 0, work.x, work.n * type_bytes(work.type));
  work.y = work.y ? place(on, 1, work.y, work.n * type_bytes(work.type)) : NULL;
  for (int setting = 0; next_setting(on, &setting, &work.options);) {
    const double got = result_of(on, work);
    if (!same_value(got, want))
      fail_msg("%s: %s of %zu %s values to %s on %s with %d threads gave %a, not %a", label,
               ulpsum_method_name(work.options.method), work.n, ulpsum_type_name(work.type),
               ulpsum_type_name(ulpsum_result_type(work.type, &work.options)),
               on->is_gpu ? on->name : ulpsum_instruction_set(), work.options.threads, got, want);
  }
}
