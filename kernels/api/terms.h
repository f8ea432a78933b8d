// Reads the terms of any reduction one at a time, and the members of its groups.
#pragma once

#include "kernels/api/reduction.h"

// As it was loaded.
typedef struct {
  uint64_t x, weight;
  char mask;
} raw_term;

INLINE raw_term load_term(const reduction *r, position at) {
  raw_term t = {load_bits(r->first[THE_VALUES] + at.bytes[THE_VALUES], 0, r->type), 0, 1};
  if (r->first[THE_WEIGHTS])
    t.weight = load_bits(r->first[THE_WEIGHTS] + at.bytes[THE_WEIGHTS], 0, r->weight_type);
  if (r->first[THE_MASK])
    t.mask = r->first[THE_MASK][at.bytes[THE_MASK]];
  return t;
}

INLINE bool term_counts(const reduction *r, raw_term t) {
  return t.mask && !(r->skips_nan && bits_are_nan(t.x, r->type));
}

// A negative one comes out larger than any that is valid.
INLINE uint64_t integer_at(ulpsum_integers list, size_t i) {
  return list.bytes == sizeof(int64_t) ? ((const element64 *)list.data)[i]
                                       : ((const element32 *)list.data)[i];
}

// Whether offset i is in its place, for 0 <= i <= groups.
INLINE bool is_good_offset(const reduction *r, size_t i) {
  return integer_at(r->offsets, i) <= (i == r->outputs ? r->summed.count : integer_at(r->offsets, i + 1));
}

// The terms of one result: members `begin` up to `end` of the line at `origin`, whose `result` is this one's.
typedef struct {
  position origin;
  size_t begin, end;
} group;

INLINE group group_at(const reduction *r, position line, size_t g) {
  group found = {line, integer_at(r->offsets, g), integer_at(r->offsets, g + 1)};
  found.origin.result += g * r->output_step;
  return found;
}

INLINE position member_at(const reduction *r, position origin, size_t j) {
  return advance(origin, &r->summed.loop[0], r->order ? r->order[j] : j);
}
