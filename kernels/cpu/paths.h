// Which ways through the exact kernels have been taken, so that tests can tell that each shortcut runs, and
// that each fallback does.
#pragma once

#include "algorithms/portable.h"

typedef enum {
  PATH_COMPACT,   // plain additions, proved exact by the values' range
  PATH_UNFLAGGED, // or by the inexact flag
  PATH_FLOAT_FOLDS,
  PATH_FOLDS,
  PATH_TRUNCATED,
  PATH_SECOND_FOLD, // another pass, after a near miss
  PATH_BINS,
  PATH_SWEEP,
  PATH_ZEROS,
  PATH_OTHER_SHIFT,
  PATH_FULL_PASS, // an enclosure did not certify its result
  PATH_PANELS,
  PATH_RESULT_ALONE, // a panel's enclosure did not
  PATH_SPLIT_BATCH,  // plain additions to cells, under the inexact flag
  PATH_BATCH_UNDONE, // which showed that one rounded
  PATH_RECOUNT       // nor did that of a group, a prefix or a window
} path;

extern _Atomic unsigned ulps_paths_taken __attribute__((visibility("hidden")));

// It is written only once, so that threads do not fight over it.
INLINE void note_path(path taken) {
  if (!(ulps_paths_taken >> taken & 1))
    ulps_paths_taken |= 1u << taken;
}
