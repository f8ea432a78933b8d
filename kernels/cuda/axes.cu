// The axis sums of ulpsum_cuda.h: checks, and the choice of loads and tiling.
#include "kernels/cuda/calls.cuh"
#include "kernels/cuda/estimates.cuh"

namespace {

constexpr size_t MAX_ESTIMATES = MAX_PARTIALS * sizeof(double2) / sizeof(estimate); // in the workspace

// Whether every stride but the innermost of `packed`, and that loop's length, keep packs of `bytes` whole.
bool can_pack(const reduction &r, const walk &packed, size_t bytes) {
  const size_t size = type_bytes(r.type);
  bool whole = (uintptr_t)r.first % bytes == 0 && packed.loop[0].stride == (ptrdiff_t)size &&
               packed.loop[0].length * size % bytes == 0;
  for (const walk *w : {&r.kept, &r.summed})
    for (int d = w == &packed; d < w->dims; d++)
      whole &= w->loop[d].length <= 1 || w->loop[d].stride % (ptrdiff_t)bytes == 0;
  return whole;
}

constexpr int MOST_WORKER_BITS = __builtin_ctz(AXES_THREADS);

// Enough workers to coalesce or to fill the card, but no more than have a batch of loads each, or several
// where they must merge through shared memory. Results that lie along memory are taken `run` at a time.
template <class S> int worker_bits(size_t slots, size_t loads, bool inside, size_t run, size_t resident) {
  const int busy = ceil_log2(ceil_div(loads, S::IN_FLIGHT * (inside ? 1 : AXES_BATCHES_PER_MERGE)));
  const int coalescing = inside ? ceil_log2(MIN(loads / AXES_WORKER_LOADS + 1, WARP)) : 0;
  const int filling = ceil_log2(ceil_div(AXES_WAVES * resident * AXES_THREADS, slots));
  const int for_results = inside ? 0 : ceil_log2(MIN(slots, run / S::RESULTS));
  return MIN(MIN(MAX(coalescing, filling), busy), MOST_WORKER_BITS - for_results);
}

// How many blocks share each tile: one wave in all if it will be nearly full, and otherwise several.
size_t tile_shares(size_t tiles, size_t tile, size_t batches, size_t resident) {
  const size_t waves = tiles <= resident / AXES_MIN_SHARES ? 1 : AXES_WAVES;
  const size_t wanted = MIN(waves * resident / tiles, batches / AXES_BATCHES_PER_MERGE);
  return tiles > MAX_TICKETS ? 1 : MAX(MIN(wanted, MAX_ESTIMATES / (tiles * tile)), 1);
}

struct Grid {
  Tiling tiling;
  size_t tiles, shares;
};

// One block merges all the shares of a tile while the card waits, so tiles narrow until that is brief.
template <ulpsum_type T, class S> Grid plan_grid(const reduction &r, size_t resident) {
  const size_t slots = r.kept.count / S::RESULTS, loads = r.summed.count / S::VALUES;
  const size_t affordable = r.kept.count * r.summed.count * sizeof(Bits<T>) / AXES_BYTES_PER_ESTIMATE;
  const bool inside = stride_rank(r.summed.loop[0].stride) < stride_rank(r.kept.loop[0].stride);
  for (size_t run_bytes = AXES_RUN_BYTES;; run_bytes /= 2) {
    const int bits = worker_bits<S>(slots, loads, inside, run_bytes / sizeof(Bits<T>), resident);
    const size_t tile = (size_t)(AXES_THREADS >> bits) * S::RESULTS, tiles = ceil_div(r.kept.count, tile);
    const size_t batch = (size_t)S::IN_FLIGHT << bits,
                 shares = tile_shares(tiles, tile, loads / batch, resident);
    if (shares == 1 || shares * tile <= affordable || run_bytes == AXES_MIN_RUN_BYTES)
      return {{bits, inside, ceil_div(ceil_div(loads, shares), batch) * batch}, tiles, shares};
  }
}

template <ulpsum_type T, Loads L, bool NESTED = false>
ulpsum_status launch_estimates(const Call &call, const reduction &r, uint64_t divisor) {
  using S = Shape<T, L>;
  const size_t slots = r.kept.count / S::RESULTS, loads = r.summed.count / S::VALUES;
  const auto [tiling, tiles, shares] =
      plan_grid<T, S>(r, (size_t)call.workspace->multiprocessors * AXES_BLOCKS_PER_SM);
  if (tiles > INT32_MAX)
    return ULPSUM_TOO_LONG;

  // A value passes through its batch, its worker's batches, the shares, and two merges of workers.
  const size_t plain = S::IN_FLIGHT * S::VALUES, batch = (size_t)S::IN_FLIGHT << tiling.worker_bits,
               depth = plain + tiling.share / batch + shares + 2 * MOST_WORKER_BITS;
  const certifier proof = make_certifier(r.summed.count, plain, depth, T, divisor, call.plan.result);
  if constexpr (!NESTED)
    if (loads <= S::IN_FLIGHT && r.kept.dims == 1)
      return launch(call, short_kernel<T, L>, ceil_div(slots, AXES_THREADS), AXES_THREADS, r, proof,
                    call.result, call.workspace->scratch);
  return launch(call, estimate_kernel<T, L, NESTED>, dim3(tiles, shares), AXES_THREADS, r, tiling, proof,
                call.result, call.workspace->scratch);
}

// Several results to a thread make wider loads, but slower merges.
template <ulpsum_type T> bool pays_across(const reduction &r) {
  const size_t length = r.summed.count;
  return length <= Shape<T, ACROSS>::IN_FLIGHT ||
         (length > Shape<T, SINGLE>::IN_FLIGHT && length * r.kept.count >= AXES_ACROSS_VALUES);
}

template <ulpsum_type T> ulpsum_status estimate_all(const Call &call, const reduction &r, uint64_t divisor) {
  const bool along = can_pack(r, r.summed, Shape<T, ALONG>::PACKED * sizeof(Bits<T>));
  if (r.summed.dims > 1)
    return along ? launch_estimates<T, ALONG, true>(call, r, divisor)
                 : launch_estimates<T, SINGLE, true>(call, r, divisor);
  if (along)
    return launch_estimates<T, ALONG>(call, r, divisor);
  if constexpr (sizeof(Bits<T>) == 2)
    if (pays_across<T>(r) && can_pack(r, r.kept, Shape<T, ACROSS>::PACKED * sizeof(Bits<T>)))
      return launch_estimates<T, ACROSS>(call, r, divisor);
  return launch_estimates<T, SINGLE>(call, r, divisor);
}

ulpsum_status check_array(Call &call, reduction &r, const ulpsum_array *array, uint64_t axes,
                          const ulpsum_options *options) {
  if (const ulpsum_status status = make_reduction(array, axes, &r))
    return status;
  call.x = r.first, call.n = r.kept.count ? r.summed.count : 0, call.type = r.type;
  for (const walk *w : {&r.kept, &r.summed})
    for (int d = 0; d < w->dims; d++)
      if (w->loop[d].stride % (ptrdiff_t)type_bytes(r.type))
        return ULPSUM_MISALIGNED;
  return r.kept.count ? check_exact_call(call, options) : make_exact_plan(r.type, options, &call.plan);
}

ulpsum_status sum_whole(const Call &call, const reduction &r, uint64_t divisor, ulpsum_accumulator *total) {
  return r.kept.count == 1 && is_contiguous(&r.summed, r.type)
             ? ulps_cuda_exact(call, divisor, total)
             : ulps_cuda_strided(call, r, false, divisor, total);
}

ulpsum_status reduce_axes(Call call, const ulpsum_array *array, uint64_t axes, bool mean,
                          const ulpsum_options *options) {
  reduction r;
  ulpsum_status status = check_array(call, r, array, axes, options);
  if (status || !r.kept.count)
    return status;
  const uint64_t divisor = mean ? r.summed.count : 1;
  if (r.kept.count == 1 || !r.summed.count)
    return sum_whole(call, r, divisor, nullptr);
  WITH_TYPE(r.type, status = estimate_all<TYPE>(call, r, divisor));
  return status ? status : ulps_cuda_strided(call, r, true, divisor, nullptr);
}

} // namespace

