// Adds a batch of terms to the cells that their keys name.
#pragma once

#include "algorithms/exact/cells.h"
#include "kernels/cpu/exact/feed.h"
#include "kernels/cpu/modes.h"

enum { LOOK_AHEAD = 32 }; // keys, in a table that is too large for the cache

// For a piece of a feed, whose values are floats or doubles by now.
INLINE double value_at(const void *x, size_t i, bool are_doubles) {
  float single;
  if (are_doubles)
    return bits_double(load_bits(x, i, ULPSUM_F64));
  memcpy(&single, offset_by(x, i, ULPSUM_F32), sizeof single);
  return single;
}

// Floats or doubles that all count, and their keys.
typedef struct {
  const void *x, *factors;
  ulpsum_integers keys;
  size_t n, groups;
  bool looks_ahead;
} batch;

INLINE bool scatter_batch(cell_table table, batch b, int key_bytes, terms kind, bool are_doubles) {
  b.keys.bytes = key_bytes;
  table.sums.step = table.products.step = are_doubles ? 2 : 1;
  if (are_doubles) {
    table.sums.tails = table.sums.heads + 1;
    table.products.tails = table.products.heads + 1;
  }
  const size_t looking = b.looks_ahead ? b.n - MIN(b.n, LOOK_AHEAD) : 0;
  for (size_t i = 0; i < b.n; i++) {
    const uint64_t key = integer_at(b.keys, i);
    if (key >= b.groups)
      return false;
    if (i < looking) {
      const uint64_t later = MIN(integer_at(b.keys, i + LOOK_AHEAD), b.groups - 1);
      __builtin_prefetch(table.sums.heads + later * table.sums.step, 1);
      if (has_sum(kind) && has_products(kind))
        __builtin_prefetch(table.products.heads + later * table.products.step, 1);
      if (table.counts)
        __builtin_prefetch(table.counts + later, 1);
    }
    const double x = value_at(b.x, i, are_doubles);
    add_to_table(table, key, x, has_weights(kind) ? value_at(b.factors, i, are_doubles) : x, kind,
                 are_doubles);
  }
  return true;
}

INLINE bool scatter_of_kind(cell_table table, batch b, terms kind, bool are_doubles) {
  if (b.keys.bytes == sizeof(int64_t))
    return are_doubles ? scatter_batch(table, b, 8, kind, true) : scatter_batch(table, b, 8, kind, false);
  return are_doubles ? scatter_batch(table, b, 4, kind, true) : scatter_batch(table, b, 4, kind, false);
}

static bool scatter_any_batch(cell_table table, batch b, terms kind, bool are_doubles) {
  switch (kind) {
  case VALUES: return scatter_of_kind(table, b, VALUES, are_doubles);
  case SQUARES: return scatter_of_kind(table, b, SQUARES, are_doubles);
  case MOMENTS: return scatter_of_kind(table, b, MOMENTS, are_doubles);
  case PRODUCTS: return scatter_of_kind(table, b, PRODUCTS, are_doubles);
  default: return scatter_of_kind(table, b, WEIGHTED, are_doubles);
  }
}

// The quicker way for a plain sum of doubles, whose cells are pairs. Each value is split at one fixed place,
// as by a fold, and its parts are added plainly to the head and the tail. The inexact flag tells if one
// rounded.

typedef double any_double __attribute__((aligned(1), may_alias));
typedef double pair __attribute__((vector_size(16), aligned(8), may_alias));

// A head then has room for 2^18 values as large as the first batch's largest.
enum { SPLIT_BITS = 35 };

// Returns 0 if there is none.
static double choose_fold(batch b) {
  double largest = 0;
  for (size_t i = 0; i < b.n; i++)
    largest = MAX(largest, fabs(value_at(b.x, i, true)));
  return largest > 0 && largest < MODERATE ? ldexp(1.5, ilogb(largest) + 53 - SPLIT_BITS) : 0;
}

