// Compiled once for each accumulator type.
#include "analysis/explain/loops.h"

#include "algorithms/methods/kahan.h"
#include "algorithms/methods/sum2.h"

static real add_in_turn(real sum, const real *x, size_t n) {
  for (size_t i = 0; i < n; i++)
    sum += x[i];
  return sum;
}

static double kahan(const void *x, size_t n) {
  partial p = {0, 0};
  for (size_t i = 0; i < n; i++)
    p = kahan_step(p, ((const real *)x)[i]);
  return p.sum;
}

static double neumaier(const void *x, size_t n) {
  partial p = {0, 0};
  for (size_t i = 0; i < n; i++)
    p = sum2_step(p, ((const real *)x)[i]);
  return PARTIAL_VALUE(p.sum, p.excess);
}

static void add_to_lanes(real *restrict lane, size_t lanes, const real *restrict x, size_t n) {
  for (size_t i = 0; i < n; i += lanes) {
#pragma omp simd
    for (size_t l = 0; l < MIN(lanes, n - i); l++)
      lane[l] += x[i + l];
  }
}

static real combine_lanes(const real *lanes, size_t count, lane_ending ending) {
  if (ending == IN_TURN)
    return add_in_turn(0, lanes, count);
  real lane[MAX_WAYS] = {0};
  memcpy(lane, lanes, count * sizeof *lane);
  for (size_t half = ((size_t)1 << ceil_log2(count)) / 2; half; half /= 2)
    for (size_t l = 0; l < half; l++)
      lane[l] = ending == BY_HALVES ? lane[l] + lane[l + half] : lane[2 * l] + lane[2 * l + 1];
  return lane[0];
}

static void lanes(const void *values, size_t n, int lane_count, double sums[LANE_ENDINGS][2]) {
  const real *x = values;
  const size_t count = (size_t)lane_count, whole = n - n % count;
  real lane[MAX_WAYS] = {0};
  add_to_lanes(lane, count, x, whole);
  for (lane_ending e = 0; e < LANE_ENDINGS; e++)
    sums[e][0] = add_in_turn(combine_lanes(lane, count, e), x + whole, n - whole);
  add_to_lanes(lane, count, x + whole, n - whole);
  for (lane_ending e = 0; e < LANE_ENDINGS; e++)
    sums[e][1] = combine_lanes(lane, count, e);
}

static real numpy_pairwise(const real *x, size_t n) {
  enum { LANES = 8, LEAF = 128 };
  if (n < LANES)
    return add_in_turn(0, x, n);
  if (n > LEAF) {
    const size_t half = n / 2 - n / 2 % LANES;
    return numpy_pairwise(x, half) + numpy_pairwise(x + half, n - half);
  }
  real lane[LANES] = {0};
  add_to_lanes(lane, LANES, x, n - n % LANES);
  return add_in_turn(combine_lanes(lane, LANES, BY_NEIGHBOURS), x + n - n % LANES, n % LANES);
}

static double numpy(const void *x, size_t n, size_t buffer) {
  real sum = 0;
  for (size_t i = 0; i < n; i += MIN(buffer, n - i))
    sum += numpy_pairwise((const real *)x + i, MIN(buffer, n - i));
  return sum;
}

static size_t chunk_start(size_t n, size_t count, chunk_split split, size_t k) {
  if (k >= count)
    return n;
  return split == ROUNDED_UP ? MIN(k * ceil_div(n, count), n)
                             : k * (n / count) + (split == LONGER_FIRST ? MIN(k, n % count) : 0);
}

// Four chunks at a time, as one chain of additions would leave the adder mostly idle.
static double chunks(const void *values, size_t n, int chunk_count, chunk_split split) {
  enum { TOGETHER = 4 };
  const size_t count = (size_t)chunk_count;
  real total = 0;
  for (size_t first = 0; first < count; first += TOGETHER) {
    const real *x[TOGETHER];
    size_t length[TOGETHER], common = n;
    real sum[TOGETHER] = {0};
    for (size_t k = 0; k < TOGETHER; k++) {
      const size_t chunk = MIN(first + k, count - 1), start = chunk_start(n, count, split, chunk);
      x[k] = (const real *)values + start;
      length[k] = chunk_start(n, count, split, chunk + 1) - start;
      common = MIN(common, length[k]);
    }
    for (size_t i = 0; i < common; i++)
      for (size_t k = 0; k < TOGETHER; k++)
        sum[k] += x[k][i];
    for (size_t k = 0; k < TOGETHER && first + k < count; k++)
      total += add_in_turn(sum[k], x[k] + common, length[k] - common);
  }
  return total;
}

const typed_loops PASTE(loops, ACCUMULATOR_BITS) = {kahan, neumaier, numpy, lanes, chunks};
