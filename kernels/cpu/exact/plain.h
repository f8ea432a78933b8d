// Plain additions of doubles that happen not to round. Most data is compact enough for that, once each
// double is split in two. docs/exact.md has the argument.
#pragma once

#include <float.h>

#include "algorithms/partial.h"
#include "kernels/cpu/kernels.h"
#include "kernels/cpu/modes.h"

enum { LOW_BITS = 26 }; // of a double's significand, which are summed apart

// Up to here, watching the values' range costs less than clearing and reading the inexact flag.
enum { MAX_WATCHED = 64 * WIDTH };

INLINE partial no_values(void) { return make_partial(splat(-0.0), splat(0)); }

INLINE partial split(real x, ulpsum_type t) {
  if (t != ULPSUM_F64)
    return make_partial(x, splat(0));
  __asm__("" : VECTOR_REGISTER(x)); // or gcc loads it twice
  const real high = (real)((words64)x >> LOW_BITS << LOW_BITS);
  return make_partial(high, high - x);
}

INLINE partial merge_plainly(partial a, partial b, ulpsum_type t) {
  return make_partial(a.sum + b.sum, t == ULPSUM_F64 ? a.excess + b.excess : a.excess);
}

INLINE partial add_plainly(partial p, real x, ulpsum_type t) { return merge_plainly(p, split(x, t), t); }

INLINE partial merge_lanes_plainly(partial p, ulpsum_type t) {
  return make_partial(lane_total(p.sum), t == ULPSUM_F64 ? lane_total(p.excess) : p.excess);
}

// False after an infinity or a NaN, whose low part is NaN. An overflow may go unseen.
INLINE truth is_finite(partial p, ulpsum_type t) {
  return t == ULPSUM_F64 ? absolute(p.excess) < INFINITY : absolute(p.sum) < INFINITY;
}

// Sums a few values, n > 0, into every lane of *sum. True if their range proves that nothing rounded.
INLINE bool sum_if_compact(const char *x, size_t n, ulpsum_type t, partial *sum) {
  const real last = load_last(x, n, t);
  partial p = split(last, t);
  real largest = absolute(last), smallest = smaller_size(last, splat(INFINITY));
  size_t i = 0;
  for (; i + 2 * (size_t)WIDTH < n; i += 2 * (size_t)WIDTH) {
    const real a = load(x, i, t), b = load(x, i + WIDTH, t);
    p = merge_plainly(p, add_plainly(split(a, t), b, t), t);
    largest = larger(larger(absolute(a), absolute(b)), largest);
    smallest = smaller_size(b, smaller_size(a, smallest));
  }
  if (i + WIDTH < n) {
    const real a = load(x, i, t);
    p = add_plainly(p, a, t);
    largest = larger(absolute(a), largest);
    smallest = smaller_size(a, smallest);
  }
  *sum = merge_lanes_plainly(p, t);
  const int spare_bits = t == ULPSUM_F64 ? LOW_BITS : type_precision(ULPSUM_F64) - type_precision(t);
  const real ratio = splat((double)((uint64_t)1 << spare_bits));
  return all_of(is_finite(*sum, t) & (lane_maximum(largest) * (double)(int)n < ratio * smallest));
}

// Unless it goes straight, a block is read as STREAMS runs at once, each fetched a little ahead if far.
INLINE partial sum_streams(const char *x, size_t n, route way, ulpsum_type t) {
  REQUIRE(n >= WIDTH);
  enum { AHEAD = 8 * CACHE_LINE };
  const size_t bytes = type_bytes(t), step = WIDTH * bytes, chains = t == ULPSUM_F64 ? STREAMS : 2 * STREAMS;
  const size_t head = -(uintptr_t)x % step / bytes; // so that no later load straddles two cache lines
  const size_t run = (n - head) * bytes / STREAMS / CACHE_LINE * CACHE_LINE;
  partial p[2 * STREAMS];
  UNROLL
  for (size_t c = 0; c < chains; c++)
    p[c] = no_values();
  p[0] = add_plainly(p[0], pick(lane_numbers() < (int64_t)head, load(x, 0, t), splat(-0.0)), t);
  const char *at = x + head * bytes, *end = x + n * bytes;
  for (size_t done = 0; done < run; done += CACHE_LINE) {
    const size_t ahead = done + AHEAD < run ? AHEAD : AHEAD + n * bytes - run; // in the next block
    UNROLL
    for (size_t s = 0; s < STREAMS; s++) {
      const char *line = at + (way == FAR_STRAIGHT ? done * STREAMS + s * CACHE_LINE : s * run + done);
      if (way == FAR_IN_STREAMS)
        __builtin_prefetch(line + ahead);
      UNROLL
      for (size_t k = 0; k < CACHE_LINE / step; k++) {
        partial *chain = &p[(s + k * STREAMS) % chains];
        *chain = add_plainly(*chain, load(line + k * step, 0, t), t);
      }
    }
  }
  for (at += STREAMS * run; at + step <= end; at += step)
    p[1] = add_plainly(p[1], load(at, 0, t), t);
  p[2] = add_plainly(p[2], load_ending(end, (size_t)(end - at) / bytes, t), t);
  // Merging the chains takes 5 or 6 more bits. Beyond the caches, where a failure stalls the prefetching and
  // arithmetic is free, their sums are first split in two.
  const ulpsum_type merged = way == NEAR ? t : ULPSUM_F64;
  UNROLL
  for (size_t c = 0; c < chains; c++)
    if (way != NEAR)
      p[c] = add_plainly(make_partial(splat(-0.0), p[c].excess), p[c].sum, ULPSUM_F64);
  UNROLL
  for (size_t half = chains / 2; half; half /= 2) {
    UNROLL
    for (size_t c = 0; c < half; c++)
      p[c] = merge_plainly(p[c], p[c + half], merged);
  }
  return merge_lanes_plainly(p[0], merged);
}

// A guess from the first values: whether they lie close enough together, and clear of where the low
// part of a normal double is subnormal, which takes Intel's adders 100 cycles.
INLINE bool looks_compact(const char *x, ulpsum_type t) {
  enum { CLOSE_BINADES = 20 };
  const real size = absolute(load(x, 0, t));
  const truth close =
      (truth)lane_maximum(size) - (truth)size < CLOSE_BINADES * (int64_t)implicit_bit(ULPSUM_F64);
  return all_of((size < DBL_MIN) | (close & (size >= DBL_MIN / DBL_EPSILON)));
}

// Whether to try sum_if_unflagged() on these values.
INLINE bool suits_flag(const char *x, size_t n, ulpsum_type t) {
  return t >= ULPSUM_F32 && n > MAX_WATCHED && looks_compact(x, t) && ulps_inexact_flag_works();
}

// Sums WIDTH or more values into every lane of *sum. True if the processor says that nothing rounded.
// Precondition: its inexact flag is clear.
INLINE bool sum_if_unflagged(const char *x, size_t n, route way, ulpsum_type t, partial *sum) {
  __asm__ volatile("" : "+r"(x)); // nothing is added earlier, or by the compiler
  partial p = way == NEAR           ? sum_streams(x, n, NEAR, t)
              : way == FAR_STRAIGHT ? sum_streams(x, n, FAR_STRAIGHT, t)
                                    : sum_streams(x, n, FAR_IN_STREAMS, t);
  __asm__ volatile(""
                   : VECTOR_REGISTER(p.sum), VECTOR_REGISTER(p.excess)); // all added before the flag is read
  *sum = p;
  return !inexact_is_raised() && all_of(is_finite(p, t));
}
