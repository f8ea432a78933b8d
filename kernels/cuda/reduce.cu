// The reductions of ulpsum_cuda.h: their checks, and the choice of passes.
#include "kernels/cuda/calls.cuh"
#include "kernels/cuda/exact/passes.cuh"

namespace {

ulpsum_status check_operands(const reduction &r) {
  for (int k = THE_VALUES; k <= THE_WEIGHTS; k++) {
    uintptr_t all = (uintptr_t)r.first[k];
    for (const walk *w : {&r.kept, &r.summed})
      for (int d = 0; d < w->dims; d++)
        all |= w->loop[d].stride[k];
    if (all % operand_bytes(&r, k) && r.summed.count)
      return ULPSUM_MISALIGNED;
  }
  return r.summed.count > MAX_VALUES ? ULPSUM_TOO_LONG : ULPSUM_OK;
}

bool is_one_array(const reduction &r) {
  return r.kept.count == 1 && is_plain(&r) && r.summed.dims == 1 &&
         lies_together(&r, THE_VALUES, &r.summed.loop[0]);
}

bool is_one_dot(const reduction &r) {
  return r.kept.count == 1 && r.finish.needs == PRODUCTS && !leaves_some_out(&r) && r.summed.dims == 1 &&
         r.type == r.weight_type;
}

// A narrow type's chains are too coarse for a result in f64, unless they are exact, as short plain sums are.
bool outgrows_its_type(const reduction &r) {
  return r.finish.result == ULPSUM_F64 && term_type(&r) != ULPSUM_F64;
}

// Whether the kernels that are built for one type can take it.
bool is_of_one_type(const reduction &r) {
  return !r.first[THE_MASK] && r.type == r.weight_type && !outgrows_its_type(r);
}

bool is_capturing(cudaStream_t stream) {
  cudaStreamCaptureStatus status = cudaStreamCaptureStatusNone;
  return stream && !cudaStreamIsCapturing(stream, &status) && status == cudaStreamCaptureStatusActive;
}

// Counting is one launch and never needs a second try, so a sum or a dot product takes that wherever it keeps
// up.
bool pays_to_enclose(const reduction &r, card_speed speed, cudaStream_t stream) {
  if (!r.summed.count || r.kept.count > 1)
    return r.summed.count;
  if (!speed.has_fast_doubles || (!is_plain(&r) && !is_one_dot(r)))
    return speed.has_fast_doubles;
  if (outgrows_its_type(r))
    return false;
  const size_t bytes = r.summed.count * type_bytes(r.type);
  if (bytes >= speed.long_bytes)
    return is_one_dot(r) || speed.bytes_per_cycle > COUNTED_BYTES_PER_CYCLE[r.type];
  return bytes >= GRAPH_BYTES && ulps_cuda_is_whole(r) && (bytes >= STREAM_BYTES || is_capturing(stream));
}

ulpsum_status enclose(const Call &call, const reduction &r, unsigned *shares) {
  if (is_of_one_type(r) && ulps_cuda_is_whole(r))
    return ulps_cuda_enclose_whole(call, r, shares);
  if (is_plain(&r))
    return ulps_cuda_enclose_plain(call, r);
  if (!is_of_one_type(r) || r.summed.dims > 1)
    return ulps_cuda_enclose_any(call, r);
  return r.first[THE_WEIGHTS] ? ulps_cuda_enclose_pairs(call, r) : ulps_cuda_enclose_statistics(call, r);
}

ulpsum_status count(const Call &call, const reduction &r, Destination to) {
  if (is_one_array(r))
    return ulps_cuda_count_values(call, r, to);
  if (is_one_dot(r))
    return ulps_cuda_count_products(call, r, to);
  return to.only_unsure && !to.shares && ulps_cuda_fits_a_thread(r) ? ulps_cuda_count_in_threads(call, r)
                                                                    : ulps_cuda_count_results(call, r, to);
}

// The results may be an accumulator, which `to` then names too.
ulpsum_status run(const reduction &r, Destination to, ulpsum_workspace *workspace, cudaStream_t stream) {
  Call call = {};
  call.result = to.results;
  call.workspace = workspace;
  call.stream = stream;
  ulpsum_status status = check_operands(r);
  if (!status)
    status = check_pointer(to.results, to.total ? alignof(ulpsum_accumulator) : type_bytes(r.finish.result));
  if (!status)
    status = check_workspace(workspace);
  to.only_unsure = !status && !to.total && pays_to_enclose(r, workspace->speed, stream);
  if (to.only_unsure)
    status = enclose(call, r, &to.shares);
  return status ? status : count(call, r, to);
}

ulpsum_status run_flat(const void *x, size_t n, ulpsum_type type, quantity below,
                       const ulpsum_options *options, Destination to, ulpsum_workspace *workspace,
                       cudaStream_t stream) {
  ulpsum_options plan;
  if (const ulpsum_status status = n && !x ? ULPSUM_NULL_POINTER : make_exact_plan(type, options, &plan))
    return status;
  reduction r;
  make_flat_reduction(&r, x, nullptr, n, type, sum_formula(below, plan.result), 0);
  return run(r, to, workspace, stream);
}

ulpsum_status run_grouping(const Call &call, const reduction &r, arena *scratch) {
  if (r.grouping.kind == ULPSUM_WINDOWS)
    return ULPSUM_CPU_ONLY;
  return (has_groups(r.grouping.kind) ? ulps_cuda_reduce_groups : ulps_cuda_sum_prefixes)(call, r, scratch);
}

ulpsum_status check_grouping_memory(const reduction &r) {
  const ulpsum_grouping &g = r.grouping;
  if (has_groups(g.kind) &&
      ((uintptr_t)g.keys.data % g.keys.bytes || (uintptr_t)g.verdict % sizeof *g.verdict))
    return ULPSUM_MISALIGNED;
  arena sizes = {};
  const ulpsum_status status = run_grouping({}, r, &sizes);
  return status ? status : check_scratch(&g, sizes.used);
}

ulpsum_status run_grouped(const reduction &r, void *results, ulpsum_workspace *workspace,
                          cudaStream_t stream) {
  Call call = {};
  call.result = results;
  call.workspace = workspace;
  call.stream = stream;
  ulpsum_status status = check_operands(r);
  if (!status && r.outputs)
    status = check_pointer(results, type_bytes(r.finish.result));
  if (!status)
    status = check_workspace(workspace);
  if (!status)
    status = check_grouping_memory(r);
  arena scratch = {(char *)r.grouping.scratch, 0};
  return status ? status : run_grouping(call, r, &scratch);
}

Destination rounded(void *results) { return {false, results, nullptr, nullptr}; }

} // namespace

