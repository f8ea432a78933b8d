// The second pass for running sums: each segment's digits, a scan of those, and then each unsure prefix.
// Digit i of segment s is all[i * count + s].
#include <cub/block/block_scan.cuh>

#include "kernels/cuda/prefixes/segments.cuh"

namespace {

constexpr int THREADS = 256, BLOCKS_PER_SM = 4, SCANNED_EACH = 8;

__global__ void __launch_bounds__(THREADS, BLOCKS_PER_SM)
    totals_kernel(const __grid_constant__ reduction r, Segments segments, int64_t *all,
                  const Scratch *scratch) {
  await_earlier_work();
  if (!scratch->is_unsure)
    return;
  EACH_IN_GRID(thread, segments.count) {
    const size_t number = segments.of_thread(thread, r.kept.count);
    int64_t digit[ULPSUM_DIGITS];
    const digits d = digits_for(r.type, digit);
    for (int i = 0; i < d.length; i++)
      digit[i] = 0;
    count_run(d, segments.at(r, nullptr, number), false);
    carry(d);
    for (int i = 0; i < d.length; i++)
      all[i * segments.count + number] = digit[i];
  }
}

// A block takes one digit, through all the lines. A line's sums are then these less those at its start.
__global__ void __launch_bounds__(THREADS) scan_kernel(int64_t *all, size_t count, const Scratch *scratch) {
  using Scan = cub::BlockScan<int64_t, THREADS>;
  __shared__ Scan::TempStorage storage;
  await_earlier_work();
  if (!scratch->is_unsure)
    return;
  int64_t *row = all + blockIdx.x * count;
  int64_t before = 0;
  for (size_t start = 0; start < count; start += THREADS * SCANNED_EACH) {
    const size_t first = start + threadIdx.x * SCANNED_EACH;
    int64_t mine[SCANNED_EACH], total;
#pragma unroll
    for (size_t k = 0; k < SCANNED_EACH; k++)
      mine[k] = first + k < count ? row[first + k] : 0;
    Scan(storage).ExclusiveSum(mine, mine, total);
#pragma unroll
    for (size_t k = 0; k < SCANNED_EACH; k++)
      if (first + k < count)
        row[first + k] = before + mine[k];
    before += total;
    __syncthreads();
  }
}

__global__ void __launch_bounds__(THREADS, BLOCKS_PER_SM)
    mend_kernel(const __grid_constant__ reduction r, Segments segments, const int64_t *all, void *results,
                Scratch *scratch) {
  await_earlier_work();
  if (!scratch->is_unsure)
    return;
  EACH_IN_GRID(thread, segments.count) {
    const size_t number = segments.of_thread(thread, r.kept.count),
                 first = number - number % segments.per_line;
    int64_t digit[ULPSUM_DIGITS];
    const digits d = digits_for(r.type, digit);
    for (int i = 0; i < d.length; i++)
      digit[i] = number == first ? 0 : all[i * segments.count + number] - all[i * segments.count + first];
    count_run(d, segments.at(r, results, number), true);
  }
  if (is_last_block(&scratch->ticket, gridDim.x) && threadIdx.x == 0)
    end_second_pass(scratch);
}

} // namespace

ulpsum_status ulps_cuda_count_prefixes(const Call &call, const reduction &r, Segments segments,
                                       int64_t *digits) {
  Scratch *scratch = call.workspace->scratch;
  const size_t blocks = blocks_for(segments.count, THREADS, call, BLOCKS_PER_SM);
  ulpsum_status status = ULPSUM_OK;
  if (segments.per_line > 1)
    status = launch(call, totals_kernel, blocks, THREADS, r, segments, digits, scratch);
  if (segments.per_line > 1 && !status)
    status = launch(call, scan_kernel, digit_count(r.type), THREADS, digits, segments.count, scratch);
  return status ? status
                : launch(call, mend_kernel, blocks, THREADS, r, segments, digits, call.result, scratch);
}
