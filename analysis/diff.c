#include "analysis/diff.h"

const double ulp_range_ends[ULP_RANGES] = {1, 4, 64, 4096, 0x1p20, INFINITY};

const char *diff_verdict_name(diff_verdict verdict) {
  return (const char *[]){
      "identical", "printing", "precision", "rounding", "truncation", "unexplained"}[verdict];
}

static int long_axes(const table *t, size_t shape[MAX_DIMS]) {
  int count = 0;
  for (int d = 0; d < t->dims; d++)
    if (t->shape[d] != 1)
      shape[count++] = t->shape[d];
  return count;
}

bool same_shape(const table *a, const table *b) {
  size_t shape_a[MAX_DIMS], shape_b[MAX_DIMS];
  const int count = long_axes(a, shape_a);
  return count == long_axes(b, shape_b) && !memcmp(shape_a, shape_b, (size_t)count * sizeof *shape_a);
}

// A value this large that both sides share probably marks a gap in the data, and sets no scale.
#define FILL_VALUE 1e19

// An excess at which the report is confident of a bug.
#define FAR_BEYOND_ROUNDING 1000

// One side of one column.
typedef struct {
  const table *t;
  size_t first, stride, rows;
  print_format format;
  double largest;
  bool integers;
  int bits;                      // the most significant bits in any value
  int lowest_full, highest_full; // the range of exponents among values with that many
  bool could_be[ULPSUM_F64 + 1]; // whether every value could be of that type
} side;

static double value_at(const side *s, size_t row) { return table_value(s->t, s->first + row * s->stride); }

static side survey(const table *t, const table *other, size_t column, size_t columns) {
  side s = {.t = t, .first = column, .stride = columns, .rows = t->n / columns, .integers = true};
  memset(s.could_be, true, sizeof s.could_be);
  bool settled = false; // nothing but `largest` can change
  s.format = find_print_format(t->printed ? t->printed + column : NULL, s.rows, columns);
  for (size_t row = 0; row < s.rows; row++) {
    const double v = value_at(&s, row);
    if (fabs(v) > s.largest && isfinite(v) &&
        (fabs(v) < FILL_VALUE || v != table_value(other, column + row * columns)))
      s.largest = fabs(v);
    if (settled || !isfinite(v) || v == 0)
      continue;
    const term size = decompose(double_bits(fabs(v)), ULPSUM_F64);
    const int exponent = size.exponent + 63 - leading_zeros((uint64_t)size.mantissa);
    const int lowest = size.exponent + __builtin_ctzll((uint64_t)size.mantissa), bits = exponent + 1 - lowest;
    s.integers &= lowest >= 0;
    if (bits > s.bits)
      s.bits = bits, s.lowest_full = s.highest_full = exponent;
    if (bits == s.bits)
      s.lowest_full = MIN(s.lowest_full, exponent), s.highest_full = MAX(s.highest_full, exponent);
    // A few digits fit a 16-bit type by chance, so for those the value itself must.
    const printing p = t->printed ? t->printed[column + row * columns] : (printing){0};
    settled = !s.integers;
    for (ulpsum_type type = ULPSUM_F16; type < t->type; type++) {
      s.could_be[type] =
          s.could_be[type] && could_be(v, type == ULPSUM_F32 || p.digits > 6 ? p : (printing){0}, type);
      settled &= !s.could_be[type];
    }
  }
  return s;
}

// Over 16 bits and no more than 24, or else the 7 digits or more that f32 is printed with. One or two
// longer values could fit by chance.
static bool looks_like_f32(const side *s) {
  if (s->bits <= type_precision(ULPSUM_F32))
    return s->bits > 16 && (!s->integers || s->largest > 0x1p24);
  return !s->integers && s->format.digits >= 7 && (s->format.digits <= 9 || s->rows > 2);
}

// Cancellation leaves few bits too, but its last place is fixed, while a 16-bit type's moves with the size.
static bool looks_like_16_bits(const side *s, ulpsum_type t) {
  if (s->integers || s->rows < 16 || s->bits < type_precision(t))
    return false;
  return s->bits == type_precision(t) ? s->highest_full > s->lowest_full : s->format.digits > 6;
}

