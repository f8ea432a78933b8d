// Reads text and CSV.
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

#include "files/layout.h"
#include "files/number.h"
#include "files/readers.h"

enum { BATCH = 4096 };

typedef struct {
  const source *in;
  collector *to;
  dialect form;
  layout columns;

  // The row being read. Empty cells count only once a value follows them or the row proves not blank.
  size_t line, filled, rows, row_length;
  bool ragged;
  size_t total_line; // of a row labelled as a total, which is harmless only if it is alone

  size_t count;
  uint64_t values[BATCH];
  printing printed[BATCH];
  float as_f32[BATCH];
} text_reader;

static void flush(text_reader *r) {
  const bool keep = r->to->request->keep_printing;
  collect(r->to, r->values, keep ? r->printed : NULL, keep && r->to->t.type_is_guess ? r->as_f32 : NULL,
          r->count);
  r->count = 0;
}

INLINE void put(text_reader *r, uint64_t bits) {
  store_bits(r->values, r->count, r->to->t.type, bits);
  if (++r->count == BATCH)
    flush(r);
}

static bool is_wanted(const text_reader *r, size_t column) {
  return r->columns.whole || (column < r->columns.width && r->columns.wanted[column]);
}

static void take_empty_cells(text_reader *r, size_t up_to) {
  for (; r->filled < up_to; r->filled++) {
    if (!is_wanted(r, r->filled))
      continue;
    if (r->to->request->shape == FULL_ROWS)
      give_up("%s, line %zu, column %zu: the cell is empty, and this needs every value in its place",
              r->in->name, r->line, r->filled + 1);
    r->to->empty_cells++;
    r->printed[r->count] = (printing){0}, r->as_f32[r->count] = NAN;
    if (r->to->request->shape == GAPS_AS_NAN)
      put(r, nan_bits(r->to->t.type));
  }
}

INLINE void end_row(text_reader *r) {
  if (!r->filled)
    return;
  const bool blanks = r->form.separator == ' '; // between which no cell can be empty
  if (blanks && !r->columns.whole && r->filled < r->columns.width)
    give_up("%s, line %zu: only %zu of the %zu columns are there, and blanks do not show which", r->in->name,
            r->line, r->filled, r->columns.width);
  if (!blanks && r->filled < r->columns.width && (r->columns.width > 1 || !r->columns.whole))
    take_empty_cells(r, r->columns.width);
  r->ragged |= r->rows++ && r->filled != r->row_length;
  r->row_length = r->filled, r->filled = 0;
}

INLINE void take_number(text_reader *r, const cell *c) {
  const table *t = &r->to->t;
  uint64_t bits, narrow;
  const number_status status = parse_number(c->text, c->length, r->form.decimal, t->type, &bits);
  if (status == NUMBER_TOO_LARGE)
    give_up("%s, line %zu, column %zu: %s is too large for %s", r->in->name, c->line, c->column + 1,
            excerpt_of(c->text, c->length).text, ulpsum_type_name(t->type));
  if (status)
    give_up("%s, line %zu, column %zu: '%s' is not a number%s", r->in->name, c->line, c->column + 1,
            excerpt_of(c->text, c->length).text,
            memchr(c->text, r->form.decimal == '.' ? ',' : '.', c->length)
                ? ". Use one decimal mark throughout, and do not group thousands"
            : !r->rows ? ". If the line is a title, pass over it with --skip"
                       : "");
  if (r->to->request->keep_printing)
    r->printed[r->count] = printing_of(c->text, c->length);
  if (r->to->request->keep_printing && t->type_is_guess) {
    parse_number(c->text, c->length, r->form.decimal, ULPSUM_F32, &narrow);
    store_bits(r->as_f32, r->count, ULPSUM_F32, narrow);
  }
  put(r, bits);
}

// In a column that the first rows left empty.
static void take_late_number(text_reader *r, const cell *c) {
  if (!r->columns.all || r->to->request->shape != ANY_SHAPE)
    give_up(
        "%s, line %zu, column %zu: this column has a number, but was left out as its first rows are empty. "
        "Choose with --column",
        r->in->name, c->line, c->column + 1);
  take_number(r, c);
}

