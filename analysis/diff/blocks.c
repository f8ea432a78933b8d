#include "analysis/diff/blocks.h"

#include "analysis/diff/loops.h"

cursor open_cursor(const readable *from) {
  const table *t = from->t;
  if (!from->next)
    return (cursor){from, t->data, t->n * (t->is_complex ? 2 : 1)};
  from->rewind(from->state);
  return (cursor){from, NULL, 0};
}

static void read_run(cursor *c, size_t n, double *to) {
  const ulpsum_type type = c->from->t->type;
  while (n) {
    if (!c->left)
      c->left = c->from->next(c->from->state, (const void **)&c->piece);
    const size_t taken = MIN(n, c->left);
    diff_loops_here()->widen(c->piece, taken, type, to);
    c->piece += taken * type_bytes(type);
    c->left -= taken;
    to += taken;
    n -= taken;
  }
}

// The analyzer loses track of what the loops fill, and of which side is complex.
// NOLINTBEGIN(clang-analyzer-core.*)
void read_floats(cursor *c, size_t n, double *real, double *imaginary) {
  if (!c->from->t->is_complex) {
    read_run(c, n, real);
    if (imaginary)
      memset(imaginary, 0, n * sizeof *imaginary);
    return;
  }
  double parts[BLOCK][2];
  read_run(c, 2 * n, *parts);
  for (size_t i = 0; i < n; i++) {
    real[i] = parts[i][0];
    imaginary[i] = parts[i][1];
  }
}

void close_cursor(cursor *c) {
  if (c->from->next)
    c->from->next(c->from->state, (const void **)&c->piece);
}

pairing pair_up(const readable *a, const readable *b) {
  const size_t row = row_length(a->t), columns = row > MAX_COLUMNS ? 1 : row;
  const size_t span = columns == 1 ? BLOCK : columns < SHORT_ROW ? BLOCK / 4 / columns * columns : columns;
  return (pairing){{a, b}, a->t->n, columns, span};
}

static void size_up(block *out, const cursor sides[2]) {
  for (size_t i = out->n; i % 8; i++)
    out->a[i] = out->b[i] = 0;
  diff_loops_here()->size_up(out, sides);
}

// Rounding in one part of a complex value follows the size of the whole.
static void read_complex(cursor sides[2], block *out) {
  double other[2][BLOCK], size[BLOCK];
  read_floats(&sides[0], out->n, out->a, other[0]);
  read_floats(&sides[1], out->n, out->b, other[1]);
  for (size_t i = 0; i < out->n; i++) {
    const double a[2] = {out->a[i], other[0][i]}, b[2] = {out->b[i], other[1][i]};
    size[i] = fmin(fmax(fabs(a[0]), fabs(a[1])), fmax(fabs(b[0]), fabs(b[1])));
    const double real_gap = gap_between(a[0], b[0]), imaginary_gap = gap_between(a[1], b[1]);
    out->imaginary[i] = imaginary_gap > real_gap || (imaginary_gap == real_gap && fabs(a[1]) > fabs(a[0]));
    out->a[i] = a[out->imaginary[i]];
    out->b[i] = b[out->imaginary[i]];
  }
  size_up(out, sides);
  for (size_t i = 0; i < out->n; i++)
    if (out->a[i] != out->b[i] && isfinite(size[i])) {
      out->size[i] = size[i];
      out->largest = fmax(out->largest, size[i]);
    }
}
// NOLINTEND(clang-analyzer-core.*)

void for_each_block(const pairing *p, block_visitor *visit, void *context) {
  cursor sides[2] = {open_cursor(p->sides[0]), open_cursor(p->sides[1])};
  const size_t length = ceil_div(p->span, ceil_div(p->span, BLOCK)); // so that no block is left short
  block values;
  memset(values.imaginary, 0, sizeof values.imaginary);
  for (values.first = values.place = 0; values.first < p->n; values.first += values.n) {
    const size_t left = p->n - values.first;
    values.n = MIN(MIN(length, p->span - values.place), left);
    if (p->sides[0]->t->is_complex || p->sides[1]->t->is_complex) {
      read_complex(sides, &values);
    } else {
      read_floats(&sides[0], values.n, values.a, NULL);
      read_floats(&sides[1], values.n, values.b, NULL);
      size_up(&values, sides);
    }
    visit(context, &values);
    values.place = values.place + values.n == p->span ? 0 : values.place + values.n;
  }
  close_cursor(&sides[0]);
  close_cursor(&sides[1]);
}