// The narrowest type that the side shows signs of. Integers and short values, which fit any, show none.
static ulpsum_type carried_type(const side *s) {
  const ulpsum_type types[] = {ULPSUM_BF16, ULPSUM_F16, ULPSUM_F32};
  for (const ulpsum_type *t = types; t < types + LENGTH(types); t++)
    if (*t < s->t->type && s->could_be[*t] &&
        (*t == ULPSUM_F32 ? looks_like_f32(s) : looks_like_16_bits(s, *t)))
      return *t;
  return s->t->type;
}

static double epsilon(ulpsum_type t) { return ldexp(1, 1 - type_precision(t)); }

// How a column is judged.
typedef struct {
  side sides[2];
  column_finding finding;
  bool printed_short, narrower; // whether the printing and the precision verdicts can apply
  int short_side, narrow_side;
  double scale, eps;
  double relative, near_zero; // the gaps that rounding is allowed
  bool has_digits, counts;    // whether printing has moved the values; whether they are f64 integers
} rules;

// Fewer digits than 1.23, 0.0012 or 123456 have would excuse almost any gap.
static bool is_fine_enough(print_format f) {
  return f.has_fractions ? f.digits >= 3 || (f.digits == 2 && f.last <= -3) : f.digits >= 6;
}

static bool is_coarser(print_format a, print_format b) {
  return is_fine_enough(a) && (!b.digits || a.digits < b.digits || (a.digits == b.digits && a.last > b.last));
}

static rules make_rules(const table *a, const table *b, size_t column, size_t columns) {
  rules r = {.sides = {survey(a, b, column, columns), survey(b, a, column, columns)},
             .finding.column = column};
  const side *s = r.sides;
  r.scale = fmin(s[0].largest, s[1].largest); // so that one wild value cannot excuse the rest
  r.short_side = is_coarser(s[1].format, s[0].format);
  r.printed_short = r.short_side || is_coarser(s[0].format, s[1].format);
  const ulpsum_type carried[2] = {carried_type(&s[0]), carried_type(&s[1])};
  r.narrow_side = type_precision(carried[1]) < type_precision(carried[0]);
  r.finding.carried = carried[r.narrow_side];
  const side *wide = &s[!r.narrow_side];
  r.narrower = carried[0] != carried[1] && !(wide->t->type_is_guess && wide->could_be[r.finding.carried]);
  // Six digits on both sides, as C and C++ print by default, may well be f32's.
  if (r.finding.carried == ULPSUM_F64 && s[0].format.digits == 6 && s[1].format.digits == 6 && !s[0].integers)
    r.finding.carried = ULPSUM_F32;
  r.eps = epsilon(r.finding.carried), r.relative = sqrt(r.eps);
  r.near_zero = fmin(100 * r.eps, fmax(4 * r.eps, 1e-3)) * r.scale + ulp_at(0, r.finding.carried);
  r.has_digits =
      r.printed_short || (s[0].format.has_fractions && MIN(s[0].format.digits, s[1].format.digits) >= 4);
  r.counts = s[0].integers && s[1].integers && r.finding.carried == ULPSUM_F64;
  return r;
}

// The verdicts that a pair of unequal values allows, as bits, and *excess as in `difference`.
static unsigned allowed_by(const rules *r, double a, double b, double *excess) {
  const side *s = r->sides;
  const double gap = fabs(a - b), size = MAX(fabs(a), fabs(b));
  *excess = INFINITY;
  if (!isfinite(gap))
    return 0;
  const double by_printing =
      r->has_digits ? printing_error(s[0].format, a) + printing_error(s[1].format, b) : 0;
  *excess = gap / (MAX(r->relative * size, r->near_zero) + by_printing);
  if (r->counts && size < 0x1p53 && !r->printed_short) // these are exact, so nothing was rounded
    *excess = fmax(*excess, FAR_BEYOND_ROUNDING);
  const ulpsum_type narrower = MIN(s[0].t->type, s[1].t->type);
  unsigned allowed = *excess <= 1 ? 1 << ROUNDING : 0;
  if (s[0].integers && s[1].integers && gap == 1 && ulp_at(size, narrower) < 0.25)
    allowed |= 1 << TRUNCATION;
  if (r->printed_short && gap <= by_printing + ulp_at(size, narrower))
    allowed |= 1 << PRINTING;
  if (r->narrower && gap <= r->eps * MAX(8 * size, r->scale) + by_printing)
    allowed |= 1 << PRECISION;
  return allowed;
}

