// What ulpsum.h tells about methods, types and statuses.
#include "algorithms/bounds.h"
#include "algorithms/exact/statistics.h"
#include "kernels/api/plan.h"
#include "kernels/cpu/modes.h"

_Static_assert((int)METHOD_exact == ULPSUM_EXACT && (int)METHOD_atomic == ULPSUM_ATOMIC,
               "add new methods at the end of the table");

ulpsum_type ulpsum_result_type(ulpsum_type type, const ulpsum_options *options) {
  ulpsum_options plan;
  return make_plan(type, options, &plan) ? ULPSUM_DEFAULT : plan.result;
}

static __attribute__((noinline)) void find_bound(size_t n, const ulpsum_options *plan, double sum,
                                                 double magnitude, volatile double *bound) {
  *bound = n ? error_bound(n, plan, sum, magnitude) : 0;
}

double ulpsum_error_bound(size_t n, ulpsum_type type, const ulpsum_options *options, double sum,
                          double magnitude) {
  ulpsum_options plan;
  if (make_plan(type, options, &plan))
    return NAN;
  double bound;
  const uint64_t modes = enter_default_modes();
  find_bound(n, &plan, sum, magnitude, &bound);
  restore_modes(modes);
  return bound;
}

const char *ulpsum_method_name(ulpsum_method method) {
#define NAME(name) #name,
  static const char *const names[] = {METHODS(NAME, NAME)};
  return (unsigned)method < METHOD_COUNT ? names[method] : NULL;
}

const char *ulpsum_statistic_name(ulpsum_statistic statistic) { return statistic_row(statistic).name; }

const char *ulpsum_type_name(ulpsum_type type) {
  static const char *const names[] = {"f16", "bf16", "f32", "f64"};
  return type_is_valid(type) ? names[type - ULPSUM_F16] : NULL;
}

const char *ulpsum_status_message(ulpsum_status status) {
  switch (status) {
  case ULPSUM_OK: return "no error";
  case ULPSUM_NULL_POINTER: return "a required pointer is null";
  case ULPSUM_BAD_TYPE: return "the type is not f16, bf16, f32 or f64";
  case ULPSUM_BAD_METHOD: return "no such method";
  case ULPSUM_BAD_ACCUMULATOR: return "the accumulator must be f32 or f64, and as wide as the input";
  case ULPSUM_BAD_THREADS: return "the thread count is negative";
  case ULPSUM_BAD_TREE_SHAPE: return "tree needs 1 to 65536 blocks, and a power of two of threads up to 1024";
  case ULPSUM_BAD_VECTOR:
    return "the vector is not a sum of up to 2^30 exported accumulators of its kind, or another rank failed";
  case ULPSUM_BAD_AXES: return "the array has over 32 dimensions or too many values, or lacks a chosen axis";
  case ULPSUM_EXACT_ONLY: return "only the exact method can do this";
  case ULPSUM_TOO_LONG:
    return "too long for one call: the limits are 2^36 values on a GPU, 2^31 - 1 keys or groups, 28633115 "
           "MPI sums";
  case ULPSUM_NO_MEMORY: return "out of memory";
  case ULPSUM_NO_DEVICE: return "no usable NVIDIA GPU or driver";
  case ULPSUM_WRONG_DEVICE: return "the workspace belongs to another GPU than the current one";
  case ULPSUM_MISALIGNED: return "a device pointer is not aligned to its type";
  case ULPSUM_CUDA_FAILED: return "a CUDA call failed";
  case ULPSUM_MPI_FAILED: return "an MPI call failed";
  case ULPSUM_BAD_COMMUNICATOR: return "the communicator is null, or is an intercommunicator";
  case ULPSUM_COUNTS_DIFFER: return "the ranks gave different counts or types";
  case ULPSUM_BAD_STATISTIC: return "no such statistic";
  case ULPSUM_BAD_WEIGHTS:
    return "weights go with a sum or a mean, and their shape must broadcast to the values'";
  case ULPSUM_BAD_MASK: return "the mask's shape does not broadcast to the values'";
  case ULPSUM_BAD_DDOF: return "ddof is negative";
  case ULPSUM_OTHER_TERMS:
    return "the accumulator holds other terms than these: values, squares or weighted values";
  case ULPSUM_RESERVED_FIELD: return "a reserved field is not zero: start from a reduction of all zeros";
  case ULPSUM_BAD_GROUPING:
    return "a grouping takes one axis, and keys of 4 or 8 bytes; only a plain sum has prefixes or adds to "
           "results";
  case ULPSUM_BAD_KEY: return "a key is negative, or is not less than the number of groups";
  case ULPSUM_BAD_OFFSETS: return "the offsets are out of order, or lie outside the axis";
  case ULPSUM_BAD_WINDOW: return "the window is empty, or may lack more values than it has";
  case ULPSUM_BAD_SCRATCH: return "the scratch memory is missing, too small or not aligned to 16 bytes";
  case ULPSUM_CPU_ONLY: return "windows run only on the CPU: copy the values there";
  }
  return "unknown status";
}
