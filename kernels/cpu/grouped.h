// Groups, prefixes and windows on a CPU: how their work and their scratch memory are shared out.
#pragma once

#include "kernels/api/scratch.h"
#include "kernels/cpu/kernels.h"

ulpsum_status ulps_reduce_grouped(const reduction *r, void *results);

// Each of these takes several times as long over a value as a sum does.
INLINE int threads_for_lines(const reduction *r, size_t lines) {
  enum { COST = 4 };
  return ulps_threads_for(lines * r->summed.count * sizeof(double) * COST, r->threads);
}

// Whether neighbouring lines lie nearer each other than the values of one do.
INLINE bool lines_lie_across(const reduction *r) {
  return r->kept.count > 1 && stride_rank(&r->kept.loop[0]) < stride_rank(&r->summed.loop[0]);
}

// Lists of the groups' members, and tables of cells that keys are scattered to: a table for each thread.
typedef struct {
  uint32_t *offsets, *order;
  bool *is_unsure;
  char *tables;
  size_t table_bytes;
  int threads; // 0 if each group is to be added up from its list
} group_memory;

group_memory ulps_plan_groups(const reduction *r, arena *scratch);

// Lists the members of each group that is `wanted`, or of all if that is null, and has *r use the lists.
// Precondition: every key is in range.
void ulps_list_members(reduction *r, const group_memory *memory, const bool *wanted);

// The full pass for one group.
void ulps_recount_group(const reduction *r, group g, void *results);

// The full pass for those windows that are marked unsure.
void ulps_recount_windows(const reduction *r, void *results);

// A window is cut into chunks, whose totals each thread keeps in at most so many bytes apiece.
enum { WINDOW_CHUNK = 64, CHUNK_TOTALS_BYTES = 7 * 64 };

INLINE size_t window_length(const reduction *r) { return MAX(MIN(r->grouping.window, r->summed.count), 1); }

// With room to align the first.
INLINE size_t window_bytes(const reduction *r) {
  return window_length(r) <= WINDOW_CHUNK ? 0 : (window_length(r) / WINDOW_CHUNK + 2) * CHUNK_TOTALS_BYTES;
}

// No more than have a few windows' worth of values each.
INLINE int window_threads(const reduction *r) {
  const int threads = threads_for_lines(r, r->kept.count);
  return r->kept.count * r->summed.count / window_length(r) >= 2 * (size_t)threads ? threads : 1;
}