// How many values of the type lie between the two, counting one end.
INLINE double ulps_between(double a, double b, ulpsum_type t) {
  if (!isfinite(a) || !isfinite(b))
    return INFINITY;
  uint64_t place[2]; // counted upwards, with both zeros in the middle
  for (int k = 0; k < 2; k++) {
    const double v = k ? b : a;
    const uint64_t bits =
        t == ULPSUM_F32 ? load_bits(&(float){(float)v}, 0, t) : convert_bits(double_bits(v), ULPSUM_F64, t);
    const uint64_t minus = 0 - (bits >> (type_bits(t) - 1));
    place[k] = sign_bit(t) + ((magnitude_bits(bits, t) ^ minus) - minus);
  }
  return (double)(MAX(place[0], place[1]) - MIN(place[0], place[1]));
}

static void note_difference(comparison *c, difference d) {
  c->b_larger += d.b > d.a, c->a_larger += d.a > d.b;
  c->beyond_rounding += d.excess > 1;
  size_t range = 0;
  for (size_t r = 0; r < ULP_RANGES - 1; r++)
    range += d.ulps > ulp_range_ends[r];
  c->histogram[range]++;
  if (!c->differing++ || d.ulps > c->largest.ulps)
    c->largest = d;
  size_t at = MIN(c->worst_count, WORST_PLACES - 1);
  if (c->worst_count == WORST_PLACES && d.excess <= c->worst[at].excess)
    return;
  for (c->worst_count = at + 1; at && d.excess > c->worst[at - 1].excess; at--)
    c->worst[at] = c->worst[at - 1];
  c->worst[at] = d;
}

static column_finding compare_column(comparison *c, const table *a, const table *b, size_t column) {
  size_t i = column;
  for (; i < c->n && is_same(table_value(a, i), table_value(b, i)); i += c->columns)
    c->zero_signs += table_value(a, i) == 0 && signbit(table_value(a, i)) != signbit(table_value(b, i));
  if (i >= c->n)
    return (column_finding){.verdict = IDENTICAL, .column = column};
  rules r = make_rules(a, b, column, c->columns);
  unsigned allowed = ~0u;
  for (; i < c->n; i += c->columns) {
    difference d = {i, table_value(a, i), table_value(b, i), 0, 0};
    if (is_same(d.a, d.b))
      continue;
    allowed &= allowed_by(&r, d.a, d.b, &d.excess);
    WITH_TYPE(c->ulp_type, d.ulps = ulps_between(d.a, d.b, TYPE));
    note_difference(c, d);
  }
  const diff_verdict in_order[] = {TRUNCATION, PRINTING, PRECISION, ROUNDING};
  r.finding.verdict = UNEXPLAINED;
  for (size_t v = LENGTH(in_order); v--;)
    r.finding.verdict = allowed >> in_order[v] & 1 ? in_order[v] : r.finding.verdict;
  r.finding.side = r.finding.verdict == PRINTING ? r.short_side : r.narrow_side;
  r.finding.digits = r.sides[r.short_side].format.digits;
  return r.finding;
}

comparison compare(const table *a, const table *b) {
  size_t shape[MAX_DIMS];
  const int dims = long_axes(a, shape);
  comparison c = {.n = a->n, .columns = dims > 1 && a->n ? shape[dims - 1] : 1};
  c.ulp_type = type_precision(a->type) < type_precision(b->type) ? a->type : b->type;
  for (size_t column = 0; column < c.columns; column++) {
    const column_finding finding = compare_column(&c, a, b, column);
    if (finding.verdict > c.decided.verdict)
      c.decided = finding;
  }
  return c;
}
