#include "files/layout.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

#include "files/number.h"

static bool marks_a_missing_value(const char *text) {
  static const char *const marks[] = {"na", "n/a", "#n/a", "null", "none", "-", "?", "."};
  for (size_t m = 0; m < LENGTH(marks); m++)
    if (!strcasecmp(text, marks[m]))
      return true;
  return strlen(text) > 2 && !text[strspn(text, "*")]; // Fortran's, for a number that did not fit
}

static bool is_dotted_date(const char *text) {
  int day, month, year;
  return sscanf(text, "%2d.%2d.%4d", &day, &month, &year) == 3 && year > 999; // NOLINT(*-unchecked-*)
}

// A cell that is not a number but was meant as one: 1.2.3, 12kg, $5, 40%, N/A. Not a date or a label.
static bool is_failed_number(const char *text) {
  enum { UNIT_LETTERS = 3 }; // at most
  const bool full_width_digit = !strncmp(text, "\xef\xbc", 2) && (text[2] & 0xf0) == 0x90;
  if (full_width_digit || marks_a_missing_value(text))
    return true;
  size_t letters = 0;
  const char *digits = text + strcspn(text, "0123456789");
  for (const char *p = text; *p; p++) {
    if (isalpha(*p) && (p < digits || ++letters > UNIT_LETTERS))
      return *text == '#'; // a label, or a spreadsheet's error
    if (p > digits && ((strchr("-/:", *p) && isdigit(p[-1])) || (isdigit(*p) && letters == UNIT_LETTERS)))
      return false; // 2024-01-02, 12:30 or 2Jan2024
  }
  return *digits && !is_dotted_date(text);
}

static bool is_value(const sample_cell *c) { return c->number || is_failed_number(c->text); }

// pandas heads an unnamed table with ",0,1,...".
static bool is_pandas_header(const sample *s, const sample_row *row) {
  return row == s->rows && s->count > 1 && row->width > 1 && !*row->cells[0].text &&
         !strcmp(row->cells[1].text, "0") && *row[1].cells[0].text;
}

typedef enum { VALUES, WORDS, NEITHER } row_kind;

// What a row has in the columns where a typical row has numbers.
static row_kind kind_of_row(const sample *s, const sample_row *row, const sample_row *typical) {
  size_t labels = 0, values = 0;
  for (size_t k = 0; k < MIN(row->width, typical->width); k++)
    if (typical->cells[k].number && *row->cells[k].text)
      ++*(is_value(&row->cells[k]) ? &values : &labels);
  if (is_pandas_header(s, row) || (labels && !row->numbers))
    return WORDS;
  return values && !labels ? VALUES : NEITHER;
}

// The values start after the last row of words that comes before any row of values. A title with a
// number in it ("Report, 2024") looks like values, but a blank line and then words give it away.
static size_t find_body(const sample *s) {
  const sample_row *typical = NULL, *end = s->rows + s->count;
  for (const sample_row *row = s->rows; row < end && (!typical || row <= s->rows + s->count * 3 / 4); row++)
    typical = row->numbers ? row : typical;
  if (!typical)
    return s->count;
  size_t body = 0;
  for (const sample_row *row = s->rows; row < end; row++) {
    const row_kind kind = kind_of_row(s, row, typical);
    const bool title = !body && row->numbers < row->width && row + 1 < end && row[1].line > row->line + 1 &&
                       kind_of_row(s, row + 1, typical) == WORDS;
    if (kind == VALUES && !title)
      break;
    body = kind == WORDS ? (size_t)(row + 1 - s->rows) : body;
  }
  return body;
}

// The row of names: the first with one for each column, as a row of units may follow it.
static const sample_row *find_header(const sample *s, size_t body, size_t width) {
  const sample_row *header = NULL;
  for (size_t r = body; r--;) {
    if (s->rows[r].width < width || (s->rows[r].width > width && s->form.separator == ' '))
      break;
    header = &s->rows[r];
    if (width == 1)
      break;
  }
  return header;
}

