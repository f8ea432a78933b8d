// Groups, one line at a time and one term at a time. Compiled once per instruction set, for its fused
// multiply-add, but on single numbers.
#undef VECTOR_HEADER
#include "kernels/cpu/exact/batches.h"
#include "kernels/cpu/exact/feed.h"
#include "kernels/cpu/exact/tallies.h"
#include "kernels/cpu/grouped.h"

enum {
  CACHED_TABLE_BYTES = 512 << 10,
  LONG_SEGMENT = 24 // values, from which one is quicker as a reduction of its own
};

INLINE double widened(uint64_t bits, ulpsum_type t) {
  return t < ULPSUM_F32 ? load_value(&bits, 0, t) : value_at(&bits, 0, t == ULPSUM_F64);
}

INLINE void add_raw_term(cell_table table, size_t i, const reduction *r, raw_term t, terms kind) {
  if (!term_counts(r, t))
    return;
  const double x = widened(t.x, r->type);
  const double factor = has_weights(kind) ? widened(t.weight, r->weight_type) : x;
  if (term_type(r) == ULPSUM_F64)
    add_to_table(table, i, x, factor, kind, true);
  else
    add_to_table(table, i, x, factor, kind, false);
}

// Writes the result if it is sure.
INLINE bool finish_group(const reduction *r, formula f, cell_table table, size_t i, void *results,
                         size_t index) {
  const double most = needs_counts(f) ? table.counts[i] : (double)r->summed.count + 1; // of its terms
  if (r->grouping.adds_to_results && is_untouched(table.sums, i))
    return true;
  if (r->grouping.adds_to_results)
    add_to_cell(table.sums, i, widened(load_bits(results, index, f.result), f.result), true);
  const enclosed_totals t = enclose_table_at(table, i, f.needs, most);
  // An exact pair is rounded by one addition.
  truth sure = f.above == THE_SUM && f.below == JUST_ONE && f.result == ULPSUM_F64 && t.sum.error == 0;
  const double value = sure ? t.sum.head + t.sum.tail : certify_statistic(t, most, f, &sure);
  if (sure && f.result == ULPSUM_F64 && !isnan(value))
    store_bits(results, index, ULPSUM_F64, double_bits(value));
  else if (sure && f.result == ULPSUM_F32 && !isnan(value))
    memcpy((char *)results + index * sizeof(float), &(float){(float)value}, sizeof(float));
  else if (sure)
    store_value(results, index, f.result, value);
  return sure;
}

// Groups whose members are listed.

typedef struct {
  const reduction *r;
  void *results;
} listed_job;

static __attribute__((noinline)) void reduce_segment(reduction *one, const reduction *r, group g,
                                                     void *results) {
  one->summed.count = one->summed.loop[0].length = g.end - g.begin;
  ulps_reduce_alone(one, member_at(r, g.origin, g.begin),
                    (char *)results + g.origin.result * type_bytes(r->finish.result));
}

static void reduce_listed(void *context, int part, size_t begin, size_t end) {
  (void)part;
  const listed_job *job = context;
  const reduction *r = job->r;
  reduction one = *r;
  one.threads = end - begin == r->kept.count * r->outputs ? r->threads : 1;
  double memory[8];
  const cell_table table = make_table(memory, r->finish, 1, true);
  position line = the_origin();
  for (size_t index = begin, number = begin % r->outputs; index < end; index++) {
    if (index == begin || !number)
      line = locate(the_origin(), &r->kept, index / r->outputs, 0);
    const group g = group_at(r, line, number);
    number = number + 1 < r->outputs ? number + 1 : 0;
    if (g.end - g.begin >= LONG_SEGMENT && !r->order && !r->grouping.adds_to_results) {
      reduce_segment(&one, r, g, job->results);
      continue;
    }
    clear_totals_at(table, 0, r->finish.needs);
    for (size_t j = g.begin; j < g.end; j++)
      add_raw_term(table, 0, r, load_term(r, member_at(r, g.origin, j)), r->finish.needs);
    if (!finish_group(r, r->finish, table, 0, job->results, g.origin.result))
      ulps_recount_group(r, g, job->results);
  }
}

// Groups by key.

typedef struct {
  const reduction *r;
  group_memory memory;
  position line;
  void *results;
  _Atomic bool has_bad_key, is_unsure;
} keyed_job;

static cell_table table_of(const keyed_job *job, int part) {
  return make_table(job->memory.tables + (size_t)part * job->memory.table_bytes, job->r->finish,
                    job->r->outputs, term_type(job->r) == ULPSUM_F64);
}

typedef struct {
  uint64_t operands[2][BUFFERED];
  uint32_t keys[BUFFERED];
} batch_buffers;

// Copies the terms that count, from `at` on, with their keys. False if any key is out of range.
static bool select_terms(const reduction *r, position at, batch *b, batch_buffers *to) {
  const ulpsum_type wide = default_accumulator(term_type(r));
  size_t kept = 0;
  bool are_good = true;
  for (size_t i = 0; i < b->n; i++) {
    const bool is_shown =
        !r->first[THE_MASK] || r->first[THE_MASK][advance(at, r->summed.loop, i).bytes[THE_MASK]];
    const uint64_t x = load_bits(b->x, i, wide);
    store_bits(to->operands[0], kept, wide, x);
    if (b->factors)
      store_bits(to->operands[1], kept, wide, load_bits(b->factors, i, wide));
    to->keys[kept] = (uint32_t)integer_at(b->keys, i);
    are_good &= integer_at(b->keys, i) < b->groups;
    kept += is_shown & !(r->skips_nan & bits_are_nan(x, wide));
  }
  *b = (batch){to->operands[0], to->operands[1], {to->keys, sizeof *to->keys}, kept,
               b->groups,       b->looks_ahead};
  return are_good;
}

