// Chooses among the builds of a file for each instruction set, as the library does for its kernels.
#pragma once

#include <string.h>

#include "ulpsum.h"

// For a type named `kind` with the instances kind_baseline, kind_avx2 and kind_avx512, defines kind_here().
#ifdef __x86_64__
#define PER_INSTRUCTION_SET(kind)                                                                            \
  extern const kind kind##_baseline, kind##_avx2, kind##_avx512;                                             \
  static inline const kind *kind##_here(void) {                                                              \
    static const kind *_Atomic chosen;                                                                       \
    if (!chosen)                                                                                             \
      chosen = !strcmp(ulpsum_instruction_set(), "avx512") ? &kind##_avx512                                  \
               : !strcmp(ulpsum_instruction_set(), "avx2") ? &kind##_avx2                                    \
                                                           : &kind##_baseline;                               \
    return chosen;                                                                                           \
  }
#else
#define PER_INSTRUCTION_SET(kind)                                                                            \
  extern const kind kind##_baseline;                                                                         \
  static inline const kind *kind##_here(void) { return &kind##_baseline; }
#endif
