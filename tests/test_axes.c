// Sums and means along axes equal MPFR's, for random shapes, strides and axes.
#include "analysis/datasets.h"
#include "bench/reference.h"
#include "tests/support/harness.h"
#include "tests/support/hostile.h"

enum { MOST = 1 << 20, DIMS = 4, CHECKED = 40 };
static _Alignas(16) double memory[4 * MOST], values[MOST], results[MOST];
static reference truth;

typedef struct {
  ulpsum_type type, result;
  int dims;
  uint64_t axes;
  size_t shape[DIMS], origin, extent; // the last two in values
  ptrdiff_t strides[DIMS];            // in bytes
  size_t kept, summed;
} scene;

// Where value `inner` of result `outer` lies, in values.
static size_t index_of(const scene *s, size_t outer, size_t inner) {
  ptrdiff_t bytes = 0;
  for (int d = s->dims - 1; d >= 0; d--) {
    size_t *rest = s->axes >> d & 1 ? &inner : &outer;
    bytes += (ptrdiff_t)(*rest % s->shape[d]) * s->strides[d];
    *rest /= s->shape[d];
  }
  return s->origin + (size_t)(bytes / (ptrdiff_t)type_bytes(s->type));
}

// Lays the axes out in memory in any order, some reversed, padded, stepped or repeated.
static void lay_out(generator *g, scene *s, bool plain) {
  uint64_t order[DIMS];
  for (int d = 0; d < s->dims; d++)
    order[d] = (uint64_t)(s->dims - 1 - d);
  if (!plain)
    shuffle_values(g, order, (size_t)s->dims, ULPSUM_F64);
  s->extent = plain || random_below(g, 4) ? 1 : 2;
  s->origin = 0;
  s->kept = s->summed = 1;
  for (int k = 0; k < s->dims; k++) {
    const size_t d = order[k], length = MAX(s->shape[d], 1), choice = plain ? 9 : random_below(g, 10);
    s->strides[d] = (ptrdiff_t)(s->extent * type_bytes(s->type)) * (choice == 0 ? 0 : choice == 1 ? -1 : 1);
    s->origin += choice == 1 ? s->extent * (length - 1) : 0;
    s->extent *= length + (choice == 2 && length > 8);
    *(s->axes >> d & 1 ? &s->summed : &s->kept) *= s->shape[d];
  }
  if (!plain && !random_below(g, 4)) {
    s->origin++;
    s->extent++;
  }
}

static size_t checked_result(const scene *s, size_t k) {
  return s->kept <= CHECKED ? k : k < 10 ? k : k < 20 ? s->kept + k - 20 : k * 7919 % s->kept;
}

// Ordinary data, with hostile values in some of the results that are checked.
static void check_scene(device *on, generator *g, const scene *s, bool mean) {
  const size_t checked = MIN(s->kept, s->summed > 5000 ? 12 : CHECKED);
  dataset_fill((dataset){(dataset_kind)random_below(g, ILL), NAN, random_word(g)}, s->type, s->extent, 0,
               s->extent, memory);
  for (size_t k = 0; k < checked; k += 1 + random_below(g, 2)) {
    fill_hostile(g, values, s->summed, s->type, s->result);
    for (size_t i = 0; i < s->summed; i++)
      store_bits(memory, index_of(s, checked_result(s, k), i), s->type, load_bits(values, i, s->type));
  }
  uint64_t want[CHECKED];
  for (size_t k = 0; k < checked; k++) {
    for (size_t i = 0; i < s->summed; i++)
      store_bits(values, i, s->type, load_bits(memory, index_of(s, checked_result(s, k), i), s->type));
    reference_sum(&truth, values, s->summed, s->type);
    want[k] = convert_bits(double_bits(reference_round(&truth, mean ? s->summed : 1, s->result)), ULPSUM_F64,
                           s->result);
  }

  task work = {.operation = REDUCE,
               .statistic = mean ? ULPSUM_MEAN : ULPSUM_SUM,
               .type = s->type,
               .options.result = s->result,
               .axes = s->axes,
               .layout = {.dims = s->dims, .shape = s->shape, .strides = s->strides}};
  work.x = offset_by(place(on, 0, memory, s->extent * type_bytes(s->type)), s->origin, s->type);
  for (int setting = 0; next_setting(on, &setting, &work.options);) {
    work.result = place(on, 1, memset(results, 0xff, result_bytes(&work)), result_bytes(&work));
    assert_int_equal(on->run(on, &work), ULPSUM_OK);
    assert_false(on->copy(on, results, work.result, result_bytes(&work)));
    for (size_t i = 0; i < s->kept; i++) // neither unwritten nor left in doubt
      if (load_bits(results, i, s->result) > (sign_bit(s->result) | infinity_bits(s->result)))
        fail_msg("result %zu of %zu was not written", i, s->kept);
    for (size_t k = 0; k < checked; k++)
      if (load_bits(results, checked_result(s, k), s->result) != want[k])
        fail_msg("result %zu of %zu, each of %zu %s values, to %s, mean %d, setting %d: %a, not %a",
                 checked_result(s, k), s->kept, s->summed, ulpsum_type_name(s->type),
                 ulpsum_type_name(s->result), mean, setting,
                 load_value(results, checked_result(s, k), s->result), load_value(&want[k], 0, s->result));
  }
}

