#include "analysis/explain/slips.h"

#include "algorithms/methods/sum2.h"

// With small steps a running sum passes close to any number, so a match is believed only if the step
// that reached it was much larger than the tolerance, or the rest of the array has a round length.
static bool is_convincing(size_t n, size_t count, double step, double tolerance) {
  enum { ROUND = 256 };
  return 8 * tolerance < fabs(step) ||
         (count <= ROUND * ROUND && (n - count) % MAX((size_t)1 << ceil_log2(count), ROUND) == 0);
}

slip_kind find_slip(const table *values, double error, double tolerance, size_t *count) {
  const size_t n = values->n;
  partial ends[2] = {{0, 0}, {0, 0}}; // tail, head
  for (*count = 1; *count < n && isfinite(error) && fabs(error) > 2 * tolerance; ++*count)
    for (int head = 0; head < 2; head++) {
      const double step = table_value(values, head ? *count - 1 : n - *count);
      ends[head] = sum2_step(ends[head], step);
      const double sum = PARTIAL_VALUE(ends[head].sum, ends[head].excess);
      if (fabs(fabs(sum) - fabs(error)) > tolerance || !is_convincing(n, *count, step, tolerance))
        continue;
      if ((sum > 0) != (error > 0))
        return head ? DROPPED_HEAD : DROPPED_TAIL;
      if (*count <= n / 2)
        return head ? DOUBLED_HEAD : DOUBLED_TAIL;
    }
  return NO_SLIP;
}
