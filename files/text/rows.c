// Reads a table's rows, in the reading that its first ones settle.
#include <ctype.h>

#include "files/text/labels.h"
#include "files/text/readings.h"
#include "files/text/text.h"

typedef struct {
  const source *in;
  collector *to;
  dialect form;
  number_style style;
  layout columns;

  // The row being read. Empty cells count only once a value follows them or the row proves not blank.
  size_t line, filled, rows, row_length;
  bool ragged;
  size_t total_line;             // of a row labelled as a total, which is harmless only if it is alone
  size_t comments, last_comment; // among the values: how many lines, and the number of the last

  labeller labels;
  int32_t key;          // of this row's label, plus one
  size_t values_before; // this row
} row_reader;

static bool is_read(const row_reader *r, size_t column) {
  return r->columns.whole || (column < r->columns.width && r->columns.roles[column] == READ);
}

static void take_empty_cells(row_reader *r, size_t up_to) {
  for (; r->filled < up_to; r->filled++)
    if (is_read(r, r->filled))
      collect_gap(r->to, r->in, r->line, r->filled + 1);
}

// A row with no label has the empty one. A row with no value has no key, but its group is still listed.
static void end_labelled_row(row_reader *r) {
  table *t = &r->to->t;
  const int32_t key = r->key ? r->key - 1 : number_label(&r->labels, t, "", 0);
  if (t->n + r->to->waiting > r->values_before)
    add_key(&r->labels, t, key);
  r->values_before = t->n + r->to->waiting;
  r->key = 0;
}

INLINE void end_row(row_reader *r) {
  if (!r->filled)
    return;
  const bool blanks = r->form.separator == ' '; // between which no cell can be empty
  if (blanks && !r->columns.whole && r->filled < r->columns.width)
    give_up("%s, line %zu: only %zu of the %zu columns are there, and blanks do not show which", r->in->name,
            r->line, r->filled, r->columns.width);
  if (!blanks && r->filled < r->columns.width)
    take_empty_cells(r, r->columns.width);
  if (r->to->request->label_column)
    end_labelled_row(r);
  r->ragged |= r->rows++ && r->filled != r->row_length;
  r->row_length = r->filled;
  r->filled = 0;
}

static const char *advice_on(const row_reader *r, const cell *c) {
  enum { MAX_TITLES = 100 };
  if (isdigit(c->text[c->length - 1]) && memchr(c->text, r->style.decimal == '.' ? ',' : '.', c->length))
    return ". Write the decimal mark, and any thousands, in one way throughout";
  if (r->columns.name_rows)
    return "";
  if (!r->rows)
    return ". If the line is a header, give --header yes; if it is a title, pass over it with --skip";
  const bool could_be_header = r->rows < MAX_TITLES && isalpha(*c->text);
  return could_be_header ? ". If the line is a header, pass over those above it with --skip" : "";
}

// What is left when a cell is not a plain number.
static void take_unusual(row_reader *r, const cell *c, number_status status) {
  if (marks_a_gap(c->text, c->length)) {
    collect_gap(r->to, r->in, c->line, c->column + 1);
    return;
  }
  char plain[MAX_GROUPED];
  const size_t length = ungroup(c->text, c->length, r->style, plain);
  if (length)
    status = collect_number(r->to, plain, length, r->style.decimal);
  const excerpt shown = excerpt_of(c->text, c->length);
  if (status == NUMBER_TOO_LARGE)
    give_up("%s, line %zu, column %zu: %s is too large for %s", r->in->name, c->line, c->column + 1,
            shown.text, ulpsum_type_name(r->to->t.type));
  if (status)
    give_up("%s, line %zu, column %zu: '%s' is not a number%s", r->in->name, c->line, c->column + 1,
            shown.text, advice_on(r, c));
}

INLINE void take_number(row_reader *r, const cell *c) {
  const number_status status = collect_number(r->to, c->text, c->length, r->style.decimal);
  if (status)
    take_unusual(r, c, status);
}

