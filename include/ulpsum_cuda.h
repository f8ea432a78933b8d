// ulpsum on NVIDIA GPUs (sm_75 and later), with the same bits as ulpsum.h. Reference: docs/c.md.
//
// Data, results, accumulators and vectors are in device memory. Calls only queue work on the stream:
// they do not allocate or synchronise, and a CUDA graph can capture them.
#ifndef ULPSUM_CUDA_H
#define ULPSUM_CUDA_H

#include "ulpsum.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct CUstream_st *ulpsum_stream; // cudaStream_t

// Scratch memory for one stream at a time, on the device that was current when it was created.
// Each call leaves it ready for the next.
typedef struct ulpsum_workspace ulpsum_workspace;
ULPSUM_API ulpsum_status ulpsum_cuda_create(ulpsum_workspace **workspace);
ULPSUM_API void ulpsum_cuda_destroy(ulpsum_workspace *workspace);

// A workspace in the caller's device memory, which is aligned to 16 bytes and outlives it. This only
// queues its preparation on the stream, so a graph can capture that too.
ULPSUM_API size_t ulpsum_cuda_workspace_bytes(void);
ULPSUM_API ulpsum_status ulpsum_cuda_create_in(ulpsum_workspace **workspace, void *memory,
                                               ulpsum_stream stream);

// CUDA's own words for the last failure that a call on this thread reported.
ULPSUM_API const char *ulpsum_cuda_last_error(void);

ULPSUM_API ulpsum_status ulpsum_cuda_sum(const void *x, size_t n, ulpsum_type type,
                                         const ulpsum_options *options, void *result,
                                         ulpsum_workspace *workspace, ulpsum_stream stream);
ULPSUM_API ulpsum_status ulpsum_cuda_mean(const void *x, size_t n, ulpsum_type type,
                                          const ulpsum_options *options, void *result,
                                          ulpsum_workspace *workspace, ulpsum_stream stream);
ULPSUM_API ulpsum_status ulpsum_cuda_dot(const void *x, const void *y, size_t n, ulpsum_type type,
                                         const ulpsum_options *options, void *result,
                                         ulpsum_workspace *workspace, ulpsum_stream stream);
ULPSUM_API ulpsum_status ulpsum_cuda_dot_strided(const void *x, ptrdiff_t x_stride, const void *y,
                                                 ptrdiff_t y_stride, size_t n, ulpsum_type type,
                                                 const ulpsum_options *options, void *result,
                                                 ulpsum_workspace *workspace, ulpsum_stream stream);

// Descriptions, with their shapes and strides, are in host memory.
ULPSUM_API ulpsum_status ulpsum_cuda_reduce(const ulpsum_reduction *reduction, const ulpsum_options *options,
                                            void *results, ulpsum_workspace *workspace, ulpsum_stream stream);
// How much scratch that call's grouping needs, or 0 if its arguments are not valid.
ULPSUM_API size_t ulpsum_cuda_scratch_bytes(const ulpsum_reduction *reduction, const ulpsum_options *options);
ULPSUM_API ulpsum_status ulpsum_cuda_sum_axes(const ulpsum_array *array, uint64_t axes,
                                              const ulpsum_options *options, void *results,
                                              ulpsum_workspace *workspace, ulpsum_stream stream);
ULPSUM_API ulpsum_status ulpsum_cuda_mean_axes(const ulpsum_array *array, uint64_t axes,
                                               const ulpsum_options *options, void *results,
                                               ulpsum_workspace *workspace, ulpsum_stream stream);

// The exact accumulator. cudaMemset to zero empties it, and cudaMemcpy moves it to or from the host.
ULPSUM_API ulpsum_status ulpsum_cuda_add(ulpsum_accumulator *total, const void *x, size_t n, ulpsum_type type,
                                         ulpsum_workspace *workspace, ulpsum_stream stream);
ULPSUM_API ulpsum_status ulpsum_cuda_add_array(ulpsum_accumulator *total, const ulpsum_array *array,
                                               ulpsum_workspace *workspace, ulpsum_stream stream);
ULPSUM_API ulpsum_status ulpsum_cuda_add_reduction(ulpsum_accumulator *total,
                                                   const ulpsum_reduction *reduction,
                                                   ulpsum_workspace *workspace, ulpsum_stream stream);
ULPSUM_API ulpsum_status ulpsum_cuda_merge(ulpsum_accumulator *total, const ulpsum_accumulator *other,
                                           ulpsum_stream stream);
ULPSUM_API ulpsum_status ulpsum_cuda_round(const ulpsum_accumulator *total, ulpsum_type type, void *result,
                                           ulpsum_stream stream);
ULPSUM_API ulpsum_status ulpsum_cuda_export(const ulpsum_accumulator *total, int64_t *vector,
                                            ulpsum_stream stream);

// A malformed vector turns `total` into NaN, so that it cannot pass for a sum. `verdict`, in device
// memory, receives ULPSUM_OK or ULPSUM_BAD_VECTOR unless it is null.
ULPSUM_API ulpsum_status ulpsum_cuda_import(ulpsum_accumulator *total, const int64_t *vector,
                                            ulpsum_status *verdict, ulpsum_stream stream);

// Copy the moments to the host to merge, round or export them. Mixing squares with products makes them NaN.
ULPSUM_API ulpsum_status ulpsum_cuda_moments_add(ulpsum_moments *total, const ulpsum_reduction *reduction,
                                                 ulpsum_workspace *workspace, ulpsum_stream stream);

#ifdef __cplusplus
}
#endif
#endif
