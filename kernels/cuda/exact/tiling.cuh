// Chooses the loads and the grid of a first pass.
#pragma once

#include "kernels/cuda/exact/enclosing.cuh"

constexpr size_t MAX_ENCLOSURES = MAX_PARTIALS * sizeof(double2) / sizeof(enclosure); // in the workspace

// Whether the values, and any weights, lie side by side along the innermost loop of `packed`.
inline bool are_side_by_side(const reduction &r, const walk &packed) {
  return lies_together(&r, THE_VALUES, &packed.loop[0]) && lies_together(&r, THE_WEIGHTS, &packed.loop[0]);
}

// Whether every other stride, and that loop's length, keep packs of `bytes` whole.
inline bool can_pack(const reduction &r, const walk &packed, size_t bytes) {
  uintptr_t all = packed.loop[0].length * type_bytes(r.type);
  for (int k = THE_VALUES; k <= THE_WEIGHTS; k++) {
    all |= (uintptr_t)r.first[k];
    for (const walk *w : {&r.kept, &r.summed})
      for (int d = w == &packed; d < w->dims; d++)
        all |= w->loop[d].length > 1 ? w->loop[d].stride[k] : 0;
  }
  return are_side_by_side(r, packed) && all % bytes == 0;
}

// Whether rows are long enough to be loaded in packs whatever their edges, and any weights have the same
// edges.
inline bool can_pack_ragged(const reduction &r) {
  uintptr_t skew = r.first[THE_WEIGHTS] ? r.first[THE_WEIGHTS] - r.first[THE_VALUES] : 0;
  for (int d = 0; d < r.kept.dims && r.first[THE_WEIGHTS]; d++)
    skew |= r.kept.loop[d].stride[THE_WEIGHTS] - r.kept.loop[d].stride[THE_VALUES];
  return r.summed.dims == 1 && r.summed.count >= AXES_RAGGED_TERMS && are_side_by_side(r, r.summed) &&
         skew % 16 == 0;
}

inline bool can_load_along(const reduction &r) { return can_pack(r, r.summed, 16) || can_pack_ragged(r); }

constexpr int MOST_WORKER_BITS = __builtin_ctz(AXES_THREADS);

// Enough workers to coalesce or to fill the card, but no more than have a batch of loads each, or several
// where they must merge through shared memory. Results that lie along memory are taken `run` at a time.
template <class S> int worker_bits(size_t slots, size_t loads, bool inside, size_t run, size_t resident) {
  const int busy = ceil_log2(ceil_div(loads, S::IN_FLIGHT * (inside ? 1 : AXES_BATCHES_PER_MERGE)));
  const size_t worker_loads = S::FLAVOUR == PLAIN ? AXES_WORKER_LOADS : STATISTICS_WORKER_LOADS;
  const int coalescing = inside ? ceil_log2(MIN(loads / worker_loads + 1, WARP)) : 0;
  const int filling = ceil_log2(ceil_div(AXES_WAVES * resident * AXES_THREADS, MAX(slots, 1)));
  const int for_results = inside ? 0 : ceil_log2(MIN(slots, run / S::RESULTS));
  return MIN(MIN(MAX(coalescing, filling), busy), MOST_WORKER_BITS - for_results);
}

// How many blocks share each tile: one wave in all if it will be nearly full, and otherwise several.
inline size_t tile_shares(size_t tiles, size_t parts, size_t batches, size_t resident) {
  const size_t waves = tiles <= resident / AXES_MIN_SHARES ? 1 : AXES_WAVES;
  const size_t wanted = MIN(waves * resident / MAX(tiles, 1), batches / AXES_BATCHES_PER_MERGE);
  return tiles > MAX_TICKETS ? 1 : MAX(MIN(wanted, MAX_ENCLOSURES / MAX(tiles * parts, 1)), 1);
}

struct Grid {
  Tiling tiling;
  size_t tiles, shares;
};

// One block merges all the shares of a tile while the card waits, so tiles narrow until that is brief.
template <class S> Grid plan_grid(const reduction &r, size_t resident) {
  const size_t slots = r.kept.count / S::RESULTS, loads = r.summed.count / S::TERMS,
               bytes = type_bytes(r.type);
  const size_t affordable = r.kept.count * r.summed.count * bytes / AXES_BYTES_PER_ENCLOSURE;
  const bool inside = r.kept.count == 1 || stride_rank(&r.summed.loop[0]) < stride_rank(&r.kept.loop[0]);
  for (size_t run_bytes = AXES_RUN_BYTES;; run_bytes /= 2) {
    const int bits = worker_bits<S>(slots, loads, inside, run_bytes / bytes, resident);
    const size_t tile_slots = AXES_THREADS >> bits, tiles = ceil_div(slots, tile_slots);
    const size_t batch = MAX((size_t)S::IN_FLIGHT << bits, 1);
    const size_t shares = tile_shares(tiles, tile_slots * S::PARTS, loads / batch, resident);
    if (shares == 1 || shares * tile_slots * S::RESULTS <= affordable || run_bytes == AXES_MIN_RUN_BYTES)
      return {{bits, inside, ceil_div(ceil_div(loads, MAX(shares, 1)), batch) * batch}, tiles, shares};
  }
}

template <class S, bool HAS_SHORT_KERNEL = !S::NESTED>
ulpsum_status launch_enclosing(const Call &call, const reduction &r) {
  const ulpsum_workspace *w = call.workspace;
  const size_t slots = r.kept.count / S::RESULTS;
  const auto [tiling, tiles, shares] = plan_grid<S>(r, (size_t)w->multiprocessors * AXES_BLOCKS_PER_SM);
  if (tiles > INT32_MAX || (tiling.share >> tiling.worker_bits) * S::TERMS > INT32_MAX)
    return ULPSUM_TOO_LONG;
  if constexpr (HAS_SHORT_KERNEL)
    if (r.summed.count <= S::IN_FLIGHT * S::TERMS && r.kept.dims == 1)
      return launch(call, short_kernel<S>, ceil_div(slots, AXES_THREADS), AXES_THREADS, r, call.result,
                    w->scratch);
  return launch(call, enclosing_kernel<S>, dim3(tiles, shares), AXES_THREADS, r, tiling, call.result,
                w->scratch);
}
