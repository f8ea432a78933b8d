// The passes for groups, and the scratch memory through which they talk.
//
// One line of keys is *scattered* to cells. Anything else takes each group's *members* from a list, which a
// sort makes from keys. Either way, unsure results are marked, and are then counted from such lists.
#pragma once

#include "algorithms/exact/cells.h"
#include "kernels/cuda/exact/passes.cuh"
#include "kernels/cuda/loads.cuh"

// A result's *number* is its group times the count of lines, plus its line.
struct Progress {
  unsigned is_bad;    // a key or an offset is
  unsigned is_unsure; // some result is marked
};

// A bit for each result. Neighbours are in different words, so that they are counted by different threads.
struct Marks {
  Progress *progress;
  unsigned *words;
  size_t word_count;

  __device__ void set(size_t number) const {
    atomicOr(words + number % word_count, 1u << number / word_count);
    progress->is_unsure = 1;
  }

  // For numbers below 2^32, whose division is quicker.
  __device__ bool has(unsigned number) const {
    return words[number % (unsigned)word_count] >> number / (unsigned)word_count & 1;
  }
};

// The last group that begins at or before that member, or else the first. Precondition: there is a group.
__device__ inline size_t group_of_member(const reduction &r, size_t member) {
  size_t low = 0;
  for (size_t high = r.outputs; high - low > 1;) {
    const size_t middle = (low + high) / 2;
    (integer_at(r.offsets, middle) <= member ? low : high) = middle;
  }
  return low;
}

// Writes a sure result, or marks it.
__device__ inline void finish_group(const reduction &r, formula f, enclosed_totals t, double n, void *results,
                                    size_t index, Marks marks, size_t number) {
  if (r.grouping.adds_to_results) {
    t.sum = enclose_addition(t.sum, value_of_any(load_bits(results, index, f.result), f.result));
    n++;
  }
  truth sure;
  const double value = certify_statistic(t, n, f, &sure);
  if (sure)
    store_result(results, index, f.result, value);
  else
    marks.set(number);
}

struct Lists {
  unsigned *offsets, *ranks, *order;
  void *scan_memory;
  size_t scan_bytes;
};

// A longer group is cut into pieces, which meet in a cell.
constexpr size_t PIECE_MEMBERS = 256;

// Each of these does nothing once a key or an offset is known to be bad.
ulpsum_status ulps_cuda_scatter(const Call &call, const reduction &r, cell_table table, Marks marks);

// Lists the members of all groups, or of the marked ones if there are any. The offsets start as zeros.
ulpsum_status ulps_cuda_list_members(const Call &call, const reduction &r, Lists lists, Marks marks,
                                     bool only_marked);
ulpsum_status ulps_cuda_size_scan(size_t groups, size_t *bytes);

// The table has `slots` cells for each line, for long groups.
ulpsum_status ulps_cuda_enclose_members(const Call &call, const reduction &r, cell_table table, size_t slots,
                                        Marks marks);
ulpsum_status ulps_cuda_count_marked(const Call &call, const reduction &r, Marks marks);
