// The first pass for groups whose members are listed. Neighbouring threads take neighbouring lines.
//
// One launch takes the members of long groups, a piece to a thread, and adds each piece to its group's cell.
// Another takes each short group whole, and finishes all of them.
#include "kernels/cuda/exact/parts.cuh"
#include "kernels/cuda/exact/tiling.cuh"
#include "kernels/cuda/groups/groups.cuh"

namespace {

struct Work {
  cell_table table;
  size_t slots;
  Marks marks;
  void *results;
  size_t items; // groups, or pieces
};

__device__ bool is_long(group g) { return g.end - g.begin > PIECE_MEMBERS; }

// No two long groups begin in the same piece.
__device__ size_t cell_of(const reduction &r, const Work &w, size_t number, group g, size_t line) {
  return (w.slots == r.outputs ? number : g.begin / PIECE_MEMBERS) * r.kept.count + line;
}

template <class S>
__device__ void enclose_members(enclosure (&parts)[S::PARTS], const reduction &r, group g, size_t begin,
                                size_t end) {
  enclose_share<S, size_t>(parts, r, g.origin, {begin, 1, end, g.begin}, end - begin);
}

// A piece meets at most two long groups: that of its first member, and that of its last.
template <class S> __device__ void take_piece(const reduction &r, const Work &w, size_t piece, size_t line) {
  const size_t first = piece * PIECE_MEMBERS,
               last = MIN(first + PIECE_MEMBERS, integer_at(r.offsets, r.outputs));
  const terms kind = known_formula<S>(r).needs;
  for (size_t side = 0, taken = SIZE_MAX; side < 2 && first < last; side++) {
    const size_t number = group_of_member(r, side ? last - 1 : first);
    const group g = group_at(&r, position_in(r.kept, line), number);
    const size_t begin = MAX(first, g.begin), end = MIN(last, g.end);
    if (number == taken || !is_long(g) || begin >= end)
      continue;
    taken = number;
    enclosure parts[S::PARTS];
    enclose_members<S>(parts, r, g, begin, end);
#pragma unroll
    for (int v = 0; v < S::RESULTS; v++) {
      const enclosed_totals t = totals_in<S>(parts, v);
      const size_t cell = cell_of(r, w, number, g, line + v), count = end - begin - (size_t)t.skipped;
      add_to_count(w.table, cell, count);
      if (count && has_sum(kind))
        add_enclosure_to_cell(w.table.sums, cell, t.sum);
      if (count && has_products(kind))
        add_enclosure_to_cell(w.table.products, cell, t.products);
    }
  }
}

template <class S> __device__ void take_group(const reduction &r, const Work &w, size_t number, size_t line) {
  const group g = group_at(&r, position_in(r.kept, line), number);
  const formula f = known_formula<S>(r);
  if (g.begin == g.end && r.grouping.adds_to_results)
    return;
  enclosure parts[S::PARTS];
#pragma unroll
  for (int p = 0; p < S::PARTS; p++)
    parts[p] = exactly(-0.0);
  if (g.begin < g.end && !is_long(g))
    enclose_members<S>(parts, r, g, g.begin, g.end);
  const double n = (unsigned)(g.end - g.begin);
#pragma unroll
  for (int v = 0; v < S::RESULTS; v++) {
    enclosed_totals t = totals_in<S>(parts, v);
    if (is_long(g)) {
      const size_t cell = cell_of(r, w, number, g, line + v);
      if (r.grouping.adds_to_results && is_untouched(w.table.sums, cell))
        continue;
      t = enclose_table_at(w.table, cell, f.needs, n);
    }
    finish_group(r, f, t, n, w.results, g.origin.result + v * r.kept.loop[0].step, w.marks,
                 number * r.kept.count + line + v);
  }
}

template <class S, bool TAKES_PIECES>
__global__ void __launch_bounds__(AXES_THREADS, S::FLAVOUR == ANY ? 2 : 3)
    members_kernel(const __grid_constant__ reduction r, const __grid_constant__ Work w) {
  await_earlier_work();
  if (w.marks.progress->is_bad)
    return;
  const size_t across = r.kept.count / S::RESULTS;
  EACH_IN_GRID(i, w.items * across) {
    const size_t item = i / across, line = (i - item * across) * S::RESULTS;
    if constexpr (TAKES_PIECES)
      take_piece<S>(r, w, item, line);
    else
      take_group<S>(r, w, item, line);
  }
}

template <class S> ulpsum_status enclose(const Call &call, const reduction &r, Work w) {
  constexpr size_t MOST_BLOCKS_PER_SM = 1024;
  const auto blocks = [&] {
    return blocks_for(w.items * r.kept.count / S::RESULTS, AXES_THREADS, call, MOST_BLOCKS_PER_SM);
  };
  w.items = ceil_div(r.summed.count, PIECE_MEMBERS);
  const ulpsum_status status =
      w.slots ? launch(call, members_kernel<S, true>, blocks(), AXES_THREADS, r, w) : ULPSUM_OK;
  w.items = r.outputs;
  return status ? status : launch(call, members_kernel<S, false>, blocks(), AXES_THREADS, r, w);
}

template <ulpsum_type T> ulpsum_status enclose_plain(const Call &call, const reduction &r, Work w) {
  using Across = Shape<PLAIN, T, T == ULPSUM_F64 ? SINGLE : ACROSS, MEMBERS>;
  if (T == ULPSUM_F64 ||
      (r.finish.result != ULPSUM_F64 && can_pack(r, r.kept, Across::PACKED * sizeof(Bits<T>))))
    return enclose<Across>(call, r, w);
  return enclose<AnyShape<MEMBERS>>(call, r, w);
}

} // namespace

ulpsum_status ulps_cuda_enclose_members(const Call &call, const reduction &r, cell_table table, size_t slots,
                                        Marks marks) {
  const Work w = {table, slots, marks, call.result, 0};
  if (is_plain(&r))
    WITH_TYPE(r.type, return enclose_plain<TYPE>(call, r, w));
  return enclose<AnyShape<MEMBERS>>(call, r, w);
}
