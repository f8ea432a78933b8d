#include "bench/sweep.h"

#include "algorithms/formats.h"
#include "bench/groupings.h"
#include "bench/operations.h"
#include "bench/progress.h"
#include "bench/ranking.h"

// By default, sizes past SHORT_SWEEP get one seed, and fewer peers.
enum { SHORT_SWEEP = 1 << 24, CONDITION_SIZE = 1 << 16, REPEATS_SIZE = 1 << 20, RANGE_SIZE = 1 << 26 };
enum { OPERATIONS_SIZE = 1 << 26 };

// The first plot shows uniform f32 values, so those get more.
static uint64_t seeds_at(const bench *b, dataset set, size_t n) {
  const bool is_headline = set.kind == UNIFORM && b->type == ULPSUM_F32;
  if (!dataset_is_random(set) || (n > SHORT_SWEEP && !b->s->full && !is_headline))
    return 1;
  if (b->s->quick)
    return 3;
  return is_headline && n <= SHORT_SWEEP ? 15 : n > 1 << 20 ? 3 : 5;
}

static unsigned what_to_measure(const bench *b, dataset set, size_t n, size_t largest) {
  const settings *s = b->s;
  const bool has_all = s->full || s->data_chosen;
  const unsigned ranked = set.kind != ILL || s->data_count == 1 ? RANKED : 0;
  if (set.seed == 1 && (has_all || set.kind == UNIFORM))
    return ERRORS | TIMES | ranked | (n == TABLE_SIZE || n == largest ? IN_TABLE : 0);
  if (n <= SHORT_SWEEP || s->full)
    return ERRORS | ranked;
  const bool has_peers = has_all || set.kind == NORMAL || set.kind == CONSTANT;
  return ERRORS | ranked | SPARE_GPU | (has_peers ? 0 : NO_PEERS);
}

// The largest size that was asked for and fits, or 0.
static size_t largest_size(const bench *b) {
  size_t n = 0;
  for (size_t i = 0; i < b->s->size_count && b->s->sizes[i] * type_bytes(b->type) <= b->capacity; i++)
    n = b->s->sizes[i];
  return n;
}

static void fill(bench *b, dataset set, size_t n) {
  dataset_name(set, b->data);
  if (b->s->path)
    memcpy(b->data, "file", sizeof "file");
  b->seed = set.seed;
  b->held = n;
  if (!progress_step(1e-8 * (double)n / b->s->threads, "%s, making %s", ulpsum_type_name(b->type), b->data))
    return;
  if (!b->s->path)
    dataset_fill(set, b->type, n, 0, n, b->host);
  if (b->gpu)
    must(b->gpu->copy(b->gpu, b->mirror, b->host, n * type_bytes(b->type)), "copying to the GPU");
}

static void point(bench *b, size_t n, unsigned what) {
  // A guess for the progress display: seconds for each value, and for the batches of a race.
  const double bytes = (double)type_bytes(b->type), devices = b->gpu ? 2 : 1;
  const double each = what & EXACT_ONLY ? 0.8e-9 * bytes
                      : what & TIMES    ? 3e-9 * (bytes + 1)
                      : what & REPEATS  ? 2e-7 * devices
                                        : 2.5e-9 * devices;
  const double fixed = what & TIMES ? (what & EXACT_ONLY ? 0.2 : 0.6) * devices : 1e-3;
  if (progress_step(each * (double)n + fixed, "%s, %s, %s values", ulpsum_type_name(b->type), b->data,
                    label_size(n).text))
    measure(b, n, what);
}

// A shorter array is the start of a longer one, so the buffer is filled once for all sizes. Not so `ill`,
// which is left out of the table too unless it is the only data: on it only exact is ever right.
static void sweep_sizes(bench *b, dataset set) {
  const settings *s = b->s;
  const size_t largest = largest_size(b);
  for (set.seed = 1;; set.seed++) {
    size_t count = 0;
    while (count < s->size_count && s->sizes[count] <= largest &&
           seeds_at(b, set, s->sizes[count]) >= set.seed)
      count++;
    if (!count)
      return;
    for (size_t i = 0; i < count; i++) {
      if (set.kind == ILL || i == 0)
        fill(b, set, s->sizes[set.kind == ILL ? i : count - 1]);
      point(b, s->sizes[i], what_to_measure(b, set, s->sizes[i], largest));
    }
  }
}

static void sweep_conditions(bench *b) {
  const size_t n = MIN(largest_size(b), (size_t)CONDITION_SIZE);
  const int step = b->accumulator == ULPSUM_F64 ? 4 : 2;
  for (int digits = 0; digits <= 10 * step && (b->type != ULPSUM_F16 || digits <= 14); digits += step)
    for (uint64_t seed = 1; seed <= (b->s->quick ? 2 : 5); seed++) {
      fill(b, (dataset){ILL, pow(10, digits), seed}, n);
      point(b, n, ERRORS);
    }
}

// Only the exact sum's speed can depend on the data.
static void sweep_ranges(bench *b) {
  static const int ranges[] = {1, 5, 14, 40, 100, 300, 1000};
  const size_t n = MIN(largest_size(b), (size_t)RANGE_SIZE);
  for (size_t i = 0; i < LENGTH(ranges) && ranges[i] <= widest_exponent(b->type); i += b->s->quick ? 2 : 1) {
    fill(b, (dataset){SPREAD, ranges[i], 1}, n);
    point(b, n, TIMES | EXACT_ONLY);
  }
  if (!b->s->full) {
    fill(b, (dataset){ILL, NAN, 1}, n);
    point(b, n, TIMES | EXACT_ONLY);
  }
}

static void sweep_operations(bench *b) {
  const size_t n = MIN(largest_size(b) / 2, (size_t)OPERATIONS_SIZE) / 16 * 16;
  if (n < 1024)
    return;
  fill(b, (dataset){UNIFORM, NAN, 1}, n);
  if (progress_step(1 + 6e-8 * (double)n, "%s, other reductions", ulpsum_type_name(b->type)))
    measure_operations(b, n);
  if (b->type == b->accumulator &&
      progress_step(1 + 3e-8 * (double)n, "%s, groups and running sums", ulpsum_type_name(b->type)))
    measure_groupings(b, n);
}

void sweep(bench *b) {
  const settings *s = b->s;
  const size_t largest = largest_size(b);
  if (largest < s->sizes[s->size_count - 1])
    progress_note("Too little memory for %s values of %s: %s %s.",
                  label_size(s->sizes[s->size_count - 1]).text, ulpsum_type_name(b->type),
                  largest ? "its sweep stops at" : "no size", largest ? label_size(largest).text : "fits");
  if (!largest)
    return;
  if (s->path)
    sweep_sizes(b, (dataset){CONSTANT, NAN, 1}); // like a constant, a file has one seed
  for (size_t i = 0; i < s->data_count; i++)
    sweep_sizes(b, s->data[i]);
  if (s->data_chosen)
    return;
  sweep_conditions(b);
  if (wants_method(s, "exact")) {
    sweep_ranges(b);
    sweep_operations(b);
  }
  fill(b, (dataset){NORMAL, NAN, 1}, MIN(largest, (size_t)REPEATS_SIZE));
  point(b, b->held, REPEATS);
}
