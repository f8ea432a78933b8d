// Moves terms into lanes, and results out of them, where each lane is at a place of its own along some line.
#pragma once

#include "kernels/cpu/exact/panels.h"

// Where each lane's span starts: in which line, and how far along it.
typedef struct {
  position line[WIDTH];
  size_t first[WIDTH];
} lane_places;

// The part of [from, from + count) that lies within a line of n.
INLINE void clip(ptrdiff_t from, size_t count, size_t n, size_t *begin, size_t *end) {
  *begin = MIN((size_t)MAX(-from, 0), count);
  *end = MAX(MIN((size_t)MAX((ptrdiff_t)n - from, 0), count), *begin);
}

// Reads `count` terms for each lane, from `offset` after its first. Those outside the line do not count.
static void stage_anyhow(const reduction *r, const lane_places *lanes, ptrdiff_t offset, size_t count,
                         lane_terms *to) {
  const ptrdiff_t *stride = r->summed.loop[0].stride;
  memset(to, 0, count * sizeof *to);
  for (size_t l = 0; l < WIDTH; l++) {
    const ptrdiff_t from = (ptrdiff_t)lanes->first[l] + offset;
    size_t begin, end;
    clip(from, count, r->summed.count, &begin, &end);
    for (size_t i = 0; i < begin; i++)
      to[i].is_out[l] = -1;
    for (size_t i = end; i < count; i++)
      to[i].is_out[l] = -1;
#define OPERAND_AT(k, i) (r->first[k] + lanes->line[l].bytes[k] + (from + (ptrdiff_t)(i)) * stride[k])
    WITH_TYPE(r->type,
              for (size_t i = begin; i < end; i++) to[i].x[l] = load_one(OPERAND_AT(THE_VALUES, i), 0, TYPE));
    for (size_t i = begin; r->first[THE_WEIGHTS] && i < end; i++)
      to[i].weight[l] = load_one(OPERAND_AT(THE_WEIGHTS, i), 0, r->weight_type);
    for (size_t i = begin; r->first[THE_MASK] && i < end; i++)
      to[i].is_out[l] = -(int64_t) !*OPERAND_AT(THE_MASK, i);
  }
}

// Whether every lane has that many values, or results, side by side from there.
INLINE bool are_within(const reduction *r, const lane_places *lanes, ptrdiff_t offset, size_t count) {
  bool all = count >= WIDTH && r->output_step == 1;
  for (size_t l = 0; l < WIDTH; l++) {
    const ptrdiff_t from = (ptrdiff_t)lanes->first[l] + offset;
    all &= from >= 0 && (size_t)from + count <= r->summed.count;
  }
  return all;
}

// The last square may overlap the one before.
INLINE size_t square_at(size_t start, size_t count) { return MIN(start, count - WIDTH); }

INLINE void stage_squares(const reduction *r, const lane_places *lanes, ptrdiff_t offset, size_t count,
                          lane_terms *to, ulpsum_type t) {
  for (size_t start = 0; start < count; start += WIDTH) {
    const size_t i = square_at(start, count);
    real square[WIDTH];
    UNROLL
    for (size_t l = 0; l < WIDTH; l++)
      square[l] = load(r->first[THE_VALUES] + lanes->line[l].bytes[THE_VALUES],
                       lanes->first[l] + (size_t)offset + i, t);
    transpose(square);
    UNROLL
    for (size_t k = 0; k < WIDTH; k++) {
      to[i + k].x = square[k];
      to[i + k].is_out = (truth){0};
    }
  }
}

static void stage(const reduction *r, const lane_places *lanes, ptrdiff_t offset, size_t count,
                  lane_terms *to) {
  const bool is_bare =
      !r->first[THE_WEIGHTS] && !r->first[THE_MASK] && lies_together(r, THE_VALUES, r->summed.loop);
  if (is_bare && are_within(r, lanes, offset, count)) {
    WITH_TYPE(r->type, stage_squares(r, lanes, offset, count, to, TYPE));
  } else {
    stage_anyhow(r, lanes, offset, count, to);
  }
  for (size_t i = 0; r->skips_nan && i < count; i++)
    to[i].is_out |= is_nan(to[i].x);
}

static void write_squares(const reduction *r, void *results, const lane_places *lanes, size_t offset,
                          size_t count, const real *from) {
  for (size_t start = 0; start < count; start += WIDTH) {
    const size_t i = square_at(start, count);
    real square[WIDTH];
    memcpy(square, from + i, sizeof square);
    transpose(square);
    UNROLL
    for (size_t l = 0; l < WIDTH; l++)
      store(results, lanes->line[l].result + lanes->first[l] + offset + i, r->finish.result, square[l]);
  }
}

static void write_results(const reduction *r, void *results, const lane_places *lanes, size_t offset,
                          size_t count, const real *from) {
  const ulpsum_type t = r->finish.result;
  if (t >= ULPSUM_F32 && are_within(r, lanes, (ptrdiff_t)offset, count)) {
    write_squares(r, results, lanes, offset, count, from);
    return;
  }
  for (size_t l = 0; l < WIDTH; l++) {
    size_t begin, end;
    clip((ptrdiff_t)(lanes->first[l] + offset), count, r->summed.count, &begin, &end);
    const size_t step = r->output_step;
    const size_t first = lanes->line[l].result + (lanes->first[l] + offset) * step;
    WITH_TYPE(t, for (size_t i = 0; i < end; i++) store_marked(results, first + i * step, TYPE, from[i][l]));
  }
}
