// The table of methods, in the order of ulpsum_method. Everything else lists them from here.
//
// KERNEL(name) has a launch structure of its own: name_sum() on each device.
// STEP(name) is a compensated method, defined wholly by methods/name.h.
#pragma once

// clang-format off
#define METHODS(KERNEL, STEP) \
  KERNEL(exact)               \
  KERNEL(sequential)          \
  KERNEL(pairwise)            \
  STEP(kahan)                 \
  STEP(sum2)                  \
  KERNEL(tree)                \
  KERNEL(shuffle)             \
  KERNEL(atomic)
// clang-format on

#define METHOD_NUMBER_(name) METHOD_##name,
enum { METHODS(METHOD_NUMBER_, METHOD_NUMBER_) METHOD_COUNT };
