// How running sums are shared out: each line is cut into *segments*, and a thread walks each.
#pragma once

#include "algorithms/exact/prefixes.h"
#include "kernels/cuda/exact/passes.cuh"

struct Segments {
  size_t length, per_line, count;
  bool lines_across; // whether neighbouring threads take neighbouring lines

  // Segments are numbered line after line.
  __device__ size_t of_thread(size_t thread, size_t lines) const {
    return lines_across && per_line > 1 ? thread % lines * per_line + thread / lines : thread;
  }

  __device__ run at(const reduction &r, void *results, size_t number) const {
    const size_t line = per_line <= 1 ? number : number / per_line,
                 first = (number - line * per_line) * length;
    const position p = advance(position_in(r.kept, line), &r.summed.loop[0], first);
    return {r.first[THE_VALUES] + p.bytes[THE_VALUES],
            r.summed.loop[0].stride[THE_VALUES],
            (char *)results + (p.result + first * r.output_step) * type_bytes(r.finish.result),
            r.output_step,
            MIN(length, r.summed.count - first),
            r.type,
            r.finish.result};
  }
};

// The second pass, which mends the prefixes that are marked unsure. If lines have several segments, `digits`
// has room for those of each.
ulpsum_status ulps_cuda_count_prefixes(const Call &call, const reduction &r, Segments segments,
                                       int64_t *digits);

INLINE int digit_count(ulpsum_type t) { return digits_for(t, nullptr).length; }
