// Every method but exact, compiled once per accumulator type.
#include "algorithms/methods.h"
#include "kernels/cuda/methods/sequential.cuh"
#include "kernels/cuda/methods/tiled.cuh"
#include "kernels/cuda/methods/tree.cuh"

namespace {

#define NOTHING(name)
METHODS(NOTHING, DEFINE_COMPENSATED_SUM)

#define exact_sum nullptr // it has no order: see exact/
#define ROW(name) name##_sum,
ulpsum_status (*const sums[])(const Call &) = {METHODS(ROW, ROW)};

} // namespace

ulpsum_status PASTE(ulps_cuda_ordered, ACCUMULATOR_BITS)(const Call &call) {
  return call.n ? sums[call.plan.method](call) : sequential_sum(call); // which gives +0 for nothing
}
