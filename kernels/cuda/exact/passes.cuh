// The two passes of an exact reduction. The first encloses each result's totals in doubles, and certifies
// what it can. The second counts every bit, either of the results that the first left unsure or of all.
#pragma once

#include "kernels/api/reduction.h"
#include "kernels/cuda/workspace.cuh"

// The first pass writes this where it is not sure. No result is ever a NaN with a minus sign.
__device__ inline uint64_t unsure_mark(ulpsum_type t) { return sign_bit(t) | nan_bits(t); }

__device__ inline void store_result(void *results, size_t index, ulpsum_type t, double rounded) {
  if (t == ULPSUM_F32 && !isnan(rounded))
    ((float *)results)[index] = (float)rounded;
  else
    store_value(results, index, t, rounded);
}

// Call it in one thread, once no block of the second pass will look at the flag again.
__device__ inline void end_second_pass(Scratch *scratch) {
  scratch->is_unsure = 0;
  scratch->second_passes++;
}

static __device__ __noinline__ position nested_position(const walk &w, size_t i) {
  return locate(the_origin(), &w, i, 0);
}

__device__ inline position position_in(const walk &w, size_t i) {
  if (w.dims == 1)
    return advance(the_origin(), &w.loop[0], i);
  if (w.dims > 2 || w.count > UINT32_MAX)
    return nested_position(w, i);
  const unsigned length = w.loop[0].length, outer = (unsigned)i / length; // the common case, in 32 bits
  return advance(advance(the_origin(), &w.loop[0], (unsigned)i - outer * length), &w.loop[1], outer);
}

// One term of any reduction, as it was loaded.
struct RawTerm {
  uint64_t x, weight;
  char mask;

  __device__ static RawTerm load(const reduction &r, position origin, size_t i) {
    const position p = position_in(r.summed, i);
    const auto at = [&](int k) { return r.first[k] + origin.bytes[k] + p.bytes[k]; };
    return {load_bits(at(THE_VALUES), 0, r.type),
            r.first[THE_WEIGHTS] ? load_bits(at(THE_WEIGHTS), 0, r.weight_type) : 0,
            r.first[THE_MASK] ? *at(THE_MASK) : (char)1};
  }

  __device__ bool counts(const reduction &r) const {
    return mask && !(r.skips_nan && bits_are_nan(x, r.type));
  }
};

// First passes: for a plain sum or mean; for other terms of one array; for pairs of one type; and for
// anything.
ulpsum_status ulps_cuda_enclose_plain(const Call &call, const reduction &r);
ulpsum_status ulps_cuda_enclose_statistics(const Call &call, const reduction &r);
ulpsum_status ulps_cuda_enclose_pairs(const Call &call, const reduction &r);
ulpsum_status ulps_cuda_enclose_any(const Call &call, const reduction &r);

// And for one result of those first three kinds, if its terms lie side by side. See shares.cuh.
bool ulps_cuda_is_whole(const reduction &r);
ulpsum_status ulps_cuda_enclose_whole(const Call &call, const reduction &r, unsigned *shares);

// What a second pass does with the totals.
struct Destination {
  bool only_unsure;
  void *results;             // rounds them, unless
  ulpsum_accumulator *total; // this is not null, and takes the sum;
  ulpsum_moments *moments;   // and this too, which then holds that one
  unsigned shares;           // if the first pass left any
};

// Second passes: for one plain sum of values that lie side by side; for one dot product along one axis; for
// the unsure among short results, if they fit; and for anything.
ulpsum_status ulps_cuda_count_values(const Call &call, const reduction &r, Destination to);
ulpsum_status ulps_cuda_count_products(const Call &call, const reduction &r, Destination to);
bool ulps_cuda_fits_a_thread(const reduction &r);
ulpsum_status ulps_cuda_count_in_threads(const Call &call, const reduction &r);
ulpsum_status ulps_cuda_count_results(const Call &call, const reduction &r, Destination to);