// In a column that the first rows left empty.
static void take_late_cell(row_reader *r, const cell *c) {
  char plain[MAX_GROUPED];
  const bool is_numeric = is_number(c->text, c->length, '.') || is_number(c->text, c->length, ',') ||
                          ungroup(c->text, c->length, r->style, plain);
  if (!is_numeric)
    return;
  if (!r->columns.takes_all || r->to->request->shape != ANY_SHAPE)
    give_up(
        "%s, line %zu, column %zu: this column has a number, but was left out as its first rows are empty. "
        "Choose with --column",
        r->in->name, c->line, c->column + 1);
  take_number(r, c);
}

static void take_cell(row_reader *r, const cell *c) {
  if (c->fault)
    give_up("%s, line %zu, column %zu: %s", r->in->name, c->line, c->column + 1, c->fault);
  if (c->column == 0) {
    end_row(r);
    r->line = c->line;
  }
  if (r->line < r->columns.first_line)
    return;
  if (!c->length) {
    if (c->quoted && r->columns.width == 1 &&
        !c->column) // this is how a lone empty cell differs from a blank line
      take_empty_cells(r, 1);
    return;
  }
  if (!r->columns.whole && c->column >= r->columns.width)
    give_up("%s, line %zu: '%s' lies past the %zu column%s of the rows above", r->in->name, c->line,
            excerpt_of(c->text, c->length).text, r->columns.width, r->columns.width == 1 ? "" : "s");
  if (r->filled < c->column)
    take_empty_cells(r, c->column);
  r->filled++;
  if (is_read(r, c->column))
    take_number(r, c);
  else if (r->columns.roles[c->column] == LABELS)
    r->key = 1 + number_label(&r->labels, &r->to->t, c->text, c->length);
  else if (r->columns.roles[c->column] == UNSEEN)
    take_late_cell(r, c);
  else if (*c->text >= 'A' && r->to->request->shape != GAPS_AS_NAN && labels_a_total(c->text, c->length))
    r->total_line = r->line;
  if (r->total_line && r->rows)
    give_up("%s, line %zu: the row is labelled as a total, so its values would count twice. Remove it, or "
            "change its label",
            r->in->name, r->total_line);
}

// Whether a comment would also do as a row, with a label such as #1001.
static bool could_be_a_row(const row_reader *r, const char *text, size_t length) {
  sample line = sample_of_line(text, length, r->form, r->style);
  bool has_number = false, fits = line.count && line.rows->width <= r->columns.width;
  if (fits && r->form.separator == ' ')
    fits = line.rows->width == r->columns.width && strlen(line.cells->text) > 1;
  for (size_t k = 0; fits && k < line.rows->width; k++)
    if (is_read(r, k)) {
      has_number |= line.cells[k].kind == NUMBER;
      fits = line.cells[k].kind == NUMBER || line.cells[k].kind == EMPTY;
    }
  free_sample(&line);
  return fits && has_number;
}

static void take_comment(void *context, const char *text, size_t length, size_t line) {
  row_reader *r = context;
  if (line < r->columns.first_line)
    return;
  if (!r->to->request->given.comments && !is_read(r, 0) && could_be_a_row(r, text, length))
    give_up("%s, line %zu: '%s' can be read in 2 ways. Choose one:\n  --comments yes\n      a comment\n"
            "  --comments no\n      a row, whose label starts with %c",
            r->in->name, line, excerpt_of(text, length).text, *text);
  r->comments += r->line != 0; // those above everything else need no mention
  r->last_comment = line;
}

static excerpt first_cell_of(const sample_row *row) {
  const char *text = row->cells[unnamed_columns(row)].text;
  return excerpt_of(text, strlen(text));
}

// Under the header, "about 1.5" is a spoiled value and not a unit.
static void refuse_worded_values(const source *in, const sample *s, const layout *l) {
  if (!l->name_rows || l->names == l->comment.rows)
    return;
  for (const sample_row *row = l->names + 1; row < s->rows + l->body; row++)
    for (size_t k = 0; k < MIN(row->width, l->width); k++) {
      const char *text = row->cells[k].text;
      if (l->roles[k] == READ &&
          (hides_a_number(text, " ") || (row->cells[k].kind == SPOILED && strpbrk(text, "0123456789"))))
        give_up(
            "%s, line %zu, column %zu: '%s' is not a number. If the line is a header, pass over those above "
            "it with --skip",
            in->name, row->line, k + 1, excerpt_of(text, strlen(text)).text);
    }
}

