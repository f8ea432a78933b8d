// The first pass for running sums: each segment's total, a scan of those, and then each prefix.
#include <cub/device/device_scan.cuh>

#include "kernels/cuda/loads.cuh"
#include "kernels/cuda/prefixes/segments.cuh"

namespace {

constexpr int THREADS = 128, WARPS = THREADS / WARP, IN_FLIGHT = 8;
constexpr size_t WANTED_THREADS = 1 << 20, ENOUGH_LINES = 1 << 17;
constexpr size_t MIN_STAGED = 16; // values in a segment

// A segment's total, and after the scan that of its line up to its end. The scan may add in any order.
struct Total {
  enclosure sum;
  int64_t starts_line;
};

struct AddTotals {
  __device__ Total operator()(const Total &a, const Total &b) const {
    return b.starts_line ? b : Total{enclose_sum(a.sum, b.sum), a.starts_line};
  }
};

// One thread's way along its segment.
template <ulpsum_type T, bool WRITES> struct Walker {
  enclosure sum = exactly(-0.0);
  bool is_sure = true;

  // Returns the bits of the prefix.
  __device__ uint64_t take(Bits<T> bits, ulpsum_type result) {
    sum = extend_prefix(sum, value_of<T>(bits), T);
    if constexpr (!WRITES)
      return 0;
    truth sure;
    const double prefix = certify_prefix(&sum, result, &sure);
    is_sure &= sure;
    if (result == ULPSUM_F64)
      return double_bits(prefix);
    if (result == ULPSUM_F32 && !isnan(prefix))
      return __float_as_uint((float)prefix);
    return sure ? convert_bits(double_bits(prefix), ULPSUM_F64, result) : unsure_mark(result);
  }

  // Where neighbouring threads' values lie side by side, or nothing does.
  __device__ void walk_directly(run mine) {
    for (size_t done = 0; done < mine.n; done += IN_FLIGHT) {
      const unsigned count = MIN(mine.n - done, IN_FLIGHT);
      Bits<T> loaded[IN_FLIGHT];
#pragma unroll
      for (unsigned k = 0; k < IN_FLIGHT; k++) {
        if (k < count)
          loaded[k] = *(const Bits<T> *)mine.x;
        mine.x += mine.stride;
      }
#pragma unroll
      for (unsigned k = 0; k < IN_FLIGHT && k < count; k++) {
        const uint64_t prefix = take(loaded[k], mine.result);
        if constexpr (WRITES)
          store_bits(mine.results, (done + k) * mine.step, mine.result, prefix);
      }
    }
  }

  // Where each thread's own do. The warp reads WARP values of each of its segments into a tile, with lanes
  // along them, and writes the prefixes back likewise.
  __device__ void walk_through_tile(run mine, size_t longest) {
    constexpr ulpsum_type RESULT = T == ULPSUM_F64 ? ULPSUM_F64 : ULPSUM_F32;
    struct __align__(16) Source {
      const Bits<T> *x;
      size_t n;
    };
    __shared__ Bits<RESULT> tiles[WARPS][WARP][WARP + 1];
    __shared__ Source sources[WARPS][WARP];
    __shared__ Bits<RESULT> *destinations[WARPS][WARP];
    const unsigned warp = threadIdx.x / WARP, lane = threadIdx.x % WARP;
    auto &tile = tiles[warp];
    sources[warp][lane] = {(const Bits<T> *)mine.x, mine.n};
    destinations[warp][lane] = (Bits<RESULT> *)mine.results;
    for (size_t i = lane; i - lane < longest; i += WARP) {
      __syncwarp();
      Bits<T> loaded[WARP];
#pragma unroll
      for (unsigned row = 0; row < WARP; row++) {
        const Source from = sources[warp][row];
        loaded[row] = i < from.n ? from.x[i] : (Bits<T>)sign_bit(T);
      }
#pragma unroll
      for (unsigned row = 0; row < WARP; row++)
        tile[row][lane] = loaded[row];
      __syncwarp();
#pragma unroll 4
      for (unsigned k = 0; k < WARP; k++) {
        const uint64_t prefix = take((Bits<T>)tile[lane][k], RESULT);
        if constexpr (WRITES)
          tile[lane][k] = (Bits<RESULT>)prefix;
      }
      __syncwarp();
#pragma unroll 8
      for (unsigned row = 0; WRITES && row < WARP; row++)
        if (i < sources[warp][row].n)
          destinations[warp][row][i] = tile[row][lane];
    }
  }
};

template <ulpsum_type T, bool STAGED, bool WRITES>
__global__ void __launch_bounds__(THREADS)
    segments_kernel(const __grid_constant__ reduction r, Segments segments, Total *totals, void *results,
                    Scratch *scratch) {
  const size_t thread = (size_t)blockIdx.x * THREADS + threadIdx.x;
  const bool exists = thread < segments.count;
  const size_t number = segments.of_thread(exists ? thread : 0, r.kept.count);
  const bool starts_line = segments.per_line <= 1 || number % segments.per_line == 0;
  run mine = segments.at(r, results, number);
  mine.n = exists ? mine.n : 0;
  await_earlier_work();
  Walker<T, WRITES> walker;
  if (WRITES && !starts_line)
    walker.sum = totals[number - 1].sum;
  if constexpr (STAGED)
    walker.walk_through_tile(mine, segments.length);
  else
    walker.walk_directly(mine);
  if (!WRITES && exists)
    totals[number] = {walker.sum, starts_line};
  if (!walker.is_sure)
    scratch->is_unsure = 1;
}

// A segment has an odd number of tiles, so that the rows of a tile spread over the memory's channels. It is
// long enough that its digits are a fraction of its results.
Segments plan_segments(const reduction &r) {
  const size_t n = r.summed.count, lines = r.kept.count;
  const size_t least = r.type == ULPSUM_F64 ? 5 : 1;
  const size_t tiles = MAX(ceil_div(n * lines, WANTED_THREADS * WARP), least) | 1;
  const size_t length = MAX(lines >= ENOUGH_LINES ? n : MIN(tiles * WARP, n), 1);
  const bool across = lines > 1 && stride_rank(&r.kept.loop[0]) < stride_rank(&r.summed.loop[0]);
  return {length, ceil_div(n, length), ceil_div(n, length) * lines, across};
}

template <ulpsum_type T, bool WRITES>
ulpsum_status launch_segments(const Call &call, const reduction &r, Segments segments, Total *totals) {
  const bool is_staged = lies_together(&r, THE_VALUES, &r.summed.loop[0]) && r.output_step == 1 &&
                         segments.length >= MIN_STAGED && r.finish.result == default_accumulator(T);
  return launch(call, is_staged ? segments_kernel<T, true, WRITES> : segments_kernel<T, false, WRITES>,
                ceil_div(segments.count, THREADS), THREADS, r, segments, totals, call.result,
                call.workspace->scratch);
}

ulpsum_status scan(void *memory, size_t &bytes, Total *totals, size_t count, cudaStream_t stream) {
  return ulps_cuda_status(
      cub::DeviceScan::InclusiveScan(memory, bytes, totals, totals, AddTotals{}, (unsigned)count, stream));
}

} // namespace

