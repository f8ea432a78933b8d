// The public accumulator and its exported vector. docs/vector.md is the format's definition.
#pragma once

#include "algorithms/exact/rounding.h"

// Each digit is at most (load + 1) * 2^32 in size, and load <= MAX_LOAD between calls.
enum { MAX_LOAD = 1 << 29 };

INLINE void accumulator_carry(ulpsum_accumulator *total) {
  carry(sum_digits(total->digit));
  total->load = 0;
}

// Call after making `deposits` <= MAX_LOAD + 1 deposits.
INLINE void accumulator_note(ulpsum_accumulator *total, uint32_t deposits) {
  total->load += deposits;
  if (total->load > MAX_LOAD)
    accumulator_carry(total);
}

INLINE void accumulator_merge(ulpsum_accumulator *total, const ulpsum_accumulator *other) {
  for (int i = 0; i < ULPSUM_DIGITS; i++)
    total->digit[i] += other->digit[i];
  total->count += other->count;
  total->seen |= other->seen;
  accumulator_note(total, other->load + 1);
}

INLINE uint64_t accumulator_round(const ulpsum_accumulator *total, uint64_t divisor, ulpsum_type type) {
  const extent used = find_extent(sum_digits((int64_t *)total->digit));
  int64_t copy[ULPSUM_DIGITS]; // of what carrying touches
  for (int i = used.low; i < MIN(used.high + 1, ULPSUM_DIGITS); i++)
    copy[i] = total->digit[i];
  return round_total(sum_digits(copy), used, total->seen, total->count, divisor, type);
}

// Every field must survive addition, so the version is a tag that is summed along with a count.
enum { VECTOR_TAG, VECTOR_PARTS, VECTOR_VALUES, VECTOR_SEEN, VECTOR_DIGITS = VECTOR_SEEN + SEEN_KINDS };
#define VECTOR_TAG_V1 ((int64_t)0x554c5001) // "ULP", 1

// Writes a flag for each kind that was seen, and then the digits. Equal sums give equal words, however they
// were reached.
INLINE void export_total(const int64_t *digit, int length, unsigned seen, int64_t *words) {
  seen = sums_to_nan(seen) ? (unsigned)SEEN_NAN : seen;
  const digits exported = {words + SEEN_KINDS, length, 0};
  for (int i = 0; i < length; i++)
    exported.digit[i] = seen & SEEN_NONFINITE ? 0 : digit[i];
  if (!is_zero(carry(exported)) || seen & SEEN_NONFINITE)
    seen |= SEEN_PLUS;
  for (int kind = 0; kind < SEEN_KINDS; kind++)
    words[kind] = seen >> kind & 1;
}

// Whether `filled` such totals could add up to these words, if the top digit is at most `top` in size.
INLINE bool total_is_valid(const int64_t *words, int length, int64_t filled, int64_t top) {
  for (int kind = 0; kind < SEEN_KINDS; kind++)
    if (words[kind] < 0 || words[kind] > filled)
      return false;
  for (int i = 0; i < length; i++) {
    const int64_t most = i < length - 1 ? filled * DIGIT_MASK : top;
    if (words[SEEN_KINDS + i] > most || words[SEEN_KINDS + i] < -most)
      return false;
  }
  return true;
}

// Returns the SEEN_ flags.
INLINE unsigned import_total(digits d, const int64_t *words) {
  unsigned seen = 0;
  for (int kind = 0; kind < SEEN_KINDS; kind++)
    seen |= (unsigned)(words[kind] != 0) << kind;
  for (int i = 0; i < d.length; i++)
    d.digit[i] = words[SEEN_KINDS + i];
  carry(d);
  return seen;
}

INLINE void accumulator_export(const ulpsum_accumulator *total, int64_t tag, int64_t *vector) {
  vector[VECTOR_TAG] = tag;
  vector[VECTOR_PARTS] = 1;
  vector[VECTOR_VALUES] = (int64_t)total->count;
  export_total(total->digit, ULPSUM_DIGITS, total->seen, vector + VECTOR_SEEN);
}

// Leaves `total` as it was if no sum of exported vectors could hold these numbers.
INLINE ulpsum_status accumulator_import(ulpsum_accumulator *total, int64_t tag, const int64_t *vector) {
  enum {
    TOP_DIGIT_BITS = DIGIT_BITS * (ULPSUM_DIGITS - 1) - DOUBLE_BITS
  }; // so many bits of count fill a unit of it
  const int64_t parts = vector[VECTOR_PARTS], values = vector[VECTOR_VALUES];
  if (parts < 0 || parts > ULPSUM_VECTOR_ADDS || vector[VECTOR_TAG] != parts * tag || values < 0 ||
      (values && !parts) ||
      !total_is_valid(vector + VECTOR_SEEN, ULPSUM_DIGITS, MIN(parts, values), values >> TOP_DIGIT_BITS))
    return ULPSUM_BAD_VECTOR;
  total->count = (uint64_t)values;
  total->seen = import_total(sum_digits(total->digit), vector + VECTOR_SEEN);
  total->load = 0;
  return ULPSUM_OK;
}