static bool holds_values(const sample *s, size_t body, size_t column) {
  for (const sample_row *row = s->rows + body; row < s->rows + s->count; row++)
    if (column < row->width && is_value(&row->cells[column]))
      return true;
  return false;
}

static bool is_blank(const sample *s, size_t body, size_t column) {
  for (const sample_row *row = s->rows + body; row < s->rows + s->count; row++)
    if (column < row->width && *row->cells[column].text)
      return false;
  return true;
}

static excerpt name_of(const sample_row *header, size_t column) {
  const char *name = header && column < header->width ? header->cells[column].text : "";
  return excerpt_of(name, strlen(name));
}

__attribute__((noreturn)) static void list_columns(const source *in, const char *problem, const layout *l,
                                                   const sample_row *header) {
  char list[1000] = "";
  size_t used = 0;
  for (size_t k = 0; k < l->width && used < sizeof list - 100; k++)
    if (l->wanted[k]) {
      const excerpt name = name_of(header, k);
      used += (size_t)snprintf(list + used, sizeof list - used, *name.text ? "%s%zu '%s'" : "%s%zu",
                               used ? ", " : "", k + 1, name.text);
    }
  give_up("%s: %s. The columns of numbers are %s%s. Choose with --column NAME, NUMBER or all", in->name,
          problem, list, used < sizeof list - 100 ? "" : " and more");
}

// An exact name wins over one in another letter case, and either over a number.
static size_t find_column(const source *in, const layout *l, const sample_row *header, const char *wanted) {
  char problem[200];
  for (int exact = 1; exact >= 0; exact--) {
    size_t found = 0, matches = 0;
    for (size_t k = 0; header && k < header->width; k++)
      if (!(exact ? strcmp : strcasecmp)(header->cells[k].text, wanted) && !header->cells[k].number)
        found = k, matches++;
    if (matches == 1)
      return found;
    snprintf(problem, sizeof problem, "%zu columns are named '%.100s'", matches, wanted);
    if (matches)
      list_columns(in, problem, l, header);
  }
  const size_t number = column_number(wanted);
  snprintf(problem, sizeof problem, "there is no column '%.100s'", wanted);
  if (number < 1 || number > l->width)
    list_columns(in, problem, l, header);
  return number - 1;
}

static void name_columns(layout *l, const sample_row *header) {
  l->names = resize(NULL, l->wanted_count + 1, sizeof *l->names);
  for (size_t k = 0, at = 0; k < l->width; k++)
    if (l->wanted[k] && asprintf(&l->names[at++], *name_of(header, k).text ? "%zu '%s'" : "%zu", k + 1,
                                 name_of(header, k).text) < 0)
      give_up("out of memory");
  l->names[l->wanted_count] = NULL;
}

// Whether the first column numbers the rows, from 0 or from 1.
static bool counts_rows(const sample *s, size_t body) {
  const size_t first = column_number(s->rows[body].cells[0].text);
  for (size_t r = body; r < s->count; r++)
    if (!s->rows[r].cells[0].number || column_number(s->rows[r].cells[0].text) != first + r - body)
      return false;
  return first <= 1;
}

// Whether the rows above the values could name columns. A lone cell above a row of several is a title,
// unless the rest is row numbers and one column, as R writes it.
static bool may_have_header(const sample *s, size_t body, size_t width) {
  for (size_t r = 0; r < body; r++)
    if (s->rows[r].width > 1 || width == 1 ||
        (width == 2 && s->form.separator == ' ' && counts_rows(s, body)))
      return true;
  return false;
}

static bool is_year(const sample_cell *c) {
  return column_number(c->text) >= 1900 && column_number(c->text) <= 2100;
}