static void refuse_columns_of_totals(const source *in, const layout *l) {
  for (size_t k = 0; l->read_count > 1 && k < l->width; k++)
    if (l->roles[k] == READ && labels_a_total(column_name(l, k), strlen(column_name(l, k))))
      give_up("%s: column %zu is named as a total, so its values would count twice. Remove it, or change its "
              "name",
              in->name, k + 1);
}

static void check_layout(const source *in, const sample *s, const layout *l, const read_request *request) {
  const bool has_no_values = l->body == s->count || !l->read_count;
  if (has_no_values && s->comments_have_rows && !request->given.comments)
    give_up("%s: it has numbers only in comments. If lines that start with #, %%, ! or // are rows, give "
            "--comments no",
            in->name);
  if (has_no_values && s->count && s->rows[s->count - 1].is_cut_short && !s->has_fault)
    give_up("%s: no numbers were found in its first 16 MB or 500000 cells", in->name);
  if (has_no_values && s->count && !s->has_fault)
    give_up("%s, line %zu: '%s' is not a number, and no numbers follow it", in->name, s->rows[0].line,
            first_cell_of(s->rows).text);
  if (*l->problem && !s->has_fault)
    give_up("%s: %s", in->name, l->problem);
  refuse_worded_values(in, s, l);
  if (request->shape == ANY_SHAPE)
    refuse_columns_of_totals(in, l);
}

static bool has_number_in_names(const layout *l) {
  for (size_t k = 0; k < l->width; k++) {
    const char *name = column_name(l, k);
    if (l->roles[k] == READ && (isdigit(*name) || hides_a_number(name, " ")))
      return true;
  }
  return false;
}

// Nothing that could be a value is dropped without a word.
static void remark_on_layout(const source *in, const sample *s, const layout *l,
                             const read_request *request) {
  if (!request->column && !l->whole && l->read_count + (request->label_column != NULL) < l->width)
    remark("%s: read %zu of the %zu columns; the others hold %slabels or nothing", in->name, l->read_count,
           l->width, l->has_index ? "an index, " : "");
  const bool is_plain_header =
      l->body == 1 && l->name_rows && (request->given.header || !has_number_in_names(l));
  if (l->body && !is_plain_header)
    remark("%s: took everything down to line %zu, '%s', for titles and headers", in->name,
           s->rows[l->body - 1].line, first_cell_of(&s->rows[l->body - 1]).text);
}

static void set_shape(const row_reader *r, table *t) {
  const size_t width = r->columns.whole ? r->row_length : r->columns.read_count;
  const bool grid = width > 1 && t->n == r->rows * width && !r->ragged;
  t->dims = grid ? 2 : 1;
  t->shape[0] = grid ? r->rows : t->n;
  t->shape[1] = width;
}

void read_rows(source *in, char newline, size_t line, collector *to) {
  const read_request *request = to->request;
  hold_first_lines(in, newline);
  row_reader r = {.in = in, .to = to};
  sample first;
  choose_reading(in, newline, line, request, &first, &r.columns);
  check_layout(in, &first, &r.columns, request);
  remark_on_layout(in, &first, &r.columns, request);
  to->t.column_names = labels_of_columns(&r.columns);
  r.form = first.form;
  r.style = first.style;
  free_sample(&first);

  scanner cells;
  open_scanner(&cells, in, r.form, line);
  cells.last_column = r.columns.whole || !r.columns.width ? 0 : r.columns.width - 1;
  cells.watcher = take_comment;
  cells.context = &r;
  for (cell c; next_cell(&cells, &c);)
    take_cell(&r, &c);
  end_row(&r);
  close_scanner(&cells);
  close_labeller(&r.labels);
  if (r.comments)
    remark("%s: passed over %zu comment line%s among the values, the last at line %zu", in->name, r.comments,
           r.comments == 1 ? "" : "s", r.last_comment);
  if (r.ragged && request->shape == FULL_ROWS && request->all_columns)
    give_up("%s: its rows differ in length, so it has no axes", in->name);
  flush_numbers(to);
  set_shape(&r, &to->t);
  free_layout(&r.columns);
}
