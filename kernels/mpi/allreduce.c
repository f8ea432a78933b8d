// Digits merge by addition, so the stock MPI_SUM does all the work.
#include "ulpsum_mpi.h"

#include <stdlib.h>

#include "algorithms/exact/accumulator.h"
#include "kernels/mpi/agree.h"

typedef int64_t vector[ULPSUM_VECTOR_LENGTH];

// Most sums lie in these digits, from 2^-178 to 2^142, and a message of them alone travels faster.
enum { FIRST_DIGIT = 28, BRIEF_DIGITS = 10 };
typedef struct {
  int64_t misfits; // ranks for which this will not do
  int64_t values, pluses, digit[BRIEF_DIGITS];
} brief;

static ulpsum_status add_over_ranks(void *words, size_t bytes, MPI_Comm comm) {
  const int count = (int)(bytes / sizeof(int64_t));
  return MPI_Allreduce(MPI_IN_PLACE, words, count, MPI_INT64_T, MPI_SUM, comm) == MPI_SUCCESS
             ? ULPSUM_OK
             : ULPSUM_MPI_FAILED;
}

static brief abridge(ulpsum_accumulator *total, bool failed) {
  const extent used = carry(sum_digits(total->digit));
  bool fits = !failed && !(total->seen & SEEN_NONFINITE) && used.high <= FIRST_DIGIT + BRIEF_DIGITS;
  for (int i = used.low; i < MIN(used.high, FIRST_DIGIT); i++)
    fits &= total->digit[i] == 0;
  brief b = {.misfits = !fits, .values = (int64_t)total->count, .pluses = (total->seen & SEEN_PLUS) != 0};
  memcpy(b.digit, total->digit + FIRST_DIGIT, sizeof b.digit);
  return b;
}

// Precondition: no rank is a misfit, so the other digits are zero.
static uint64_t round_brief(const brief *b, ulpsum_accumulator *total, ulpsum_type type) {
  memcpy(total->digit + FIRST_DIGIT, b->digit, sizeof b->digit);
  return round_total(sum_digits(total->digit), (extent){FIRST_DIGIT, FIRST_DIGIT + BRIEF_DIGITS},
                     b->pluses ? SEEN_PLUS : 0, (uint64_t)b->values, 1, type);
}

static ulpsum_status merge_in_full(ulpsum_accumulator *total, ulpsum_status mine, MPI_Comm comm) {
  vector v;
  ulpsum_export(total, v);
  if (mine)
    v[VECTOR_TAG] = 0; // which every rank's import then notices
  const ulpsum_status status = add_over_ranks(v, sizeof v, comm);
  return status ? status : mine ? mine : ulpsum_import(total, v);
}

ulpsum_status ulpsum_mpi_sum(const void *x, size_t n, ulpsum_type type, const ulpsum_options *options,
                             void *result, MPI_Comm comm) {
  ulpsum_status status = check_communicator(comm);
  if (status)
    return status;
  ulpsum_accumulator total = {0};
  const ulpsum_status mine = result ? ulpsum_add(&total, x, n, type, options) : ULPSUM_NULL_POINTER;
  const ulpsum_type result_type = ulpsum_result_type(type, options);
  brief b = abridge(&total, mine);
  status = add_over_ranks(&b, sizeof b, comm);
  if (!status && !mine && !b.misfits) {
    store_bits(result, 0, result_type, round_brief(&b, &total, result_type));
    return ULPSUM_OK;
  }
  status = status ? status : merge_in_full(&total, mine, comm);
  return status ? status : ulpsum_round(&total, result_type, result);
}

// Accumulators or moments.
typedef struct {
  size_t size, length; // of one in bytes, and of its vector
  void (*export)(const void *total, int64_t *words);
  ulpsum_status (*import)(void *total, const int64_t *words);
} exportable;

static ulpsum_status export_all(exportable kind, const char *totals, size_t count, int64_t **words) {
  if (count && !totals)
    return ULPSUM_NULL_POINTER;
  if (count > INT32_MAX / kind.length)
    return ULPSUM_TOO_LONG;
  *words = malloc(MAX(count, 1) * kind.length * sizeof **words);
  if (!*words)
    return ULPSUM_NO_MEMORY;
  for (size_t i = 0; i < count; i++)
    kind.export(totals + i * kind.size, *words + i * kind.length);
  return ULPSUM_OK;
}

static ulpsum_status merge_all(exportable kind, void *totals, size_t count, MPI_Comm comm) {
  ulpsum_status status = check_communicator(comm);
  if (status)
    return status;
  int64_t *words = NULL;
  status = agree(export_all(kind, totals, count, &words), count * kind.length, comm);
  if (!status)
    status = add_over_ranks(words, count * kind.length * sizeof *words, comm);
  ulpsum_moments trial; // so that a failure changes none of them
  for (size_t i = 0; i < count && !status && kind.size == sizeof trial; i++)
    status = kind.import(&trial, words + i * kind.length);
  for (size_t i = 0; i < count && !status; i++)
    status = kind.import((char *)totals + i * kind.size, words + i * kind.length);
  free(words);
  return status;
}

static void export_sum(const void *total, int64_t *words) { ulpsum_export(total, words); }
static ulpsum_status import_sum(void *total, const int64_t *words) { return ulpsum_import(total, words); }
static void export_moments(const void *total, int64_t *words) { ulpsum_moments_export(total, words); }
static ulpsum_status import_moments(void *total, const int64_t *words) {
  return ulpsum_moments_import(total, words);
}

ulpsum_status ulpsum_mpi_allreduce(ulpsum_accumulator *totals, size_t count, MPI_Comm comm) {
  return merge_all((exportable){sizeof *totals, ULPSUM_VECTOR_LENGTH, export_sum, import_sum}, totals, count,
                   comm);
}

ulpsum_status ulpsum_mpi_allreduce_moments(ulpsum_moments *totals, size_t count, MPI_Comm comm) {
  return merge_all((exportable){sizeof *totals, ULPSUM_MOMENTS_LENGTH, export_moments, import_moments},
                   totals, count, comm);
}
