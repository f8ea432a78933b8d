// Every method but exact, compiled once per instruction set and accumulator type.
#include "kernels/cpu/methods/tiled.h"
#include "kernels/cpu/methods/tree.h"

#include "algorithms/methods.h"
#include "kernels/cpu/kernels.h"

INLINE scalar left_to_right(const void *x, size_t n, ulpsum_type t) {
  scalar sum = -0.0f;
  size_t i = 0;
  for (; i + WIDTH <= n; i += WIDTH) {
    const real v = load(x, i, t);
    UNROLL
    for (int l = 0; l < WIDTH; l++)
      sum += v[l];
  }
  for (; i < n; i++)
    sum += load_one(x, i, t);
  return sum;
}

static ulpsum_status sequential_sum(const void *x, size_t n, ulpsum_type t, const ulpsum_options *plan,
                                    scalar *sum) {
  (void)plan;
  WITH_INPUT(t, *sum = left_to_right(x, n, TYPE));
  return ULPSUM_OK;
}

#define NOTHING(name)
METHODS(NOTHING, DEFINE_COMPENSATED_SUM)

#define exact_sum NULL // it has no order: see exact/
#define ROW(name) name##_sum,
static ulpsum_status (*const sums[])(const void *, size_t, ulpsum_type, const ulpsum_options *,
                                     scalar *) = {METHODS(ROW, ROW)};

#define ENTRY PASTE(PASTE(ulps_ordered, ACCUMULATOR_BITS), PASTE(_, ISA))
ordered_kernel ENTRY;

ulpsum_status ENTRY(const void *x, size_t n, ulpsum_type type, const ulpsum_options *plan, uint64_t *bits) {
  scalar sum = 0;
  const ulpsum_status status = sums[plan->method](x, n, type, plan, &sum);
  *bits = load_bits(&sum, 0, ACCUMULATOR);
  return status;
}
