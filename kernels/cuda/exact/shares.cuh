// One result in two launches, with no wait for other blocks in either. Each block of the first encloses its
// share. Each block of the second merges all the shares, and goes on to count only if they leave it unsure.
#pragma once

#include "algorithms/exact/from_enclosures.h"
#include "kernels/cuda/exact/passes.cuh"

// A share is an enclosure for each of these, MAX_SHARES apart in the workspace.
enum { SUM_PART, PRODUCTS_PART, SKIPPED_PART, PART_KINDS };
constexpr unsigned MAX_SHARES = 1024;

__device__ inline enclosure *shares_of(Scratch *scratch, int part) {
  return (enclosure *)scratch->partials + part * MAX_SHARES;
}

// Merges round freely, for speed. This adds to a thread's error its part of all that they can lose: its terms
// pass through fewer than DEPTH additions. Only precise merges keep a tail.
template <bool PRECISE> __device__ enclosure allow_for_merges(enclosure e) {
  constexpr double DEPTH = 32, GROWTH = DEPTH * UNIT_ROUNDOFF;
  const double size = fabs(e.head) + fabs(e.tail);
  if (!PRECISE)
    return {e.head + (size < INFINITY ? e.tail : 0), -0.0, e.error + GROWTH * size};
  const double underflow = size > 0 ? LOST_TO_UNDERFLOW : 0;
  return {e.head, e.tail, e.error + 2 * GROWTH * (fabs(e.tail) + GROWTH * size) + underflow};
}

template <bool PRECISE> __device__ enclosure merge_freely(enclosure a, enclosure b) {
  const partial heads = two_sum(a.head, b.head);
  return {heads.sum, PRECISE ? (a.tail + b.tail) - heads.excess : -0.0, a.error + b.error};
}

template <bool PRECISE, int LANES> __device__ enclosure merge_lanes(enclosure e) {
#pragma unroll
  for (int distance = LANES / 2; distance; distance /= 2) {
    const auto swap = [=](double v) { return __shfl_xor_sync(~0u, v, distance); };
    e = merge_freely<PRECISE>(e, {swap(e.head), PRECISE ? swap(e.tail) : 0, swap(e.error)});
  }
  return e;
}

// Thread 0 gets the merge of the first THREADS threads' enclosures. Each part is merged once in a kernel.
template <bool PRECISE, int THREADS> __device__ enclosure merge_block(enclosure e, int part) {
  constexpr int WARPS = THREADS / WARP;
  __shared__ enclosure posted[PART_KINDS][WARPS];
  if (threadIdx.x < THREADS) {
    e = merge_lanes<PRECISE, WARP>(e);
    if (threadIdx.x % WARP == 0)
      posted[part][threadIdx.x / WARP] = e;
  }
  __syncthreads();
  return threadIdx.x < WARP ? merge_lanes<PRECISE, WARPS>(posted[part][threadIdx.x % WARPS]) : e;
}

template <bool PRECISE> __device__ enclosure merge_shares(Scratch *scratch, unsigned count, int part) {
  constexpr unsigned MERGERS = 256;
  enclosure e = exactly(-0.0);
#pragma unroll
  for (unsigned k = 0; k < MAX_SHARES; k += MERGERS)
    if (threadIdx.x < MERGERS && k + threadIdx.x < count)
      e = merge_freely<PRECISE>(e, shares_of(scratch, part)[k + threadIdx.x]);
  return merge_block<PRECISE, MERGERS>(e, part);
}

// Whether the first pass has left nothing to do. If it left shares, this writes the result that they certify.
// Every block comes to the same verdict.
template <bool PRECISE>
__device__ bool is_settled(Destination to, formula f, size_t n, bool may_skip, Scratch *scratch) {
  if (!to.shares)
    return to.only_unsure && !scratch->is_unsure;
  enclosed_totals t = no_totals();
  if (has_sum(f.needs))
    t.sum = merge_shares<PRECISE>(scratch, to.shares, SUM_PART);
  if (has_products(f.needs))
    t.products = merge_shares<PRECISE>(scratch, to.shares, PRODUCTS_PART);
  if (may_skip)
    t.skipped = merge_shares<false>(scratch, to.shares, SKIPPED_PART).head;
  truth sure = false;
  if (threadIdx.x == 0) {
    const double value = certify_statistic(t, (double)n, f, &sure);
    if (sure && blockIdx.x == 0 && blockIdx.y == 0)
      store_result(to.results, 0, f.result, value);
  }
  return __syncthreads_or(sure);
}
