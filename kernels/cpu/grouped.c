#include "kernels/cpu/grouped.h"

#include <stdlib.h>

#include "algorithms/exact/cells.h"
#include "kernels/api/recount.h"
#include "kernels/cpu/modes.h"

// From this many lines side by side, lanes run across them.
enum { MIN_ROW = 8 };

static bool takes_rows(const reduction *r) {
  return r->kept.loop[0].length >= MIN_ROW && (lines_lie_across(r) || r->summed.count < 2);
}

// Tables stay within what is promised: 32 bytes a result and 16 a key, less the lists.
group_memory ulps_plan_groups(const reduction *r, arena *scratch) {
  group_memory m = {0};
  if (r->grouping.kind != ULPSUM_KEYS)
    return m;
  const size_t keys = r->summed.count;
  const size_t room = (32 - sizeof *m.offsets - sizeof *m.is_unsure) * r->outputs * r->kept.count +
                      (16 - sizeof *m.order) * keys;
  m.offsets = take_bytes(scratch, (r->outputs + 2) * sizeof *m.offsets);
  m.order = take_bytes(scratch, keys * sizeof *m.order);
  m.table_bytes = ceil_div(table_bytes(r->finish, r->outputs), SCRATCH_ALIGNMENT) * SCRATCH_ALIGNMENT;
  if (takes_rows(r) || m.table_bytes > room)
    return m;
  const int threads = threads_for_lines(r, 1);
  m.threads = (size_t)threads * m.table_bytes <= MIN(room, 8 * keys) ? threads : 1;
  m.is_unsure = take_bytes(scratch, r->outputs * sizeof *m.is_unsure);
  m.tables = take_bytes(scratch, (size_t)m.threads * m.table_bytes);
  return m;
}

// A counting sort. Each group's cursor starts one place on from its offset, and ends as the next one's
// offset.
void ulps_list_members(reduction *r, const group_memory *memory, const bool *wanted) {
  const ulpsum_integers keys = r->grouping.keys;
  const size_t n = r->summed.count;
  uint32_t *offsets = memory->offsets;
  // NOLINTNEXTLINE(clang-analyzer-core.NonNullParamChecker): keys always need scratch memory, and so have it
  memset(offsets, 0, (r->outputs + 2) * sizeof *offsets);
  for (size_t i = 0; i < n; i++)
    if (!wanted || wanted[integer_at(keys, i)])
      offsets[integer_at(keys, i) + 2]++;
  for (size_t g = 0; g < r->outputs; g++)
    offsets[g + 2] += offsets[g + 1];
  for (size_t i = 0; i < n; i++)
    if (!wanted || wanted[integer_at(keys, i)])
      memory->order[offsets[integer_at(keys, i) + 1]++] = (uint32_t)i;
  r->offsets = (ulpsum_integers){offsets, sizeof *offsets};
  r->order = memory->order;
}

void ulps_recount_group(const reduction *r, group g, void *results) {
  int64_t digit[RECOUNT_DIGITS];
  note_path(PATH_RECOUNT);
  recount_group(r, g, results, digit);
}

static ulpsum_status check_keys(const reduction *r) {
  bool are_good = true;
  if (r->grouping.kind == ULPSUM_SEGMENTS) {
    for (size_t i = 0; i <= r->outputs; i++)
      are_good &= is_good_offset(r, i);
    return are_good ? ULPSUM_OK : ULPSUM_BAD_OFFSETS;
  }
  for (size_t i = 0; i < r->summed.count; i++)
    are_good &= integer_at(r->grouping.keys, i) < r->outputs;
  return are_good ? ULPSUM_OK : ULPSUM_BAD_KEY;
}

// Scattering checks the keys on its way, before it writes anything.
static ulpsum_status reduce_groups(const reduction *given, void *results, void *scratch) {
  reduction r = *given;
  const group_memory memory = ulps_plan_groups(&r, &(arena){scratch, 0});
  const ulpsum_status status = memory.threads ? ULPSUM_OK : check_keys(&r);
  if (status)
    return status;
  if (r.grouping.kind == ULPSUM_KEYS && !memory.threads)
    ulps_list_members(&r, &memory, NULL);
  if (!takes_rows(&r))
    return ulps_kernels()->scatter(&r, results, scratch);
  ulps_kernels()->members(&r, results);
  return ULPSUM_OK;
}

static size_t scratch_bytes(const reduction *r) {
  arena sizes = {NULL, 0};
  ulps_plan_groups(r, &sizes);
  const size_t threads = (size_t)threads_for_lines(r, 1);
  if (r->grouping.kind == ULPSUM_PREFIXES && threads > 1)
    take_bytes(&sizes, threads * sizeof(ulpsum_accumulator));
  if (r->grouping.kind == ULPSUM_WINDOWS)
    take_bytes(&sizes, (size_t)window_threads(r) * window_bytes(r));
  return sizes.used;
}

size_t ulpsum_scratch_bytes(const ulpsum_reduction *given, const ulpsum_options *options) {
  reduction r;
  return make_reduction(given, options, &r) || !r.kept.count ? 0 : scratch_bytes(&r);
}

ulpsum_status ulps_reduce_grouped(const reduction *r, void *results) {
  const size_t needed = scratch_bytes(r);
  void *scratch = r->grouping.scratch;
  ulpsum_status status = scratch ? check_scratch(&r->grouping, needed) : ULPSUM_OK;
  if (status)
    return status;
  if (!scratch && needed && !(scratch = malloc(needed)))
    return ULPSUM_NO_MEMORY;
  const uint64_t modes = enter_default_modes();
  if (has_groups(r->grouping.kind))
    status = reduce_groups(r, results, scratch);
  else if (r->outputs)
    (r->grouping.kind == ULPSUM_PREFIXES ? ulps_kernels()->prefixes : ulps_kernels()->windows)(r, results,
                                                                                               scratch);
  restore_modes(modes);
  if (!r->grouping.scratch)
    free(scratch);
  return status;
}