// A header with numbers for names looks like a row of values. It is refused where there is a sign of it.
static void refuse_numbered_header(const source *in, const sample *s, size_t body) {
  const sample_row *first = &s->rows[body], *next = first + 1;
  if (body + 1 >= s->count || !first->numbers || first->numbers == first->width)
    return;
  bool years = !body, label_over_number = false;
  for (size_t k = 0; k < MIN(first->width, next->width); k++) {
    years &= !first->cells[k].number || (is_year(&first->cells[k]) && !is_year(&next->cells[k]));
    label_over_number |= next->cells[k].number && *first->cells[k].text && !is_value(&first->cells[k]);
  }
  if (years || label_over_number)
    give_up("%s, line %zu: this has both words and numbers, and could be a header or values. If it is a "
            "header, give "
            "--skip %zu; if not, mend it or put a header above it",
            in->name, first->line, first->line);
}

// Under the header, "about 1.5" is a spoiled value and not a unit.
static void refuse_worded_values(const source *in, const sample *s, const sample_row *header, size_t body) {
  for (const sample_row *row = header + 1; row < s->rows + body; row++)
    for (size_t k = 0; k < MIN(row->width, s->rows[body].width); k++) {
      const char *last_word = strrchr(row->cells[k].text, ' ');
      if (s->rows[body].cells[k].number && last_word &&
          is_number(last_word + 1, strlen(last_word + 1), s->form.decimal))
        give_up("%s, line %zu, column %zu: '%s' is not a number. If the line is a header, remove it or the "
                "one above",
                in->name, row->line, k + 1, name_of(row, k).text);
    }
}

static void choose_columns(const source *in, layout *l, const sample_row *header,
                           const read_request *request) {
  if (request->column && !l->all) {
    const size_t column = find_column(in, l, header, request->column);
    memset(l->wanted, 0, l->width), memset(l->blank, 0, l->width);
    l->wanted[column] = true, l->wanted_count = 1;
  } else if (l->wanted_count > 1 && !l->all) {
    list_columns(in, "it is not clear which column is meant", l, header);
  }
  name_columns(l, header);
  if (!request->column && l->wanted_count < l->width)
    remark("%s: read %zu of the %zu columns, %s%s; the others hold labels or nothing", in->name,
           l->wanted_count, l->width, l->wanted_count > 1 ? "starting with " : "",
           l->wanted_count ? l->names[0] : "none");
}

layout find_layout(const source *in, const sample *s, const read_request *request) {
  const size_t body = find_body(s);
  if (s->count && body == s->count)
    give_up("%s, line %zu: '%s' is not a number, and no numbers follow it", in->name, s->rows[0].line,
            name_of(&s->rows[0], 0).text);
  if (!s->count && request->column)
    give_up("%s: there is no column '%s', as it is empty", in->name, request->column);
  layout l = {.first_line = body ? s->rows[body - 1].last_line + 1 : 0};
  if (s->count)
    refuse_numbered_header(in, s, body);
  const sample_row *header = body ? find_header(s, body, s->rows[body].width) : NULL;
  if (header)
    refuse_worded_values(in, s, header, body);
  l.all = request->column ? !strcasecmp(request->column, "all") : request->all_columns;
  const bool one_chosen = request->column && !l.all;
  for (size_t r = body; r < s->count && !header; r++) // a chosen column may be empty at first
    l.width =
        MAX(l.width, one_chosen && s->form.separator != ' ' ? s->rows[r].separators + 1 : s->rows[r].width);
  l.width = header ? header->width : l.width;
  l.wanted = resize(NULL, l.width, sizeof *l.wanted), l.blank = resize(NULL, l.width, sizeof *l.blank);
  const bool has_index =
      header && !*header->cells[0].text && counts_rows(s, body); // as pandas and R write it
  for (size_t k = 0; k < l.width; k++) {
    l.wanted_count += l.wanted[k] = holds_values(s, body, k) && !(has_index && k == 0);
    l.blank[k] = is_blank(s, body, k);
  }

  l.whole = !one_chosen && l.wanted_count == l.width && !may_have_header(s, body, l.width);
  if (!l.whole)
    choose_columns(in, &l, header, request);
  if (body > (header != NULL))
    remark("%s: took everything down to line %zu, '%s', for titles and headers", in->name,
           s->rows[body - 1].line, name_of(&s->rows[body - 1], 0).text);
  return l;
}