static void random_shapes_strides_and_axes(void **state) {
  device *on = device_under_test(state);
  generator g = {11, 0};
  for (int trial = 0; trial < 1600; trial++) {
    scene s = {.type = ULPSUM_F16 + trial % 4,
               .result = ULPSUM_F16 + trial / 4 % 4,
               .dims = (int)random_below(&g, DIMS + 1)};
    s.axes = random_below(&g, (size_t)1 << s.dims);
    size_t room = trial % 50 ? 20000 : MOST / 2;
    for (int d = 0; d < s.dims; d++) {
      s.shape[d] = random_below(&g, 40) ? 1 + random_length(&g, room) : 0;
      s.shape[d] =
          random_below(&g, 2) && s.shape[d] > 8 ? s.shape[d] / 8 * 8 : MIN(s.shape[d], room); // packs
      room = MAX(room / MAX(s.shape[d], 1), 1);
    }
    shuffle_values(&g, s.shape, (size_t)s.dims, ULPSUM_F64);
    lay_out(&g, &s, !random_below(&g, 3));
    check_scene(on, &g, &s, trial / 16 % 2);
  }
}

static void large_matrices_of_every_proportion(void **state) {
  device *on = device_under_test(state);
  generator g = {12, 0};
  const size_t widths[] = {2, 3, 4, 7, 17, 32, 100, 127, 256, 1000, 2048, 2049, 20000, 100000, 262144};
  for (size_t w = 0; w < LENGTH(widths); w++)
    for (uint64_t axes = 1; axes <= 2; axes++)
      for (ulpsum_type type = ULPSUM_F16; type <= ULPSUM_F64; type++) {
        scene s = {.type = type,
                   .result = type,
                   .dims = 2,
                   .axes = axes,
                   .shape = {(MOST / 2 + 4) / widths[w], widths[w]}};
        lay_out(&g, &s, true);
        check_scene(on, &g, &s, w % 3 == 1);
      }
}

// Short rows of few bits, where exact ties are the rule.
static void ties_in_short_rows(void **state) {
  device *on = device_under_test(state);
  for (size_t width = 2; width <= 6; width++)
    for (int mean = 0; mean < 2; mean++)
      EACH_TYPE(type) {
        const size_t shape[] = {1000, width};
        dataset_fill((dataset){SPREAD, 2, width}, type, 1000 * width, 0, 1000 * width, memory);
        const task work = {.operation = REDUCE,
                           .statistic = mean ? ULPSUM_MEAN : ULPSUM_SUM,
                           .x = memory,
                           .n = 1000 * width,
                           .type = type,
                           .options.result = type,
                           .result = results,
                           .layout = {.dims = 2, .shape = shape},
                           .axes = 2};
        assert_false(run_from_host(on, &work));
        for (size_t row = 0; row < shape[0]; row++) {
          reference_sum(&truth, offset_by(memory, row * width, type), width, type);
          assert_true(
              same_value(load_value(results, row, type), reference_round(&truth, mean ? width : 1, type)));
        }
      }
}

static void bad_arrays_get_a_status(void **state) {
  device *on = device_under_test(state);
  const size_t shape[] = {2, 2, SIZE_MAX};
  task work = {.operation = REDUCE,
               .x = place(on, 0, memory, 32),
               .type = ULPSUM_F64,
               .result = place(on, 1, memory, 32),
               .layout = {.dims = 2, .shape = shape},
               .axes = 4};
  assert_int_equal(on->run(on, &work), ULPSUM_BAD_AXES);
  work.layout.dims = 3;
  assert_int_equal(on->run(on, &work), ULPSUM_BAD_AXES);
  work.layout.dims = 2;
  work.axes = 1;
  work.options.method = ULPSUM_KAHAN;
  assert_int_equal(on->run(on, &work), ULPSUM_EXACT_ONLY);
}

int main(void) {
  reference_init(&truth);
  const struct CMUnitTest tests[] = {ON_BOTH(random_shapes_strides_and_axes),
                                     ON_BOTH(large_matrices_of_every_proportion), ON_BOTH(ties_in_short_rows),
                                     ON_BOTH(bad_arrays_get_a_status)};
  return RUN_TESTS(tests);
}