static const void *as_floats_or_doubles(const reduction *r, int operand, position at, size_t n,
                                        void *buffer) {
  const ulpsum_type own = operand == THE_VALUES ? r->type : r->weight_type;
  const ulpsum_type wide = default_accumulator(term_type(r));
  const char *x = r->first[operand] + at.bytes[operand];
  const ptrdiff_t stride = r->summed.loop[0].stride[operand];
  if (own == wide)
    return together(buffer, x, stride, n, own);
  uint32_t narrow[BUFFERED];
  ulps_kernels()->widen(buffer, wide, together(narrow, x, stride, n, own), own, n);
  return buffer;
}

static void scatter_share(void *context, int part, size_t begin, size_t end) {
  keyed_job *job = context;
  const reduction *r = job->r;
  const cell_table table = table_of(job, part);
  for (size_t g = 0; g < r->outputs; g++)
    clear_totals_at(table, g, r->finish.needs);
  batch_buffers buffers;
  const bool are_doubles = term_type(r) == ULPSUM_F64;
  batch_way way = {are_doubles && r->finish.needs == VALUES && ulps_inexact_flag_works(), 0};
  for (size_t next = begin; next < end; next += BUFFERED) {
    const position at = advance(job->line, r->summed.loop, next);
    batch b = {.keys = r->grouping.keys, .n = MIN(end - next, BUFFERED), .groups = r->outputs};
    b.keys.data = (const char *)b.keys.data + next * (size_t)b.keys.bytes;
    b.looks_ahead = job->memory.table_bytes > CACHED_TABLE_BYTES;
    b.x = as_floats_or_doubles(r, THE_VALUES, at, b.n, buffers.operands[0]);
    if (r->first[THE_WEIGHTS])
      b.factors = as_floats_or_doubles(r, THE_WEIGHTS, at, b.n, buffers.operands[1]);
    if ((leaves_some_out(r) && !select_terms(r, at, &b, &buffers)) ||
        !add_batch(table, b, r->finish.needs, are_doubles, &way)) {
      job->has_bad_key = true;
      return;
    }
  }
}

INLINE void finish_range(keyed_job *job, formula f, size_t begin, size_t end) {
  const reduction *r = job->r;
  const cell_table table = table_of(job, 0);
  bool are_sure = true;
  for (int part = 1; part < job->memory.threads; part++)
    for (size_t g = begin; g < end; g++)
      merge_into_table(table, g, table_of(job, part), g, f.needs);
  for (size_t g = begin; g < end; g++) {
    const bool sure = finish_group(r, f, table, g, job->results, job->line.result + g * r->output_step);
    job->memory.is_unsure[g] = !sure;
    are_sure &= sure;
  }
  if (!are_sure)
    job->is_unsure = true;
}

static void finish_share(void *context, int part, size_t begin, size_t end) {
  (void)part;
  keyed_job *job = context;
  const formula f = job->r->finish;
  if (f.above == THE_SUM && f.below == JUST_ONE)
    finish_range(job, sum_formula(JUST_ONE, f.result), begin, end);
  else
    finish_range(job, f, begin, end);
}

static void recount_share(void *context, int part, size_t begin, size_t end) {
  (void)part;
  const keyed_job *job = context;
  for (size_t g = begin; g < end; g++)
    if (job->memory.is_unsure[g])
      ulps_recount_group(job->r, group_at(job->r, job->line, g), job->results);
}

scatter_kernel FOR_ISA(ulps_scatter);

ulpsum_status FOR_ISA(ulps_scatter)(const reduction *given, void *results, void *scratch) {
  reduction r = *given;
  keyed_job job = {&r, ulps_plan_groups(&r, &(arena){scratch, 0}), the_origin(), results, false, false};
  const int threads = job.memory.threads;
  if (!threads) {
    const size_t count = r.kept.count * r.outputs;
    const int team = threads_for_lines(&r, r.kept.count);
    if (count)
      ulps_in_parallel(count >= 4 * (size_t)team ? team : 1, count, reduce_listed,
                       &(listed_job){&r, results});
    return ULPSUM_OK;
  }
  for (size_t line = 0; line < r.kept.count; line++) {
    job.line = locate(the_origin(), &r.kept, line, 0);
    job.is_unsure = false;
    ulps_in_parallel(threads, r.summed.count, scatter_share, &job);
    if (job.has_bad_key)
      return ULPSUM_BAD_KEY;
    ulps_in_parallel(threads, r.outputs, finish_share, &job);
    if (job.is_unsure) {
      ulps_list_members(&r, &job.memory, job.memory.is_unsure);
      ulps_in_parallel(threads, r.outputs, recount_share, &job);
    }
  }
  return ULPSUM_OK;
}
