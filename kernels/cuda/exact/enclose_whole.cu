// The first pass for one result whose terms lie side by side.
#include "kernels/cuda/exact/shares.cuh"
#include "kernels/cuda/exact/tiling.cuh"

namespace {

// No thread has more than `most` terms.
template <class S>
__global__ void __launch_bounds__(AXES_THREADS, AXES_BLOCKS_PER_SM)
    whole_kernel(const __grid_constant__ reduction r, size_t most, Scratch *scratch) {
  const Turns<size_t> mine = {blockIdx.x * AXES_THREADS + threadIdx.x, gridDim.x * AXES_THREADS, SIZE_MAX};
  await_earlier_work();
  enclosure parts[S::PARTS];
  enclose_share<S>(parts, r, the_origin(), mine, most);
#pragma unroll
  for (int c = 0; c < S::PARTS; c++) {
    if (!is_needed<S>(r, c))
      continue;
    const enclosure all =
        c == SKIPPED_PART ? merge_block<false, AXES_THREADS>(parts[c], c)
                          : merge_block<S::PRECISE, AXES_THREADS>(allow_for_merges<S::PRECISE>(parts[c]), c);
    if (threadIdx.x == 0)
      shares_of(scratch, c)[blockIdx.x] = all;
  }
}

template <Flavour F, ulpsum_type T>
ulpsum_status enclose(const Call &call, const reduction &r, unsigned *shares) {
  using S = Shape<F, T, ALONG, WHOLE_ARRAY>;
  const size_t loads = ceil_div(r.summed.count, S::TERMS);
  const size_t resident = (size_t)call.workspace->multiprocessors * AXES_BLOCKS_PER_SM;
  *shares = MIN(ceil_div(loads, AXES_THREADS * WHOLE_LOADS), MIN(resident, MAX_SHARES));
  const size_t most = (ceil_div(loads, (size_t)*shares * AXES_THREADS) + 2) * S::TERMS;
  return launch(call, whole_kernel<S>, *shares, AXES_THREADS, r, most, call.workspace->scratch);
}

} // namespace

bool ulps_cuda_is_whole(const reduction &r) { return r.kept.count == 1 && can_pack_ragged(r); }

ulpsum_status ulps_cuda_enclose_whole(const Call &call, const reduction &r, unsigned *shares) {
  if (is_plain(&r))
    WITH_TYPE(r.type, return enclose<PLAIN, TYPE>(call, r, shares));
  if (r.first[THE_WEIGHTS])
    WITH_TYPE(r.type, return enclose<PAIRS, TYPE>(call, r, shares));
  WITH_TYPE(r.type, return enclose<STATISTICS, TYPE>(call, r, shares));
}