ulpsum_status ulpsum_cuda_reduce(const ulpsum_reduction *given, const ulpsum_options *options, void *results,
                                 ulpsum_workspace *workspace, ulpsum_stream stream) {
  reduction r;
  const ulpsum_status status = make_reduction(given, options, &r);
  if (status || !r.kept.count)
    return status || !has_groups(r.grouping.kind) || !r.grouping.verdict
               ? status
               : ulps_cuda_status(cudaMemsetAsync(r.grouping.verdict, 0, sizeof status, stream));
  return r.grouping.kind ? run_grouped(r, results, workspace, stream)
                         : run(r, rounded(results), workspace, stream);
}

size_t ulpsum_cuda_scratch_bytes(const ulpsum_reduction *given, const ulpsum_options *options) {
  reduction r;
  arena sizes = {};
  const bool needs_some = !make_reduction(given, options, &r) && r.grouping.kind && r.kept.count;
  return needs_some && !run_grouping({}, r, &sizes) ? sizes.used : 0;
}

ulpsum_status ulpsum_cuda_sum(const void *x, size_t n, ulpsum_type type, const ulpsum_options *options,
                              void *result, ulpsum_workspace *workspace, ulpsum_stream stream) {
  if (!options || options->method == ULPSUM_EXACT)
    return run_flat(x, n, type, JUST_ONE, options, rounded(result), workspace, stream);
  Call call = {x, n, type, {}, result, workspace, stream};
  if (const ulpsum_status status = check_call(call, options))
    return status;
  return call.plan.accumulator == ULPSUM_F64 ? ulps_cuda_ordered64(call) : ulps_cuda_ordered32(call);
}

