// The first pass for one line of keys: atomic additions to cells.
#include "kernels/cuda/groups/groups.cuh"
#include "kernels/cuda/groups/tags.cuh"

namespace {

constexpr int THREADS = 1024;
constexpr int FINISH_THREADS = 256;
constexpr size_t MOST_SHARED_BYTES = 100 << 10;

// A block's own cells. Few groups get several copies each, one for each of some lanes.
struct Cache {
  unsigned slots; // a power of two
  int copy_bits;

  __device__ unsigned slot_of(unsigned key) const {
    return (key << copy_bits | (threadIdx.x & ((1u << copy_bits) - 1))) & (slots - 1);
  }
};

// A plain sum is built for its type, and reads side by side. ULPSUM_DEFAULT stands for any other reduction.
template <ulpsum_type T> __device__ raw_term load_at(const reduction &r, size_t i) {
  if constexpr (T == ULPSUM_DEFAULT)
    return load_term(&r, advance(the_origin(), &r.summed.loop[0], i));
  else
    return {load_bits(r.first[THE_VALUES], i, T), 0, 1};
}

template <ulpsum_type T> __device__ void add_at(cell_table table, size_t i, const reduction &r, raw_term t) {
  if constexpr (T != ULPSUM_DEFAULT) {
    const double x = value_of<T>((Bits<T>)t.x);
    add_to_table(table, i, x, x, VALUES, T == ULPSUM_F64);
  } else if (term_counts(&r, t)) {
    const double x = value_of_any(t.x, r.type);
    const double factor = r.first[THE_WEIGHTS] ? value_of_any(t.weight, r.weight_type) : x;
    add_to_table(table, i, x, factor, r.finish.needs, term_type(&r) == ULPSUM_F64);
  }
}

template <ulpsum_type T>
__global__ void __launch_bounds__(THREADS, 1)
    scatter_kernel(const __grid_constant__ reduction r, cell_table table, Cache cache, Progress *progress) {
  constexpr int IN_FLIGHT = T == ULPSUM_DEFAULT ? 4 : 6;
  extern __shared__ double shared[];
  const formula f = T == ULPSUM_DEFAULT ? r.finish : sum_formula(r.finish.below, r.finish.result);
  const cell_table own = make_table(shared, f, cache.slots, false);
  unsigned *tags = (unsigned *)((char *)shared + table_bytes(f, cache.slots));
  for (unsigned slot = threadIdx.x; slot < cache.slots; slot += THREADS) {
    tags[slot] = NO_KEY;
    clear_totals_at(own, slot, f.needs);
  }
  __syncthreads();
  await_earlier_work();
  const size_t n = r.summed.count, batch = (size_t)THREADS * IN_FLIGHT;
  for (size_t first = blockIdx.x * batch + threadIdx.x; first < n; first += gridDim.x * batch) {
    uint64_t keys[IN_FLIGHT];
    raw_term terms[IN_FLIGHT];
#pragma unroll
    for (size_t k = 0; k < IN_FLIGHT; k++) {
      const size_t i = MIN(first + k * THREADS, n - 1);
      keys[k] = integer_at(r.grouping.keys, i);
      terms[k] = load_at<T>(r, i);
    }
#pragma unroll
    for (size_t k = 0; k < IN_FLIGHT; k++) {
      const unsigned key = (unsigned)keys[k], slot = cache.slot_of(key);
      if (first + k * THREADS >= n)
        break;
      if (keys[k] >= r.outputs)
        progress->is_bad = 1;
      else if (claims(tags + slot, key))
        add_at<T>(own, slot, r, terms[k]);
      else
        add_at<T>(table, key, r, terms[k]);
    }
  }
  __syncthreads();
  for (unsigned slot = threadIdx.x; slot < cache.slots; slot += THREADS)
    if (tags[slot] != NO_KEY)
      merge_into_table(table, tags[slot], own, slot, f.needs);
}

__global__ void finish_kernel(const __grid_constant__ reduction r, cell_table table, void *results,
                              Marks marks) {
  await_earlier_work();
  if (marks.progress->is_bad)
    return;
  const double most = (double)r.summed.count + 1;
  EACH_IN_GRID(g, r.outputs)
    if (!r.grouping.adds_to_results || !is_untouched(table.sums, g))
      finish_group(r, r.finish, enclose_table_at(table, g, r.finish.needs, most), most, results, g, marks, g);
}

size_t shared_bytes(const reduction &r, size_t slots) {
  return table_bytes(r.finish, slots) + slots * sizeof(unsigned);
}

Cache plan_cache(const reduction &r, size_t most_bytes) {
  Cache cache = {1, 0};
  while (shared_bytes(r, 2 * cache.slots) <= most_bytes && cache.slots < WARP * r.outputs)
    cache.slots *= 2;
  while (MAX(r.outputs, 1) << (cache.copy_bits + 1) <= cache.slots)
    cache.copy_bits++;
  return cache;
}

} // namespace

ulpsum_status ulps_cuda_scatter(const Call &call, const reduction &r, cell_table table, Marks marks) {
  auto kernel = scatter_kernel<ULPSUM_DEFAULT>;
  if (is_plain(&r) && lies_together(&r, THE_VALUES, &r.summed.loop[0]))
    WITH_TYPE(r.type, kernel = scatter_kernel<TYPE>);
  const size_t most_bytes = MIN((size_t)call.workspace->most_shared_bytes, MOST_SHARED_BYTES);
  const Cache cache = plan_cache(r, most_bytes);
  ulpsum_status status = ulps_cuda_status(
      cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, (int)most_bytes));
  Call with_cache = call;
  with_cache.shared_bytes = shared_bytes(r, cache.slots);
  if (!status)
    status = launch(with_cache, kernel, blocks_for(r.summed.count, 6 * THREADS, call, 1), THREADS, r, table,
                    cache, marks.progress);
  return status ? status
                : launch(call, finish_kernel, blocks_for(r.outputs, FINISH_THREADS, call, 32), FINISH_THREADS,
                         r, table, call.result, marks);
}
