// What a thread's chains come to: a few enclosures, its *parts*.
#pragma once

#include "kernels/cuda/exact/chains.cuh"

template <class S> __device__ bool is_needed(const reduction &r, int part) {
  const terms kind = r.finish.needs;
  return S::FLAVOUR == PLAIN || (part == 0   ? has_sum(kind)
                                 : part == 1 ? has_products(kind)
                                             : leaves_some_out(&r));
}

// The reduction's formula, with what the kernel is built for as constants.
template <class S> __device__ formula known_formula(const reduction &r) {
  const quantity below = r.finish.below == THE_COUNT ? THE_COUNT : JUST_ONE;
  return S::FLAVOUR == PLAIN ? sum_formula(below, r.finish.result) : r.finish;
}

// Of the thread's v-th result.
template <class S> __device__ enclosed_totals totals_in(const enclosure (&parts)[S::PARTS], int v) {
  enclosed_totals t = no_totals();
  t.sum = parts[v];
  if constexpr (S::FLAVOUR != PLAIN) {
    t.products = parts[1];
    t.skipped = parts[2].head;
  }
  return t;
}

// `most` bounds the terms in this thread's chain.
template <class S, class Index>
__device__ void enclose_share(enclosure (&parts)[S::PARTS], const reduction &r, position origin,
                              Turns<Index> mine, size_t most) {
  Chain<S> chains[S::RESULTS];
  take_in_mode<S>(chains, r, origin, mine, most);
  const double growth =
      growth_after(S::PRECISE ? most : MIN(most, (size_t)S::IN_FLIGHT * S::TERMS), S::PRECISE);
  const ulpsum_type type = S::FLAVOUR == ANY ? term_type(&r) : S::TYPE;
#pragma unroll
  for (int v = 0; v < S::RESULTS; v++) {
    const enclosed_totals t =
        enclose_running(chains[v].totals, S::FLAVOUR == PLAIN ? VALUES : r.finish.needs, growth,
                        chains[v].smallest(), type_precision(type), type == ULPSUM_F64);
    parts[v] = t.sum;
    if constexpr (S::FLAVOUR != PLAIN) {
      parts[1] = t.products;
      parts[2] = exactly(chains[v].skipped);
    }
  }
}
