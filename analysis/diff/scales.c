#include "analysis/diff/scales.h"

#include <float.h>
#include <stdlib.h>

#include "analysis/diff/grades.h"

typedef struct {
  survey *found;
  bool has_columns;
} first_reading;

// Until weigh_columns(), `weight` holds each column's peak, and `inverse` its count of values that are not 0.
static void note_block(void *context, const block *values) {
  const first_reading *reading = context;
  survey *s = reading->found;
  s->differing += values->differing;
  s->zero_signs += values->zero_signs;
  s->largest = fmax(s->largest, values->largest);
  if (reading->has_columns)
    diff_loops_here()->raise_peaks(values, s->weight + values->place, s->inverse + values->place);
  add_to_sample(&s->drawn, values);
}

// Whether a column is only what cancellation left: no digit agrees, and it is about one rounding of the
// largest values. The height of a flat mesh is such a column.
static bool is_residue(const pairing *p, const survey *s, size_t column) {
  double gaps = 0, sizes = 0, largest = 0;
  size_t count = 0;
  for (const pick *k = s->drawn.picks; k < s->drawn.picks + s->drawn.count; k++)
    if (k->index % p->columns == column) {
      gaps += fabs(k->a - k->b);
      sizes += fmax(fabs(k->a), fabs(k->b));
      largest = fmax(largest, fmax(fabs(k->a), fabs(k->b)));
      count++;
    }
  const ulpsum_type type = MAX(MIN(p->sides[0]->t->type, p->sides[1]->t->type), ULPSUM_F32);
  const double roundings = largest / s->largest / epsilon_of((grade)type);
  return count >= 8 && gaps > 0.6 * sizes && roundings > 1.0 / 32 && roundings < 32;
}

// All of a column's m values are d times too small with a chance near d^-m. The doubt is the d at which
// that would befall some column once in a million arrays. Zeros, as after a ReLU, do not count.
static void weigh_columns(const pairing *p, survey *s) {
  double *peak = s->weight, *filled = s->inverse, highest = 0;
  for (size_t place = 0; place < p->span; place++) {
    peak[place % p->columns] = fmin(fmax(peak[place % p->columns], peak[place]), DBL_MAX);
    highest = fmax(highest, peak[place % p->columns]);
    filled[place % p->columns] += place < p->columns ? 0 : filled[place];
  }
  for (size_t column = 0; column < p->columns; column++) {
    const double doubt = pow(1e6 * (double)p->columns, 1 / fmax(filled[column], 1));
    const bool is_nearly_empty = peak[column] == 0 && filled[column] < 4;
    const bool is_small = peak[column] / highest * doubt < 1 && !is_nearly_empty;
    const bool stands_alone = is_small && !(p->columns <= SHORT_ROW && is_residue(p, s, column));
    s->weight[column] = stands_alone ? fmax(peak[column] / highest * doubt, DBL_MIN) : 1;
  }
  for (size_t place = 0; place < p->span; place++) {
    s->weight[place] = s->weight[place % p->columns];
    s->inverse[place] = 1 / s->weight[place];
  }
}

// Whether the smallest quarter of the values differ by about as much as the next two quarters do, as
// after a running sum or a Fourier transform. Reorders `spare`.
static bool is_noise_even(const double *size, const double *gap, size_t n, double *spare) {
  enum { LEAST_IN_QUARTER = 4, MOST_UNEVEN = 8 };
  double least = INFINITY, most = 0, low = -1;
  for (int quarter = 1; quarter <= 3; quarter++) {
    const double high = quantile(memcpy(spare, size, n * sizeof *spare), n, quarter / 4.0);
    size_t count = 0;
    for (size_t i = 0; i < n; i++)
      if (size[i] > low && size[i] <= high)
        spare[count++] = gap[i];
    if (count < LEAST_IN_QUARTER)
      return false;
    const double typical = quantile(spare, count, 0.75);
    least = fmin(least, typical);
    most = fmax(most, typical);
    low = high;
  }
  return most < MOST_UNEVEN * least;
}

// A few columns are likely to be unlike quantities, so each keeps its weight.
static ulpsum_status find_floor(const pairing *p, survey *s) {
  const size_t n = s->drawn.count;
  double *size = malloc(3 * n * sizeof *size);
  if (!size)
    return ULPSUM_NO_MEMORY;
  double *gap = size + n, squares = 0;
  const bool by_weight = p->columns <= SHORT_ROW;
  for (size_t i = 0; i < n; i++) {
    const pick *k = &s->drawn.picks[i];
    const double inverse = by_weight ? s->inverse[k->index % p->columns] : 1;
    size[i] = k->size * inverse;
    gap[i] = fmin(fabs(k->a - k->b) * inverse, INFINITY);
    squares += (size[i] / s->largest) * (size[i] / s->largest);
  }
  // The root mean square, in which a lone peak counts even if the sample missed it.
  const double whole = s->largest * fmin(sqrt(fmax(squares / (double)n, 1 / (double)p->n)), 1);
  if (is_noise_even(size, gap, n, gap + n))
    *(by_weight ? &s->weighted_floor : &s->floor) = whole;
  free(size);
  return ULPSUM_OK;
}

ulpsum_status take_survey(const pairing *p, survey *out) {
  const size_t places = p->span + BLOCK_ROOM - BLOCK;
  *out = (survey){.drawn.stride = MAX(ceil_div(p->n, SAMPLE_SIZE), 1)};
  out->drawn.picks = malloc((MIN(p->n, SAMPLE_SIZE) + 1) * sizeof *out->drawn.picks);
  out->weight = calloc(2 * places, sizeof *out->weight);
  if (!out->drawn.picks || !out->weight)
    return ULPSUM_NO_MEMORY;
  out->inverse = out->weight + places;
  for_each_block(p, note_block, &(first_reading){out, p->columns > 1});
  if (!out->differing)
    return ULPSUM_OK;
  weigh_columns(p, out);
  return out->drawn.count ? find_floor(p, out) : ULPSUM_OK;
}

void free_survey(survey *s) {
  free(s->drawn.picks);
  free(s->weight);
}

ruler ruler_for(const survey *s, const block *values, double least) {
  return (ruler){.weight = s->weight + values->place,
                 .weighted_floor = s->weighted_floor,
                 .floor = fmax(s->floor, least),
                 .nearby = diff_loops_here()->largest_unweighted(values, s->inverse + values->place)};
}
