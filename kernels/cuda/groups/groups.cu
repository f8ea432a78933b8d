// Chooses the passes for groups, and shares out their scratch memory.
#include "kernels/cuda/groups/groups.cuh"

namespace {

constexpr int THREADS = 256, BLOCKS_PER_SM = 8;

// Enough to give every thread of a large card a word of its own.
constexpr size_t SPREAD_WORDS = 1 << 17;

// What must start as zeros lies together, from the progress on.
struct Memory {
  Marks marks;
  Lists lists;
  size_t zeros; // in units of 16 bytes
  cell_table table;
  size_t cells;
};

__global__ void prepare_kernel(const __grid_constant__ reduction r, Memory m) {
  await_earlier_work();
  EACH_IN_GRID(i, m.zeros)
    ((uint4 *)m.marks.progress)[i] = {};
  EACH_IN_GRID(i, m.cells)
    clear_totals_at(m.table, i, r.finish.needs);
}

__global__ void check_offsets_kernel(const __grid_constant__ reduction r, Progress *progress) {
  await_earlier_work();
  EACH_IN_GRID(i, r.outputs + 1)
    if (!is_good_offset(&r, i))
      progress->is_bad = 1;
}

// Within what is promised: 32 bytes a result and 16 a key, less the marks and the lists.
bool pays_to_scatter(const reduction &r) {
  return r.grouping.kind == ULPSUM_KEYS && r.kept.count == 1 &&
         table_bytes(r.finish, r.outputs) <= 24 * r.outputs + 7 * r.summed.count;
}

size_t slots_for_long_groups(const reduction &r) {
  return r.summed.count <= PIECE_MEMBERS ? 0 : MIN(r.outputs, r.summed.count / PIECE_MEMBERS);
}

ulpsum_status share_out(const reduction &r, arena *scratch, Memory *m) {
  const size_t results = r.outputs * r.kept.count;
  const bool has_keys = r.grouping.kind == ULPSUM_KEYS;
  m->marks.progress = (Progress *)take_bytes(scratch, sizeof(Progress));
  m->marks.word_count = MAX(ceil_div(results, 32), MAX(MIN(results, SPREAD_WORDS), 1));
  m->marks.words = (unsigned *)take_bytes(scratch, m->marks.word_count * sizeof(unsigned));
  m->lists.offsets = (unsigned *)take_bytes(scratch, has_keys ? (r.outputs + 1) * sizeof(unsigned) : 0);
  m->zeros = scratch->used / sizeof(uint4);
  m->cells = pays_to_scatter(r) ? r.outputs : slots_for_long_groups(r) * r.kept.count;
  void *table = take_bytes(scratch, table_bytes(r.finish, m->cells));
  if (table)
    m->table = make_table(table, r.finish, m->cells, term_type(&r) == ULPSUM_F64);
  if (!has_keys)
    return ULPSUM_OK;
  m->lists.ranks = (unsigned *)take_bytes(scratch, r.summed.count * sizeof(unsigned));
  m->lists.order = (unsigned *)take_bytes(scratch, r.summed.count * sizeof(unsigned));
  const ulpsum_status status = ulps_cuda_size_scan(r.outputs, &m->lists.scan_bytes);
  m->lists.scan_memory = take_bytes(scratch, m->lists.scan_bytes);
  return status;
}

} // namespace

ulpsum_status ulps_cuda_reduce_groups(const Call &call, const reduction &r, arena *scratch) {
  Memory m = {};
  ulpsum_status status = share_out(r, scratch, &m);
  if (status || !call.workspace)
    return status;
  const bool scatters = pays_to_scatter(r);
  status = launch(call, prepare_kernel, blocks_for(MAX(m.zeros, m.cells), THREADS, call, BLOCKS_PER_SM),
                  THREADS, r, m);
  if (!status && scatters)
    status = ulps_cuda_scatter(call, r, m.table, m.marks);
  reduction listed = r;
  if (!status && r.grouping.kind == ULPSUM_KEYS) {
    status = ulps_cuda_list_members(call, r, m.lists, m.marks, scatters);
    listed.offsets = {m.lists.offsets, sizeof(unsigned)};
    listed.order = m.lists.order;
  } else if (!status) {
    status = launch(call, check_offsets_kernel, blocks_for(r.outputs, THREADS, call, BLOCKS_PER_SM), THREADS,
                    r, m.marks.progress);
  }
  if (!status && !scatters)
    status = ulps_cuda_enclose_members(call, listed, m.table, slots_for_long_groups(r), m.marks);
  return status ? status : ulps_cuda_count_marked(call, listed, m.marks);
}
