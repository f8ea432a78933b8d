// The last pass for groups. It reports bad keys or offsets, and counts each marked result: in a thread, in a
// block, or in all blocks together, by how many members it has.
#include "kernels/cuda/exact/any_counter.cuh"
#include "kernels/cuda/groups/groups.cuh"

namespace {

constexpr int BLOCKS_PER_SM = 2;
constexpr size_t THREAD_MEMBERS = 512;

struct Pass {
  const reduction &r;
  Marks marks;
  void *results;
  Scratch *scratch;

  __device__ group members(size_t number) const {
    return group_at(&r, position_in(r.kept, number % r.kept.count), number / r.kept.count);
  }

  // Few enough results have this many members that each can have rows of its own in the workspace.
  __device__ size_t huge_members() const {
    return MAX(r.summed.count * r.kept.count / (MAX_SHARED_RESULTS / 2), (size_t)1 << 14);
  }

  __device__ bool is_huge(group g) const { return g.end - g.begin > huge_members(); }

  // Not inlined, so that its stack and that of a thread's digits do not add up.
  __device__ __noinline__ void count(group g, unsigned share, unsigned shares, unsigned slot) const {
    AnyCounter::count(
        {r, g, share, shares, {scratch->row_total[slot]}, &scratch->tickets[slot], {true, results}});
    __syncthreads();
  }
};

// Every huge group has a member whose place is a multiple of that size.
__device__ void count_huge_results(const Pass &p) {
  const size_t step = p.huge_members(), lines = p.r.kept.count;
  unsigned slot = 0;
  for (size_t member = 0; member < p.r.summed.count; member += step) {
    const size_t first = group_of_member(p.r, member) * lines;
    const group g = p.members(first);
    if (!p.is_huge(g) || member < g.begin || member >= g.begin + step)
      continue;
    for (size_t number = first; number < first + lines; number++)
      if (p.marks.words[number % p.marks.word_count] >> number / p.marks.word_count & 1)
        p.count(p.members(number), blockIdx.x, gridDim.x, slot++);
  }
}

static __device__ __noinline__ void count_in_thread(const reduction &r, group g, void *results) {
  int64_t digit[ULPSUM_DIGITS];
  recount_group(&r, g, results, digit);
}

// Each thread has a word of marks, and takes one bit in each round.
__device__ void count_other_results(const Pass &p, size_t word) {
  __shared__ uint8_t bit_for_block[EXACT_THREADS]; // plus one
  unsigned bits = word < p.marks.word_count ? p.marks.words[word] : 0;
  while (__syncthreads_or(bits != 0)) {
    int bit = __ffs(bits);
    bits &= bits - 1;
    if (bit) {
      const group g = p.members((bit - 1) * p.marks.word_count + word);
      const bool is_short = g.end - g.begin <= THREAD_MEMBERS && recounts_in_few_digits(&p.r);
      if (is_short)
        count_in_thread(p.r, g, p.results);
      bit = is_short || p.is_huge(g) ? 0 : bit;
    }
    bit_for_block[threadIdx.x] = bit;
    if (!__syncthreads_or(bit))
      continue;
    for (unsigned thread = 0; thread < EXACT_THREADS; thread++)
      if (const size_t its_bit = bit_for_block[thread])
        p.count(
            p.members((its_bit - 1) * p.marks.word_count + word + ((size_t)thread - threadIdx.x) * gridDim.x),
            0, 1, 0);
  }
}

__global__ void __launch_bounds__(EXACT_THREADS, BLOCKS_PER_SM)
    marked_kernel(const __grid_constant__ reduction r, Marks marks, void *results, Scratch *scratch) {
  await_earlier_work();
  const Progress progress = *marks.progress;
  const bool is_first = blockIdx.x == 0 && threadIdx.x == 0;
  if (is_first && r.grouping.verdict)
    *r.grouping.verdict = !progress.is_bad                 ? ULPSUM_OK
                          : r.grouping.kind == ULPSUM_KEYS ? ULPSUM_BAD_KEY
                                                           : ULPSUM_BAD_OFFSETS;
  if (progress.is_bad && !r.grouping.verdict)
    EACH_IN_GRID(i, r.outputs * r.kept.count)
      store_bits(results, i, r.finish.result, nan_bits(r.finish.result));
  if (progress.is_bad || !progress.is_unsure)
    return;
  if (is_first)
    scratch->second_passes++;
  const Pass p = {r, marks, results, scratch};
  count_huge_results(p);
  for (size_t first = 0; first < marks.word_count; first += (size_t)gridDim.x * EXACT_THREADS)
    count_other_results(p, first + (size_t)threadIdx.x * gridDim.x + blockIdx.x);
}

} // namespace

ulpsum_status ulps_cuda_count_marked(const Call &call, const reduction &r, Marks marks) {
  const size_t blocks =
      blocks_for(MAX(r.summed.count, r.outputs) * r.kept.count, EXACT_THREADS, call, BLOCKS_PER_SM);
  return launch(call, marked_kernel, blocks, EXACT_THREADS, r, marks, call.result, call.workspace->scratch);
}
