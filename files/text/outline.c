#include "files/text/outline.h"

// What the lower half of the rows holds in a column.
typedef enum { NOTHING, NUMBERS, LABELS } column_kind;

static column_kind kind_of_column(const sample *s, size_t column) {
  size_t values = 0, words = 0;
  bool ends_in_value = false;
  for (const sample_row *row = s->rows + s->count / 2; row < s->rows + s->count; row++) {
    const sample_cell *c = cell_at(row, column);
    values += is_value(c);
    words += c->kind == WORD;
    ends_in_value = c->kind == EMPTY ? ends_in_value : is_value(c);
  }
  if (!values && !words)
    return NOTHING;
  return ends_in_value || values >= words ? NUMBERS : LABELS;
}

typedef struct {
  size_t width;
  column_kind *kinds;
} columns;

static columns find_columns(const sample *s) {
  columns c = {0, NULL};
  const sample_row *last = &s->rows[s->count - 1];
  for (const sample_row *row = s->rows + s->count / 2; row <= last; row++) {
    bool has_values = row == last;
    for (size_t k = 0; k < row->width && !has_values; k++)
      has_values = is_value(&row->cells[k]);
    c.width = has_values ? MAX(c.width, row->width) : c.width;
  }
  c.width = MAX(c.width, s->form.separator == ' ' ? 0 : last->count - 1); // one more may be a trailing mark
  c.kinds = resize(NULL, c.width, sizeof *c.kinds);
  for (size_t k = 0; k < c.width; k++)
    c.kinds[k] = kind_of_column(s, k);
  return c;
}

// What a row has where the table has no labels.
typedef enum { VALUES, WORDS, BOTH, NEITHER } row_kind;

static row_kind kind_of_row(const sample_row *row, const columns *table) {
  size_t numbers = 0, spoiled = 0, words = 0, words_over_nothing = 0;
  for (size_t k = 0; k < row->width; k++) {
    const column_kind below = k < table->width ? table->kinds[k] : NOTHING;
    const meaning kind = row->cells[k].kind;
    numbers += kind == NUMBER && below != LABELS;
    spoiled += kind == SPOILED && below == NUMBERS;
    words += kind == WORD && below == NUMBERS;
    words_over_nothing += kind == WORD && below == NOTHING;
  }
  if (numbers)
    return words ? BOTH : VALUES;
  if (words)
    return WORDS;
  if (spoiled)
    return VALUES;
  return words_over_nothing ? WORDS : NEITHER;
}

static bool has_gap_after(const sample_row *row) { return row[1].line > row->last_line + 1; }

static bool could_name_columns(const sample *s, const sample_row *row, size_t width) {
  return s->form.separator == ' ' ? row->width == width : row->width >= width;
}

// A title may have a number in it: "Report,2024" above a blank line and a header, or "Run 7" above a matrix.
static bool is_title(const sample *s, const sample_row *row, row_kind kind, const columns *table) {
  if (row + 1 == s->rows + s->count || row->cells[0].kind != WORD)
    return false;
  if (row->width != table->width && table->kinds[0] == NUMBERS)
    return true;
  if (kind == NEITHER)
    return row->count == 1 && table->width > 1;
  return kind == VALUES && has_gap_after(row) && kind_of_row(row + 1, table) == WORDS;
}

// The body starts after the last row of words or title that comes before any row of values.
static size_t find_body(const sample *s, const columns *table) {
  size_t body = 0;
  bool has_names = false;
  for (size_t r = 0; r < s->count; r++) {
    const sample_row *row = &s->rows[r];
    const row_kind kind = kind_of_row(row, table);
    const bool is_above = kind == WORDS || (!has_names && is_title(s, row, kind, table));
    if (!is_above && (kind == VALUES || (kind == BOTH && has_names)))
      break;
    has_names |= kind == WORDS && table->width > 1 && could_name_columns(s, row, table->width);
    body = is_above ? r + 1 : body;
  }
  return body;
}

