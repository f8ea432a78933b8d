// Totals that take their terms in any order, on a GPU from many threads at once.
//
// A *cell* is a head and a tail. What an addition to the head loses goes to the tail, and what that loses is
// *noted*: the note keeps the leading bits of the largest such loss. So a cell with no note is exact.
#pragma once

#include "algorithms/exact/from_enclosures.h"

// Cell i is heads[i * step], tails[i * step] and notes[i].
typedef struct {
  double *heads, *tails;
  uint32_t *notes;
  size_t step;
} cells;

// Notes that are not losses. The first tells a sum of -0 from one of nothing.
enum { SAW_MINUS_ZERO = 1, LEAST_LOSS = 2 };
#define SAW_NAN UINT32_MAX

INLINE uint32_t note_of(double loss) {
  const uint32_t leading = (uint32_t)(magnitude_bits(double_bits(loss), ULPSUM_F64) >> 32);
  return loss == 0 ? 0 : MAX(leading, (uint32_t)LEAST_LOSS);
}

INLINE void raise_note(uint32_t *note, uint32_t least) {
#ifdef __CUDA_ARCH__
  if (*(volatile uint32_t *)note < least)
    atomicMax(note, least);
#else
  *note = MAX(*note, least);
#endif
}

// Returns what the addition lost. An atomic one gives the value that it met, which is all that TwoSum needs.
INLINE double add_and_lose(double *place, double x) {
#ifdef __CUDA_ARCH__
  return -two_sum(atomicAdd(place, x), x).excess;
#else
  const partial p = two_sum(*place, x);
  *place = p.sum;
  return -p.excess;
#endif
}

INLINE void clear_cell(cells c, size_t i) {
  c.heads[i * c.step] = -0.0;
  c.tails[i * c.step] = 0;
  c.notes[i] = 0;
}

// A test for 0 saves the addition where most are 0, and on a GPU. Otherwise it would be mispredicted.
INLINE void add_to_tail(cells c, size_t i, double x, bool tests_for_zero) {
  if (tests_for_zero && x == 0)
    return;
  const double loss = add_and_lose(c.tails + i * c.step, x);
  if (__builtin_expect(loss != 0, 0))
    raise_note(c.notes + i, note_of(loss));
}

INLINE void add_to_cell(cells c, size_t i, double x, bool tests_for_zero) {
  add_to_tail(c, i, add_and_lose(c.heads + i * c.step, x), tests_for_zero);
  if (__builtin_expect(double_bits(x) == sign_bit(ULPSUM_F64) || is_nan(x), 0))
    raise_note(c.notes + i, is_nan(x) ? SAW_NAN : (uint32_t)SAW_MINUS_ZERO);
}

// Adds another cell, or a total of that form.
INLINE void merge_into_cell(cells c, size_t i, double head, double tail, uint32_t note) {
  add_to_tail(c, i, add_and_lose(c.heads + i * c.step, head), true);
  add_to_tail(c, i, tail, true);
  if (note)
    raise_note(c.notes + i, note);
}

INLINE void add_enclosure_to_cell(cells c, size_t i, enclosure e) {
  merge_into_cell(c, i, e.head, e.tail,
                  is_nan(e.head) ? SAW_NAN : MAX(note_of(e.error), (uint32_t)SAW_MINUS_ZERO));
}

// Whether it has had no term.
INLINE bool is_untouched(cells c, size_t i) {
  return double_bits(c.heads[i * c.step]) == sign_bit(ULPSUM_F64) && !c.notes[i];
}

// No more than `additions` can have lost anything.
INLINE enclosure enclose_cell(cells c, size_t i, double additions) {
  const uint32_t note = c.notes[i];
  const double head = c.heads[i * c.step];
  const double tail = c.tails[i * c.step];
  if (note == SAW_NAN)
    return exactly(NAN);
  if (note >= note_of(SAFE_SIZE) || !(fabs(head) < INFINITY))
    return make_enclosure(0, 0, INFINITY);
  const double error = note < LEAST_LOSS ? 0 : additions * bits_double(((uint64_t)note + 1) << 32);
  return make_enclosure(is_untouched(c, i) ? 0 : head, tail == 0 ? -0.0 : tail, error);
}

