#include "kernels/cpu/exact.h"

#include <limits.h>
#include <stdlib.h>

#include "kernels/cpu/prefetch.h"
#include "kernels/cpu/threads.h"

// One thread's share. Merging under a lock would take longer than summing a megabyte.
typedef struct {
  _Alignas(CACHE_LINE) tally total;
  extent used;
  int64_t digit[DOT_DIGITS];
} share;

typedef struct {
  tally *total;
  const operands *in;
  share *shares; // if there are several threads
} exact_job;

static tally empty_tally(digits sum, int rough_folds) {
  size_t bytes = (size_t)sum.length * sizeof *sum.digit;
  __asm__("" : "+r"(bytes)); // knowing the size, gcc would pick `rep stos`, which takes 25 ns to start
  memset(sum.digit, 0, bytes);
  return (tally){sum, 0, rough_folds, {0, INT_MIN}, 0};
}

static void add_in_runs(tally *total, const operands *in, size_t begin, size_t end) {
  for (; end - begin > MAX_KERNEL_VALUES; begin += MAX_KERNEL_VALUES) {
    in->add(total, in, begin, begin + MAX_KERNEL_VALUES);
    carry(total->sum);
  }
  in->add(total, in, begin, end);
}

static void add_alone(void *context, int part, size_t begin, size_t end) {
  (void)part;
  const exact_job *job = context;
  add_in_runs(job->total, job->in, begin, end);
}

static void add_share(void *context, int part, size_t begin, size_t end) {
  const exact_job *job = context;
  const tally *total = job->total;
  share *mine = &job->shares[part];
  mine->total = empty_tally((digits){mine->digit, total->sum.length, total->sum.least}, total->rough_folds);
  add_in_runs(&mine->total, job->in, begin, end);
  mine->used = carry(mine->total.sum);
}

static void merge_share(tally *total, const share *s) {
  for (int i = s->used.low; i < s->used.high; i++)
    total->sum.digit[i] += s->digit[i];
  total->seen |= s->total.seen;
  add_slack(total, s->total.slack);
}

void ulps_add_exactly(tally *total, const operands *in, int thread_limit) {
  // A narrower value takes about as long as a double.
  const int threads = ulps_threads_for(in->n * sizeof(double) * (in->y ? 2 : 1), thread_limit);
  exact_job job = {total, in,
                   threads > 1 ? aligned_alloc(CACHE_LINE, (size_t)threads * sizeof(share)) : NULL};
  if (job.shares) {
    ulps_in_parallel(threads, in->n, add_share, &job);
    for (int part = 0; part < threads; part++)
      merge_share(total, &job.shares[part]);
    free(job.shares);
  } else if (in->n) {
    ulps_in_parallel(1, in->n, add_alone, &job);
  }
}

static uint64_t round_tally(const tally *total, size_t n, uint64_t divisor, ulpsum_type result) {
  return round_total(total->sum, find_extent(total->sum), total->seen, n, divisor, result);
}

// Rounding is monotonic: if both ends of the interval that holds the sum round alike, so does the sum.
// Only when they do not is the array read again: with a second fold if one fell just short, or else with
// every bit kept.
uint64_t ulps_round_exactly(const operands *in, uint64_t divisor, const ulpsum_options *plan) {
  int64_t digit[DOT_DIGITS];
  const digits sum = in->y ? dot_digits(digit) : sum_digits(digit);
  for (int rough_folds = plan->result == ULPSUM_F64 ? 2 : 1;;) {
    tally total = empty_tally(sum, rough_folds);
    ulps_add_exactly(&total, in, plan->threads);
    if (!total.slack.mantissa)
      return round_tally(&total, in->n, divisor, plan->result);
    deposit(sum, -total.slack.mantissa, total.slack.exponent);
    const uint64_t lower = round_tally(&total, in->n, divisor, plan->result);
    deposit(sum, 2 * total.slack.mantissa, total.slack.exponent);
    const uint64_t upper = round_tally(&total, in->n, divisor, plan->result);
    if (upper == lower)
      return lower;
    const bool are_neighbours = MAX(upper, lower) - MIN(upper, lower) == 1;
    rough_folds = rough_folds == 1 && are_neighbours ? 2 : 0;
  }
}