ulpsum_status ulpsum_cuda_mean(const void *x, size_t n, ulpsum_type type, const ulpsum_options *options,
                               void *result, ulpsum_workspace *workspace, ulpsum_stream stream) {
  return run_flat(x, n, type, THE_COUNT, options, rounded(result), workspace, stream);
}

ulpsum_status ulpsum_cuda_dot_strided(const void *x, ptrdiff_t x_stride, const void *y, ptrdiff_t y_stride,
                                      size_t n, ulpsum_type type, const ulpsum_options *options, void *result,
                                      ulpsum_workspace *workspace, ulpsum_stream stream) {
  ulpsum_options plan;
  if (const ulpsum_status status =
          n && !(x && y) ? ULPSUM_NULL_POINTER : make_exact_plan(type, options, &plan))
    return status;
  reduction r;
  make_dot_reduction(&r, x, x_stride, y, y_stride, n, type, &plan);
  return run(r, rounded(result), workspace, stream);
}

ulpsum_status ulpsum_cuda_dot(const void *x, const void *y, size_t n, ulpsum_type type,
                              const ulpsum_options *options, void *result, ulpsum_workspace *workspace,
                              ulpsum_stream stream) {
  const ptrdiff_t stride = (ptrdiff_t)type_bytes(type);
  return ulpsum_cuda_dot_strided(x, stride, y, stride, n, type, options, result, workspace, stream);
}

ulpsum_status ulpsum_cuda_sum_axes(const ulpsum_array *array, uint64_t axes, const ulpsum_options *options,
                                   void *results, ulpsum_workspace *workspace, ulpsum_stream stream) {
  const ulpsum_reduction given = describe(ULPSUM_SUM, array, axes);
  return ulpsum_cuda_reduce(&given, options, results, workspace, stream);
}

ulpsum_status ulpsum_cuda_mean_axes(const ulpsum_array *array, uint64_t axes, const ulpsum_options *options,
                                    void *results, ulpsum_workspace *workspace, ulpsum_stream stream) {
  const ulpsum_reduction given = describe(ULPSUM_MEAN, array, axes);
  return ulpsum_cuda_reduce(&given, options, results, workspace, stream);
}

ulpsum_status ulpsum_cuda_add(ulpsum_accumulator *total, const void *x, size_t n, ulpsum_type type,
                              ulpsum_workspace *workspace, ulpsum_stream stream) {
  return run_flat(x, n, type, JUST_ONE, nullptr, {false, total, total, nullptr}, workspace, stream);
}

ulpsum_status ulpsum_cuda_add_array(ulpsum_accumulator *total, const ulpsum_array *array,
                                    ulpsum_workspace *workspace, ulpsum_stream stream) {
  const ulpsum_reduction given = describe(ULPSUM_SUM, array, ULPSUM_ALL_AXES);
  return ulpsum_cuda_add_reduction(total, &given, workspace, stream);
}

ulpsum_status ulpsum_cuda_add_reduction(ulpsum_accumulator *total, const ulpsum_reduction *given,
                                        ulpsum_workspace *workspace, ulpsum_stream stream) {
  reduction r;
  const ulpsum_status status = make_accumulation(given, false, nullptr, &r);
  return status ? status : run(r, {false, total, total, nullptr}, workspace, stream);
}

ulpsum_status ulpsum_cuda_moments_add(ulpsum_moments *total, const ulpsum_reduction *given,
                                      ulpsum_workspace *workspace, ulpsum_stream stream) {
  reduction r;
  const ulpsum_status status = total ? make_accumulation(given, true, nullptr, &r) : ULPSUM_NULL_POINTER;
  return status ? status : run(r, {false, total, &total->sum, total}, workspace, stream);
}
