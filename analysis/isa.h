// Chooses among the builds of a file for each instruction set, as the library does for its kernels.
#pragma once

#include <string.h>

#include "ulpsum.h"

// Of name_baseline, name_avx2 and name_avx512, the address of the one for this processor.
#ifdef __x86_64__
#define WIDEST(name)                                                                                         \
  (!strcmp(ulpsum_instruction_set(), "avx512") ? &name##_avx512                                              \
   : !strcmp(ulpsum_instruction_set(), "avx2") ? &name##_avx2                                                \
                                               : &name##_baseline)
#else
#define WIDEST(name) (&name##_baseline)
#endif

// For a type named `kind` with an instance for each instruction set, defines kind_here().
#define PER_INSTRUCTION_SET(kind)                                                                            \
  extern const kind kind##_baseline, kind##_avx2, kind##_avx512;                                             \
  static inline const kind *kind##_here(void) {                                                              \
    static const kind *_Atomic chosen;                                                                       \
    if (!chosen)                                                                                             \
      chosen = WIDEST(kind);                                                                                 \
    return chosen;                                                                                           \
  }