outline find_outline(const sample *s) {
  outline o = {0};
  if (!s->count)
    return o;
  const columns table = find_columns(s);
  o.body = find_body(s, &table);
  for (size_t r = o.body; r < s->count; r++)
    o.width = MAX(o.width, s->rows[r].width);
  size_t usual = s->rows[s->count - 1].is_cut_short ? 1 : table.width;
  if (s->form.separator != ' ' && o.body < s->count) // a later row may be too long
    usual = MIN(usual, MAX(s->rows[o.body].count, 2));
  free(table.kinds);

  size_t end = o.body;
  while (end && !could_name_columns(s, &s->rows[end - 1], usual))
    end--;
  for (o.names = end; o.names && could_name_columns(s, &s->rows[o.names - 1], usual); o.names--)
    if (o.names < end && (usual == 1 || has_gap_after(&s->rows[o.names - 1])))
      break;
  o.name_rows = end - o.names;
  o.has_short_names = !o.name_rows && o.body && s->rows[o.body - 1].width + 1 == usual;
  return o;
}

size_t unnamed_columns(const sample_row *names) {
  size_t k = 0;
  while (k + 1 < names->width && (!*names->cells[k].text || !strncmp(names->cells[k].text, "Unnamed: ", 9)))
    k++;
  return k;
}

// How some columns are written, from a row down.
typedef struct {
  size_t bare, fractional, padded, words, spoiled, gaps;
} tally;

static tally survey(const sample *s, size_t first_row, size_t begin, size_t end) {
  tally t = {0};
  for (const sample_row *row = s->rows + first_row; row < s->rows + s->count; row++) {
    t.gaps += begin >= row->width;
    for (size_t k = begin; k < MIN(end, row->width); k++) {
      const sample_cell *c = &row->cells[k];
      const bool is_finite = c->kind == NUMBER && isfinite(c->value), is_bare = is_bare_integer(c->text);
      t.bare += is_finite && is_bare;
      t.fractional += is_finite && !is_bare;
      t.padded += is_finite && is_padded(c->text, s->style.decimal);
      t.words += c->kind == WORD;
      t.spoiled += c->kind == SPOILED;
      t.gaps += c->kind == EMPTY;
    }
  }
  return t;
}

static bool is_year(const sample_cell *c) {
  return c->kind == NUMBER && c->value >= 1900 && c->value <= 2100;
}

// What the numbers in a row would be as names.
typedef struct {
  size_t first, count;
  bool are_bare, are_consecutive, are_years, beside_misplaced_word;
} numbered_names;

static numbered_names names_in(const sample_row *row) {
  numbered_names n = {.are_bare = true, .are_consecutive = true, .are_years = true};
  for (size_t k = 0; k < row->width; k++) {
    const sample_cell *c = &row->cells[k], *below = cell_at(row + 1, k);
    n.beside_misplaced_word |= c->kind == WORD && below->kind == NUMBER;
    if (c->kind != NUMBER)
      continue;
    n.first = n.count++ ? n.first : k;
    n.are_bare &= is_bare_integer(c->text);
    n.are_consecutive &= c->value == row->cells[n.first].value + (double)(k - n.first);
    n.are_years &= is_year(c) && !is_year(below);
  }
  return n;
}

// pandas names the columns of an unnamed frame 0, 1, 2 and so on. Above an index it leaves the corner empty.
static choice is_pandas_header(const sample *s, const outline *o, bool has_corner, bool counts_zeros) {
  const tally body = survey(s, o->body + 1, 0, SIZE_MAX);
  if (has_corner || (body.padded && !body.bare))
    return YES;
  if (o->width == 1)
    return counts_zeros ? UNSAID : NO;
  return s->form.separator == ' ' && body.bare ? NO
                                               : UNSAID; // it is not known for parting integers by blanks
}

