// The C half of the Fortran module. It reads arrays in place, through their descriptors.
#include <ISO_Fortran_binding.h>
#include <fenv.h>
#include <stdlib.h>

#include "algorithms/formats.h"
#ifdef ULPSUM_MPI
#include "ulpsum_mpi.h"
#endif

enum { MESSAGE_LENGTH = 200 }; // as in the module

// In C's order of axes, so Fortran's first dimensions are those that broadcast.
typedef struct {
  size_t shape[CFI_MAX_RANK];
  ptrdiff_t strides[CFI_MAX_RANK];
} layout;

typedef struct {
  ulpsum_reduction sum;
  layout values, weights, mask;
} description;

static ulpsum_type type_of(const CFI_cdesc_t *array) {
  return array->type == CFI_type_double ? ULPSUM_F64 : array->type == CFI_type_float ? ULPSUM_F32 : 0;
}

// The first byte of a logical tells its value, as every supported processor is little-endian.
static ulpsum_array describe_array(const CFI_cdesc_t *array, layout *to) {
  if (!array)
    return (ulpsum_array){0};
  for (int d = 0; d < array->rank; d++) {
    to->shape[array->rank - 1 - d] = (size_t)MAX(array->dim[d].extent, 0);
    to->strides[array->rank - 1 - d] = array->dim[d].sm;
  }
  return (ulpsum_array){array->base_addr ? array->base_addr : to, type_of(array), array->rank, to->shape,
                        to->strides};
}

static bool conforms(const CFI_cdesc_t *other, const CFI_cdesc_t *x) {
  bool all = !other || other->rank <= x->rank;
  for (int d = 0; other && all && d < other->rank; d++)
    all = MAX(other->dim[d].extent, 0) == MAX(x->dim[d].extent, 0);
  return all;
}

// Returns what is wrong, or null.
static const char *describe_sum(const CFI_cdesc_t *x, const CFI_cdesc_t *mask, const CFI_cdesc_t *weights,
                                description *d) {
  if (!conforms(mask, x))
    return "the mask must have the shape of x, or of its first dimensions";
  if (!conforms(weights, x))
    return "the weights must have the shape of x, or of its first dimensions";
  if (weights && !type_of(weights))
    return "the weights must be real32 or real64";
  d->sum = (ulpsum_reduction){.values = describe_array(x, &d->values),
                              .axes = ULPSUM_ALL_AXES,
                              .weights = describe_array(weights, &d->weights),
                              .mask = describe_array(mask, &d->mask)};
  return NULL;
}

// Fortran pads its strings with blanks.
static void report(const char *words, ulpsum_status status, char *problem) {
  words = words ? words : status ? ulpsum_status_message(status) : "";
  memset(problem, ' ', MESSAGE_LENGTH);
  memcpy(problem, words, strnlen(words, MESSAGE_LENGTH)); // NOLINT(bugprone-not-null-terminated-result)
}

// A Fortran program warns at its end of raised flags, and the kernels raise some on their way.
static void keep_only_flags(int raised) {
  const int new_ones = fetestexcept(FE_ALL_EXCEPT & ~FE_INEXACT & ~raised);
  if (new_ones)
    feclearexcept(new_ones);
}

void ulps_fortran_sum(const CFI_cdesc_t *x, const CFI_cdesc_t *mask, const CFI_cdesc_t *weights, void *total,
                      char *problem) {
  description d;
  const char *words = describe_sum(x, mask, weights, &d);
  const ulpsum_options options = {.result = type_of(x)};
  const int raised = fetestexcept(FE_ALL_EXCEPT);
  report(words, words ? ULPSUM_OK : ulpsum_reduce(&d.sum, &options, total), problem);
  keep_only_flags(raised);
}

#ifdef ULPSUM_MPI

// An array that lacks the last dimension is the same for every field.
static ulpsum_array field_of(ulpsum_array array, int dims, size_t field) {
  if (!array.data || array.dims < dims)
    return array;
  return (ulpsum_array){(const char *)array.data + (ptrdiff_t)field * array.strides[0], array.type, dims - 1,
                        array.shape + 1, array.strides + 1};
}

static ulpsum_reduction terms_of(const ulpsum_reduction *all, bool has_fields, size_t field) {
  ulpsum_reduction one = *all;
  if (has_fields) {
    one.values = field_of(all->values, all->values.dims, field);
    one.weights = field_of(all->weights, all->values.dims, field);
    one.mask = field_of(all->mask, all->values.dims, field);
  }
  return one;
}

// A rank that fails still takes part, with no totals, so that the others do not wait for it.
static ulpsum_status sum_over_ranks(const ulpsum_reduction *all, const CFI_cdesc_t *results, MPI_Comm comm) {
  const size_t fields = results->rank ? (size_t)results->dim[0].extent : 1;
  const bool has_weights = all && all->weights.data;
  ulpsum_accumulator *sums = all && !has_weights ? calloc(fields + 1, sizeof *sums) : NULL;
  ulpsum_moments *products = has_weights ? calloc(fields + 1, sizeof *products) : NULL;
  ulpsum_status mine = sums || products ? ULPSUM_OK : ULPSUM_NO_MEMORY;
  for (size_t i = 0; i < fields && !mine; i++) {
    const ulpsum_reduction one = terms_of(all, results->rank, i);
    mine = has_weights ? ulpsum_moments_add(&products[i], &one, NULL)
                       : ulpsum_add_reduction(&sums[i], &one, NULL);
  }
  ulpsum_status status = mine          ? ulpsum_mpi_allreduce(NULL, 1, comm)
                         : has_weights ? ulpsum_mpi_allreduce_moments(products, fields, comm)
                                       : ulpsum_mpi_allreduce(sums, fields, comm);
  status = mine ? mine : status;
  for (size_t i = 0; i < fields && !status; i++) {
    void *result = (char *)results->base_addr + i * results->elem_len;
    status = has_weights ? ulpsum_moments_round(&products[i], ULPSUM_SUM, 0, type_of(results), result)
                         : ulpsum_round(&sums[i], type_of(results), result);
  }
  free(sums);
  free(products);
  return status;
}

// A type(MPI_Comm) holds just the integer.
void ulps_fortran_global_sums(const CFI_cdesc_t *x, const CFI_cdesc_t *mask, const CFI_cdesc_t *weights,
                              const MPI_Fint *comm, const CFI_cdesc_t *totals, char *problem) {
  description d;
  const char *words = describe_sum(x, mask, weights, &d);
  const int raised = fetestexcept(FE_ALL_EXCEPT);
  const ulpsum_status status = sum_over_ranks(words ? NULL : &d.sum, totals, MPI_Comm_f2c(*comm));
  keep_only_flags(raised);
  if (!words && status == ULPSUM_BAD_VECTOR)
    words = "another rank has bad arguments, or lacks memory";
  if (!words && status == ULPSUM_COUNTS_DIFFER)
    words = "every rank must have as many fields, and all or none must give weights";
  report(words, status, problem);
}

#else

void ulps_fortran_global_sums(const CFI_cdesc_t *x, const CFI_cdesc_t *mask, const CFI_cdesc_t *weights,
                              const void *comm, const CFI_cdesc_t *totals, char *problem) {
  (void)x;
  (void)mask;
  (void)weights;
  (void)comm;
  (void)totals;
  report("this ulpsum was built without MPI: build it again with mpicc on the PATH", ULPSUM_OK, problem);
}

#endif
