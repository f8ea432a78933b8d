// The exact sum's inner loop, compiled once per instruction set.
#include "kernels/cpu/blocks.h"

exact_kernel FOR_ISA(ulps_exact);

void FOR_ISA(ulps_exact)(tally *total, const void *x, size_t n, ulpsum_type type) {
  bins storage, *table = n >= MIN_BINNED_VALUES ? &storage : NULL;
  storage.in_use = false;
  WITH_TYPE(type, add_blocks(total, table, x, n, should_prefetch(n * type_bytes(TYPE)), TYPE));
  empty_bins(&storage, total->sum);
}
