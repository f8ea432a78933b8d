// The two passes of an exact reduction. The first encloses each result's totals in doubles, and certifies
// what it can. The second counts every bit, either of the results that the first left unsure or of all.
#pragma once

#include "algorithms/exact/enclosure.h"
#include "kernels/api/scratch.h"
#include "kernels/api/terms.h"
#include "kernels/cuda/workspace.cuh"

__device__ inline void store_result(void *results, size_t index, ulpsum_type t, double rounded) {
  if (t == ULPSUM_F64 || isnan(rounded))
    store_value(results, index, t, rounded);
  else if (t == ULPSUM_F32)
    ((float *)results)[index] = (float)rounded;
  else if (t == ULPSUM_F16)
    ((__half *)results)[index] = __float2half((float)rounded);
  else
    ((__nv_bfloat16 *)results)[index] = __float2bfloat16((float)rounded);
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

// Where term i of a result lies, or member i of its group.
__device__ inline position term_at(const reduction &r, position origin, size_t i) {
  const position p = position_in(r.summed, r.order ? r.order[i] : i);
#pragma unroll
  for (int k = 0; k < OPERAND_COUNT; k++)
    origin.bytes[k] += p.bytes[k];
  return origin;
}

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

// All the passes of a grouping. With no workspace in the call, these only size the arena.
ulpsum_status ulps_cuda_reduce_groups(const Call &call, const reduction &r, arena *scratch);
ulpsum_status ulps_cuda_sum_prefixes(const Call &call, const reduction &r, arena *scratch);
