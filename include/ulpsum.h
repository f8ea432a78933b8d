// ulpsum: floating-point sums with the same bits on every CPU and GPU. Reference: docs/c.md.
//
// Every function may be called from many threads at once and after fork(). None depends on the caller's
// rounding, flush and trap modes. None prints or exits, but the OpenMP runtime does both if the system
// refuses it a thread; a call with options.threads = 1 starts none.
#ifndef ULPSUM_H
#define ULPSUM_H

#include <stddef.h>
#include <stdint.h>

#define ULPSUM_VERSION "0.2.0"
#define ULPSUM_API __attribute__((visibility("default")))

#ifdef __cplusplus
extern "C" {
#endif

typedef enum { ULPSUM_DEFAULT, ULPSUM_F16, ULPSUM_BF16, ULPSUM_F32, ULPSUM_F64 } ulpsum_type;

// A method is an order of additions. docs/methods.md states each order and its error bound.
typedef enum {
  ULPSUM_EXACT,
  ULPSUM_SEQUENTIAL,
  ULPSUM_PAIRWISE,
  ULPSUM_KAHAN,
  ULPSUM_SUM2,
  ULPSUM_TREE,
  ULPSUM_SHUFFLE,
  ULPSUM_ATOMIC
} ulpsum_method;

typedef enum {
  ULPSUM_OK,
  ULPSUM_NULL_POINTER,
  ULPSUM_BAD_TYPE,
  ULPSUM_BAD_METHOD,
  ULPSUM_BAD_ACCUMULATOR,
  ULPSUM_BAD_THREADS,
  ULPSUM_BAD_TREE_SHAPE,
  ULPSUM_BAD_VECTOR,
  ULPSUM_BAD_AXES,
  ULPSUM_EXACT_ONLY,
  ULPSUM_TOO_LONG,
  ULPSUM_NO_MEMORY,
  ULPSUM_NO_DEVICE,
  ULPSUM_WRONG_DEVICE,
  ULPSUM_MISALIGNED,
  ULPSUM_CUDA_FAILED,
  ULPSUM_MPI_FAILED,
  ULPSUM_BAD_COMMUNICATOR,
  ULPSUM_COUNTS_DIFFER,
  ULPSUM_BAD_STATISTIC,
  ULPSUM_BAD_WEIGHTS,
  ULPSUM_BAD_MASK,
  ULPSUM_BAD_DDOF,
  ULPSUM_OTHER_TERMS,
  ULPSUM_RESERVED_FIELD,
  ULPSUM_BAD_GROUPING,
  ULPSUM_BAD_KEY,
  ULPSUM_BAD_OFFSETS,
  ULPSUM_BAD_WINDOW,
  ULPSUM_BAD_SCRATCH,
  ULPSUM_CPU_ONLY
} ulpsum_status;

// A zero field, or a null pointer for the whole struct, means the default.
typedef struct {
  ulpsum_method method;    // ULPSUM_EXACT
  ulpsum_type accumulator; // f32, or f64 for f64 input
  ulpsum_type result;      // the accumulator's type
  int threads;             // CPU threads at most: OpenMP's setting. It never changes the bits
  int tree_blocks;         // for ULPSUM_TREE, 1 to 65536: 1024
  int tree_threads;        // for ULPSUM_TREE, a power of two up to 1024: 256
} ulpsum_options;

// The correctly rounded sum. A null x with n > 0 gives NaN.
ULPSUM_API double ulpsum_f64(const double *x, size_t n);
ULPSUM_API float ulpsum_f32(const float *x, size_t n);

// Sums n values of `type` and writes one value of ulpsum_result_type(type, options) to `result`.
ULPSUM_API ulpsum_status ulpsum_sum(const void *x, size_t n, ulpsum_type type, const ulpsum_options *options,
                                    void *result);

// The functions from here to ulpsum_reduce are exact, and refuse any other method.
// The mean of nothing is NaN. Products are exact too, even where one alone would overflow or underflow.
ULPSUM_API ulpsum_status ulpsum_mean(const void *x, size_t n, ulpsum_type type, const ulpsum_options *options,
                                     void *result);
ULPSUM_API ulpsum_status ulpsum_dot(const void *x, const void *y, size_t n, ulpsum_type type,
                                    const ulpsum_options *options, void *result);

// Strides are in bytes, and may be zero or negative.
ULPSUM_API ulpsum_status ulpsum_dot_strided(const void *x, ptrdiff_t x_stride, const void *y,
                                            ptrdiff_t y_stride, size_t n, ulpsum_type type,
                                            const ulpsum_options *options, void *result);

#define ULPSUM_MAX_DIMS 32
typedef struct {
  const void *data;
  ulpsum_type type;
  int dims;
  const size_t *shape;
  const ptrdiff_t *strides; // in bytes; null for row-major
} ulpsum_array;

// Bit d of `axes` asks to reduce along axis d. The results are row-major over the other axes, and must
// not overlap the array.
#define ULPSUM_ALL_AXES UINT64_MAX
ULPSUM_API ulpsum_status ulpsum_sum_axes(const ulpsum_array *array, uint64_t axes,
                                         const ulpsum_options *options, void *results);
ULPSUM_API ulpsum_status ulpsum_mean_axes(const ulpsum_array *array, uint64_t axes,
                                          const ulpsum_options *options, void *results);

typedef enum { ULPSUM_SUM, ULPSUM_MEAN, ULPSUM_VAR, ULPSUM_STD, ULPSUM_NORM } ulpsum_statistic;

typedef enum {
  ULPSUM_WHOLE,    // one result from the whole of the chosen axes
  ULPSUM_KEYS,     // one for each group, of the values that have its key
  ULPSUM_SEGMENTS, // one for each group, of the values from its offset up to the next
  ULPSUM_PREFIXES, // one for each value: the sum up to there, with no mask, weights or skipping
  ULPSUM_WINDOWS   // one for each value, of the window that ends there. Not on a GPU
} ulpsum_grouping_kind;

// int32_t or int64_t, side by side.
typedef struct {
  const void *data;
  int bytes; // of each
} ulpsum_integers;

// Every kind but the first works along one axis, which the results keep.
#define ULPSUM_MAX_KEYS INT32_MAX // and as many groups
typedef struct {
  ulpsum_grouping_kind kind;
  size_t groups;
  ulpsum_integers keys; // one in [0, groups) for each place along the axis; or groups + 1 offsets in order
  int adds_to_results;  // if not 0, each group's sum starts from its result's old value
  size_t window;        // its length,
  size_t may_lack;      // and by how many the values that count may fall short of that, or else it gives NaN

  // Working memory, aligned to 16 bytes. A CPU allocates its own if this is null.
  void *scratch;
  size_t scratch_bytes;
  // A GPU writes ULPSUM_OK, ULPSUM_BAD_KEY or ULPSUM_BAD_OFFSETS to this device memory. If it is null, bad
  // keys or offsets turn every result into NaN. Otherwise they change nothing, as on a CPU.
  ulpsum_status *verdict;
} ulpsum_grouping;

// Any correctly rounded reduction. Start from all zeros, and set the fields that you need.
typedef struct {
  ulpsum_statistic statistic;
  ulpsum_array values;
  uint64_t axes;
  // These two are absent if their data is null. Their shapes are broadcast to that of the values, as in
  // NumPy.
  ulpsum_array weights; // for a sum, which is then a dot product, or a mean
  ulpsum_array mask;    // of bytes, whatever its type: a value counts if its byte is not 0
  int skip_nan;         // if not 0, values that are NaN do not count
  int ddof;             // a variance is divided by the count less this
  ulpsum_grouping grouping;
  uint64_t reserved[16]; // for later releases: keep it zero
} ulpsum_reduction;

// Results are f64 if the values or the weights are, and otherwise f32, unless the options say otherwise.
// A mean or a variance of too few values is NaN, and so is a mean whose weights add up to 0.
ULPSUM_API ulpsum_status ulpsum_reduce(const ulpsum_reduction *reduction, const ulpsum_options *options,
                                       void *results);

// How much working memory that call needs, or 0 if its arguments are not valid.
ULPSUM_API size_t ulpsum_scratch_bytes(const ulpsum_reduction *reduction, const ulpsum_options *options);

// The type that a call writes, or ULPSUM_DEFAULT if the arguments are not valid.
ULPSUM_API ulpsum_type ulpsum_result_type(ulpsum_type type, const ulpsum_options *options);

// A bound on |result - true sum| for n values whose sum is `sum` and whose absolute values sum to
// `magnitude`, provided nothing overflows. NaN if the arguments are not valid.
ULPSUM_API double ulpsum_error_bound(size_t n, ulpsum_type type, const ulpsum_options *options, double sum,
                                     double magnitude);

// Names are null past the last, so a loop can list them.
ULPSUM_API const char *ulpsum_statistic_name(ulpsum_statistic statistic);
ULPSUM_API const char *ulpsum_method_name(ulpsum_method method);
ULPSUM_API const char *ulpsum_type_name(ulpsum_type type);
ULPSUM_API const char *ulpsum_status_message(ulpsum_status status);

// The instruction set in use: "avx512", "avx2" or "baseline" (SSE2 or Neon).
ULPSUM_API const char *ulpsum_instruction_set(void);

// An exact running sum of values of any types. All zero bytes is the empty sum. The fields are
// private; to store or send one, export it.
#define ULPSUM_DIGITS 68
typedef struct {
  uint64_t count;
  uint32_t seen, load;
  int64_t digit[ULPSUM_DIGITS];
} ulpsum_accumulator;

ULPSUM_API ulpsum_status ulpsum_add(ulpsum_accumulator *total, const void *x, size_t n, ulpsum_type type,
                                    const ulpsum_options *options);
ULPSUM_API ulpsum_status ulpsum_add_array(ulpsum_accumulator *total, const ulpsum_array *array,
                                          const ulpsum_options *options);
// Adds the values that count. Only the reduction's values, mask and skip_nan are read, and it has no weights.
ULPSUM_API ulpsum_status ulpsum_add_reduction(ulpsum_accumulator *total, const ulpsum_reduction *reduction,
                                              const ulpsum_options *options);
ULPSUM_API void ulpsum_add_value(ulpsum_accumulator *total, double x);
ULPSUM_API void ulpsum_merge(ulpsum_accumulator *total, const ulpsum_accumulator *other);
ULPSUM_API uint64_t ulpsum_count(const ulpsum_accumulator *total);
ULPSUM_API ulpsum_status ulpsum_round(const ulpsum_accumulator *total, ulpsum_type type, void *result);
ULPSUM_API ulpsum_status ulpsum_round_mean(const ulpsum_accumulator *total, ulpsum_type type, void *result);

// Adding exported vectors element by element merges their accumulators. Up to ULPSUM_VECTOR_ADDS
// may be added before the result must be imported. docs/vector.md has the format.
#define ULPSUM_VECTOR_LENGTH 75
#define ULPSUM_VECTOR_ADDS (1 << 30)
ULPSUM_API void ulpsum_export(const ulpsum_accumulator *total, int64_t vector[ULPSUM_VECTOR_LENGTH]);
ULPSUM_API ulpsum_status ulpsum_import(ulpsum_accumulator *total, const int64_t vector[ULPSUM_VECTOR_LENGTH]);

// An accumulator for loops: it gathers single values, and adds them in batches. All zero bytes is the empty
// sum, and the fields are private.
#define ULPSUM_BATCH 1024
typedef struct {
  ulpsum_accumulator total;
  size_t waiting;
  double batch[ULPSUM_BATCH];
} ulpsum_adder;

// Returns the adder's own accumulator, which then holds every value so far.
ULPSUM_API ulpsum_accumulator *ulpsum_flush(ulpsum_adder *adder);
// The correctly rounded sum so far.
ULPSUM_API double ulpsum_adder_f64(ulpsum_adder *adder);

// For `sum += x`. It does no arithmetic itself, so the caller's compiler flags cannot spoil it.
static inline void ulpsum_push(ulpsum_adder *adder, double x) {
  const size_t place = adder->waiting;
  adder->batch[place] = x;
  adder->waiting = place + 1;
  if (place + 1 == ULPSUM_BATCH)
    ulpsum_flush(adder);
}

// reduction(ulpsum : total), for adders and accumulators. Each thread's starts as zeros.
#ifdef _OPENMP
// clang-format off
#pragma omp declare reduction(ulpsum : ulpsum_adder : ulpsum_merge(&omp_out.total, ulpsum_flush(&omp_in)))
#pragma omp declare reduction(ulpsum : ulpsum_accumulator : ulpsum_merge(&omp_out, &omp_in))
// clang-format on
#endif

// An accumulator that also holds squares, or products with weights. All zero bytes is empty, and the fields
// are private.
typedef struct {
  ulpsum_accumulator sum;
  uint32_t terms, seen;
  int64_t digit[2 * ULPSUM_DIGITS];
} ulpsum_moments;

// Adds the values that count, with their squares or, if there are weights, their products.
// Squares and products do not mix.
ULPSUM_API ulpsum_status ulpsum_moments_add(ulpsum_moments *total, const ulpsum_reduction *reduction,
                                            const ulpsum_options *options);
ULPSUM_API ulpsum_status ulpsum_moments_merge(ulpsum_moments *total, const ulpsum_moments *other);
ULPSUM_API uint64_t ulpsum_moments_count(const ulpsum_moments *total);
ULPSUM_API ulpsum_status ulpsum_moments_round(const ulpsum_moments *total, ulpsum_statistic statistic,
                                              int ddof, ulpsum_type type, void *result);

#define ULPSUM_MOMENTS_LENGTH 217
ULPSUM_API void ulpsum_moments_export(const ulpsum_moments *total, int64_t vector[ULPSUM_MOMENTS_LENGTH]);
ULPSUM_API ulpsum_status ulpsum_moments_import(ulpsum_moments *total,
                                               const int64_t vector[ULPSUM_MOMENTS_LENGTH]);

#ifdef __cplusplus
}
#endif
#endif