choice has_numbered_header(const sample *s, const outline *o, bool counts_zeros) {
  if (o->name_rows || o->body + 1 >= s->count || s->rows[o->body].comment)
    return NO;
  const sample_row *row = &s->rows[o->body];
  const numbered_names n = names_in(row);
  const tally first_column = survey(s, o->body + 1, 0, 1);
  const bool has_corner = unnamed_columns(row) && !first_column.gaps;
  const bool counts_from_zero = n.are_bare && n.are_consecutive && n.count && row->cells[n.first].value == 0;
  if (counts_from_zero && n.first == unnamed_columns(row) && n.first + n.count == row->width &&
      (has_corner || !n.first))
    return is_pandas_header(s, o, has_corner, counts_zeros);
  if (has_corner && !first_column.fractional)
    return n.are_bare && !first_column.bare ? YES : UNSAID;
  if (!n.count || !n.are_bare)
    return NO;
  if (n.beside_misplaced_word || (n.are_years && (n.count > 1 || row->width > 1)))
    return UNSAID;
  const bool has_label = n.count < row->width && row->cells[0].kind == WORD;
  const bool is_a_series = n.are_consecutive && (n.count > 1 || (counts_from_zero && counts_zeros));
  const bool stands_out = !survey(s, o->body + 1, n.first, SIZE_MAX).bare;
  return has_label && (is_a_series || stands_out) ? UNSAID : NO;
}

// How the numbers in the first column run.
typedef struct {
  double first;
  bool count, rise, are_distinct;
} numbering;

static numbering numbering_of(const sample *s, size_t body) {
  numbering n = {s->rows[body].cells[0].value, true, true, true};
  for (size_t r = body + 1; r < s->count; r++) {
    const double here = s->rows[r].cells[0].value, before = s->rows[r - 1].cells[0].value;
    n.count &= here == before + 1;
    n.rise &= here > before;
    for (size_t above = body; above < r && !n.rise && n.are_distinct; above++)
      n.are_distinct = s->rows[above].cells[0].value != here;
  }
  return n;
}

// R writes no name above its row names, which are 1, 2, 3 unless rows were picked. A title looks the same.
static choice has_row_names(const sample *s, const outline *o, const tally *first_column) {
  const sample_row *names = &s->rows[o->body - 1], *first = &s->rows[o->body];
  if (has_gap_after(names) || first_column->fractional || first_column->spoiled || first_column->gaps)
    return NO;
  if (first->cells[0].quoted && names->cells[0].quoted)
    return YES;
  for (size_t k = 0; k < names->width; k++)
    if (strchr(names->cells[k].text, ' ')) // as R's names have no blanks
      return NO;
  if (first_column->words)
    return YES;
  const numbering n = numbering_of(s, o->body);
  if (n.count && n.first == 1 && o->body + 1 < s->count)
    return YES;
  return n.are_distinct && n.first >= 1 ? UNSAID : NO;
}

// pandas with header=False.
static choice has_bare_index(const sample *s, const tally *first_column, bool counts_zeros) {
  enum { TELLING_ROWS = 5 };
  if (s->form.separator == ' ' || s->rows[0].count < 2 || first_column->bare < s->count)
    return NO;
  const numbering n = numbering_of(s, 0);
  const bool stands_out = !survey(s, 0, 1, SIZE_MAX).bare;
  if (s->count == 1)
    return n.first == 0 && stands_out && counts_zeros ? UNSAID : NO;
  if (n.first == 0 && (n.count || (n.rise && stands_out)))
    return UNSAID;
  return n.are_distinct && stands_out && s->count >= TELLING_ROWS ? UNSAID : NO;
}

choice has_index(const sample *s, const outline *o, bool counts_zeros) {
  if (o->body == s->count)
    return NO;
  const tally first_column = survey(s, o->body, 0, 1);
  if (o->name_rows && unnamed_columns(&s->rows[o->names]))
    return first_column.fractional ? UNSAID : YES;
  if (o->has_short_names)
    return has_row_names(s, o, &first_column);
  return o->body || s->rows[0].comment ? NO : has_bare_index(s, &first_column, counts_zeros);
}