// All that some groups need. `counts` is null if their statistic does without.
typedef struct {
  cells sums, products;
  uint32_t *counts;
} cell_table;

INLINE bool needs_counts(formula f) { return f.below != JUST_ONE; }

INLINE size_t table_bytes(formula f, size_t size) {
  const size_t totals = (size_t)has_sum(f.needs) + has_products(f.needs);
  return size * (totals * (2 * sizeof(double) + sizeof(uint32_t)) + needs_counts(f) * sizeof(uint32_t));
}

// If most additions will reach the tails, each is best `interleaved` with its head.
INLINE cell_table make_table(void *memory, formula f, size_t size, bool interleaved) {
  const size_t totals = (size_t)has_sum(f.needs) + has_products(f.needs);
  double *first = (double *)memory;
  uint32_t *notes = (uint32_t *)(first + totals * 2 * size);
  const size_t to_tail = interleaved ? 1 : size;
  const size_t step = interleaved ? 2 : 1;
  double *last = first + (totals - 1) * 2 * size;
  const cell_table t = {{first, first + to_tail, notes, step},
                        {last, last + to_tail, notes + (totals - 1) * size, step},
                        needs_counts(f) ? notes + totals * size : NULL};
  return t;
}

INLINE void clear_totals_at(cell_table t, size_t i, terms kind) {
  if (has_sum(kind))
    clear_cell(t.sums, i);
  if (has_products(kind))
    clear_cell(t.products, i);
  if (t.counts)
    t.counts[i] = 0;
}

INLINE void add_to_count(cell_table t, size_t i, uint32_t more) {
  if (!t.counts)
    return;
#ifdef __CUDA_ARCH__
  atomicAdd(t.counts + i, more);
#else
  t.counts[i] += more;
#endif
}

// `factor` is the weight, or else x again. Only products of doubles round, or underflow.
INLINE void add_to_table(cell_table t, size_t i, double x, double factor, terms kind, bool are_doubles) {
#ifdef __CUDA_ARCH__
  const bool tests_for_zero = true;
#else
  const bool tests_for_zero = !are_doubles;
#endif
  const double least_whole = 1 / MODERATE / MODERATE;
  add_to_count(t, i, 1);
  if (has_sum(kind))
    add_to_cell(t.sums, i, factor, tests_for_zero);
  if (!has_products(kind))
    return;
  const double rounded = x * factor;
  add_to_cell(t.products, i, rounded, tests_for_zero);
  if (are_doubles)
    add_to_tail(t.products, i, fma(x, factor, -rounded), tests_for_zero);
  if (are_doubles && fabs(rounded) < least_whole && x != 0 && factor != 0)
    raise_note(t.products.notes + i, note_of(LOST_TO_UNDERFLOW));
}

INLINE void merge_into_table(cell_table t, size_t i, cell_table other, size_t j, terms kind) {
  const cells s = other.sums;
  const cells p = other.products;
  if (has_sum(kind))
    merge_into_cell(t.sums, i, s.heads[j * s.step], s.tails[j * s.step], s.notes[j]);
  if (has_products(kind))
    merge_into_cell(t.products, i, p.heads[j * p.step], p.tails[j * p.step], p.notes[j]);
  if (other.counts)
    add_to_count(t, i, other.counts[j]);
}

// For a group of n terms or fewer. The totals are of n, of which the rest are skipped.
INLINE enclosed_totals enclose_table_at(cell_table t, size_t i, terms kind, double n) {
  const double additions = 6 * n; // two for each term, and more where cells were merged
  enclosed_totals found = no_totals();
  if (has_sum(kind))
    found.sum = enclose_cell(t.sums, i, additions);
  if (has_products(kind))
    found.products = enclose_cell(t.products, i, additions);
  found.skipped = t.counts ? n - t.counts[i] : 0;
  return found;
}