ulpsum_status ulps_cuda_sum_prefixes(const Call &call, const reduction &r, arena *scratch) {
  if (!r.summed.count)
    return ULPSUM_OK;
  const Segments segments = plan_segments(r);
  if (segments.count / THREADS >= INT32_MAX)
    return ULPSUM_TOO_LONG;
  const size_t kept = segments.per_line > 1 ? segments.count : 0;
  size_t scan_bytes = 0;
  ulpsum_status status = kept ? scan(nullptr, scan_bytes, nullptr, kept, nullptr) : ULPSUM_OK;
  Total *totals = (Total *)take_bytes(scratch, kept * sizeof(Total));
  int64_t *digits = (int64_t *)take_bytes(scratch, kept * digit_count(r.type) * sizeof(int64_t));
  void *scan_memory = take_bytes(scratch, scan_bytes);
  if (status || !call.workspace)
    return status;
  if (kept)
    WITH_TYPE(r.type, status = launch_segments<TYPE, false>(call, r, segments, totals));
  if (kept && !status)
    status = scan(scan_memory, scan_bytes, totals, kept, call.stream);
  if (!status)
    WITH_TYPE(r.type, status = launch_segments<TYPE, true>(call, r, segments, totals));
  return status ? status : ulps_cuda_count_prefixes(call, r, segments, digits);
}