ulpsum_status ulpsum_cuda_sum_axes(const ulpsum_array *array, uint64_t axes, const ulpsum_options *options,
                                   void *results, ulpsum_workspace *workspace, ulpsum_stream stream) {
  return reduce_axes({nullptr, 0, ULPSUM_DEFAULT, {}, results, workspace, stream}, array, axes, false,
                     options);
}

ulpsum_status ulpsum_cuda_mean_axes(const ulpsum_array *array, uint64_t axes, const ulpsum_options *options,
                                    void *results, ulpsum_workspace *workspace, ulpsum_stream stream) {
  return reduce_axes({nullptr, 0, ULPSUM_DEFAULT, {}, results, workspace, stream}, array, axes, true,
                     options);
}

ulpsum_status ulpsum_cuda_add_array(ulpsum_accumulator *total, const ulpsum_array *array,
                                    ulpsum_workspace *workspace, ulpsum_stream stream) {
  Call call = {nullptr, 0, ULPSUM_DEFAULT, {}, total, workspace, stream};
  reduction r;
  ulpsum_status status = check_pointer(total, alignof(ulpsum_accumulator));
  if (!status)
    status = check_array(call, r, array, ULPSUM_ALL_AXES, nullptr);
  return status ? status : sum_whole(call, r, 1, total);
}
