// The public accumulator and its exported vector. docs/vector.md is the format's definition.
#pragma once

#include "algorithms/digits.h"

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

// Equal sums of equally many values export equal vectors, however they were reached.
INLINE void accumulator_export(const ulpsum_accumulator *total, int64_t *vector) {
  unsigned seen = sums_to_nan(total->seen) ? SEEN_NAN : total->seen;
  for (int i = 0; i < ULPSUM_DIGITS; i++)
    vector[VECTOR_DIGITS + i] = seen & SEEN_NONFINITE ? 0 : total->digit[i];
  const extent used = carry(sum_digits(vector + VECTOR_DIGITS));
  if (used.high > used.low || seen & SEEN_NONFINITE)
    seen |= SEEN_PLUS;
  vector[VECTOR_TAG] = VECTOR_TAG_V1;
  vector[VECTOR_PARTS] = 1;
  vector[VECTOR_VALUES] = (int64_t)total->count;
  for (int kind = 0; kind < SEEN_KINDS; kind++)
    vector[VECTOR_SEEN + kind] = seen >> kind & 1;
}

// Whether some sum of exported vectors could hold these numbers.
INLINE bool vector_is_valid(const int64_t *vector) {
  const int64_t parts = vector[VECTOR_PARTS], values = vector[VECTOR_VALUES];
  if (parts < 0 || parts > ULPSUM_VECTOR_ADDS || vector[VECTOR_TAG] != parts * VECTOR_TAG_V1 || values < 0 ||
      (values && !parts))
    return false;
  const int64_t filled = MIN(parts, values);
  for (int kind = 0; kind < SEEN_KINDS; kind++)
    if (vector[VECTOR_SEEN + kind] < 0 || vector[VECTOR_SEEN + kind] > filled)
      return false;
  for (int i = 0; i < ULPSUM_DIGITS; i++) {
    // The top digit weighs 2^1070, so it takes 2^46 values to fill each unit of it.
    const int64_t most = i < ULPSUM_DIGITS - 1 ? filled * DIGIT_MASK : values >> 46;
    if (vector[VECTOR_DIGITS + i] > most || vector[VECTOR_DIGITS + i] < -most)
      return false;
  }
  return true;
}

// Leaves `total` as it was if the vector is malformed.
INLINE ulpsum_status accumulator_import(ulpsum_accumulator *total, const int64_t *vector) {
  if (!vector_is_valid(vector))
    return ULPSUM_BAD_VECTOR;
  total->count = (uint64_t)vector[VECTOR_VALUES];
  total->seen = 0;
  for (int kind = 0; kind < SEEN_KINDS; kind++)
    total->seen |= (unsigned)(vector[VECTOR_SEEN + kind] != 0) << kind;
  for (int i = 0; i < ULPSUM_DIGITS; i++)
    total->digit[i] = vector[VECTOR_DIGITS + i];
  accumulator_carry(total);
  return ULPSUM_OK;
}