static bool labels_a_total(const cell *c) {
  static const char *const labels[] = {"total", "totals", "total:", "sum", "sum:", "grand total", "subtotal"};
  if (*c->text < 'A') // most cells that are passed over hold numbers
    return false;
  for (size_t i = 0; i < LENGTH(labels); i++)
    if (c->length == strlen(labels[i]) && !strncasecmp(c->text, labels[i], c->length))
      return true;
  return false;
}

static void take_cell(text_reader *r, const cell *c) {
  if (c->fault)
    give_up("%s, line %zu, column %zu: %s", r->in->name, c->line, c->column + 1, c->fault);
  if (c->column == 0) {
    end_row(r);
    r->line = c->line;
  }
  if (!c->length && c->quoted && r->columns.width == 1 && !c->column && r->line >= r->columns.first_line)
    take_empty_cells(r, 1); // this is how a lone empty cell differs from a blank line
  if (!c->length || r->line < r->columns.first_line)
    return;
  if (!r->columns.whole && c->column >= r->columns.width)
    give_up("%s, line %zu: '%s' lies past the %zu column%s of the rows above", r->in->name, c->line,
            excerpt_of(c->text, c->length).text, r->columns.width, r->columns.width == 1 ? "" : "s");
  if (r->filled < c->column)
    take_empty_cells(r, c->column);
  r->filled++;
  if (is_wanted(r, c->column))
    take_number(r, c);
  else if (r->columns.blank[c->column] && is_number(c->text, c->length, r->form.decimal))
    take_late_number(r, c);
  else if (r->to->request->shape != GAPS_AS_NAN && labels_a_total(c))
    r->total_line = r->line;
  if (r->total_line && r->rows)
    give_up("%s, line %zu: the row is labelled as a total, so its values would count twice. Remove it, or "
            "change its label",
            r->in->name, r->total_line);
}

static void set_shape(const text_reader *r, table *t) {
  const size_t width = r->columns.whole ? r->row_length : r->columns.wanted_count;
  const bool grid = width > 1 && t->n == r->rows * width && !r->ragged;
  t->dims = grid ? 2 : 1;
  t->shape[0] = grid ? r->rows : t->n, t->shape[1] = width;
  t->column_names = r->columns.names;
}

void read_text(source *in, collector *to) {
  const read_request *request = to->request;
  to->t.type_is_guess = !request->type;
  to->t.type = request->type ? request->type : ULPSUM_F64;
  if (!strncmp(in->at, "\xef\xbb\xbf", 3)) // a byte-order mark
    in->at += 3;
  const char newline = !strchr(in->at, '\n') && strchr(in->at, '\r') ? '\r' : '\n';
  if (!request->skip && !strncmp(in->at, "%%MatrixMarket", 14))
    give_up("%s: a Matrix Market file has a line of sizes above its values: pass over it with --skip",
            in->name);
  for (size_t line = 0; line < request->skip; line++) {
    if (in->at == in->end && in->at_end)
      give_up("%s: --skip %zu goes past its %zu lines", in->name, request->skip, line);
    skip_line(in, newline);
  }
  refill(in);

  sample first =
      sniff_dialect(in, (dialect){request->separator, request->decimal, newline}, request->skip + 1);
  text_reader r = {.in = in, .to = to, .form = first.form, .columns = find_layout(in, &first, request)};
  free_sample(&first);
  scanner cells;
  open_scanner(&cells, in, r.form, request->skip + 1);
  for (cell c; next_cell(&cells, &c);) {
    if (!r.line) // comments above everything else need no mention
      cells.comments = 0;
    take_cell(&r, &c);
  }
  if (cells.comments)
    remark("%s: passed over %zu comment line%s among the values, the last at line %zu", in->name,
           cells.comments, cells.comments == 1 ? "" : "s", cells.last_comment);
  end_row(&r);
  flush(&r);
  close_scanner(&cells);
  if (r.ragged && request->shape == FULL_ROWS && request->all_columns)
    give_up("%s: its rows differ in length, so it has no axes", in->name);
  set_shape(&r, &to->t);
  free(r.columns.wanted), free(r.columns.blank);
}