// Returns false if any value is not finite, or is near overflow. Otherwise each is the sum of its parts.
INLINE bool split_values(batch b, double fold, double parts[][2], bool *has_minus_zero) {
  uint64_t is_wild = 0, minus_zeros = 0;
#pragma omp simd reduction(| : is_wild, minus_zeros)
  for (size_t i = 0; i < b.n; i++) {
    const double x = ((const any_double *)b.x)[i];
    const uint64_t minus_zero = double_bits(x) == sign_bit(ULPSUM_F64) ? sign_bit(ULPSUM_F64) : 0;
    const double high = bits_double(double_bits((x + fold) - fold) | minus_zero);
    parts[i][0] = high;
    parts[i][1] = x - high;
    is_wild |= fabs(x) < SAFE_SIZE ? 0 : UINT64_MAX;
    minus_zeros |= minus_zero;
  }
  *has_minus_zero = minus_zeros;
  return !is_wild;
}

// Returns how many it added: fewer than all if a key is out of range. Their parts become what their cells
// held.
INLINE size_t add_parts(pair *cell, batch b, int key_bytes, pair *parts) {
  b.keys.bytes = key_bytes;
  const size_t looking = b.looks_ahead ? b.n - MIN(b.n, LOOK_AHEAD) : 0;
  for (size_t i = 0; i < b.n; i++) {
    const uint64_t key = integer_at(b.keys, i);
    if (key >= b.groups)
      return i;
    if (i < looking)
      __builtin_prefetch(cell + MIN(integer_at(b.keys, i + LOOK_AHEAD), b.groups - 1), 1);
    const pair before = cell[key];
    cell[key] = before + parts[i];
    parts[i] = before;
  }
  return b.n;
}

// Returns false, and changes nothing, unless the whole batch is added exactly.
static __attribute__((noinline)) bool try_split_batch(cell_table table, batch b, double fold) {
  _Alignas(64) double split[BUFFERED][2];
  bool has_minus_zero;
  if (fold == 0 || !split_values(b, fold, split, &has_minus_zero))
    return false;
  pair *cell = (pair *)table.sums.heads, *parts = (pair *)split;
  __asm__ volatile("" : : "r"(parts) : "memory"); // all is split before the flag is cleared
  clear_inexact();
  __asm__ volatile("" : : "r"(parts) : "memory");
  size_t added =
      b.keys.bytes == sizeof(int64_t) ? add_parts(cell, b, 8, parts) : add_parts(cell, b, 4, parts);
  __asm__ volatile("" : : "r"(cell) : "memory"); // and all added before it is read
  const bool is_exact = !inexact_is_raised() && added == b.n;
  raise_inexact(); // the caller's may have been raised
  if (!is_exact) {
    note_path(PATH_BATCH_UNDONE);
    while (added--)
      cell[integer_at(b.keys, added)] = parts[added];
    return false;
  }
  note_path(PATH_SPLIT_BATCH);
  for (size_t i = 0; table.counts && i < b.n; i++)
    table.counts[integer_at(b.keys, i)]++;
  for (size_t i = 0; has_minus_zero && i < b.n; i++) // this note only marks a cell as touched
    table.sums.notes[integer_at(b.keys, i)] = SAW_MINUS_ZERO;
  return true;
}

// After split batches, a small sum may lie wholly in its tail, where later additions would lose too much.
static void move_tails_to_heads(cell_table table, size_t groups) {
  pair *cell = (pair *)table.sums.heads;
  for (size_t g = 0; g < groups; g++) {
    const partial p = two_sum(cell[g][0], cell[g][1]);
    if (cell[g][1] != 0)
      cell[g] = (pair){p.sum, -p.excess};
  }
}

typedef struct {
  bool splits; // until that first fails
  double fold; // or 0 before the first batch
} batch_way;

// False if a key is out of range.
static bool add_batch(cell_table table, batch b, terms kind, bool are_doubles, batch_way *way) {
  if (way->splits && b.n) {
    way->fold = way->fold == 0 ? choose_fold(b) : way->fold;
    way->splits = try_split_batch(table, b, way->fold);
    if (way->splits)
      return true;
    move_tails_to_heads(table, b.groups);
  }
  return scatter_any_batch(table, b, kind, are_doubles);
}
