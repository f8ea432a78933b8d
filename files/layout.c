#include "files/layout.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

// A cell that is not a number but was meant as one: 1.2.3, 12kg, $5, 40%, N/A. Not a date or a label.
static bool is_failed_number(const char *text) {
  static const char *const missing[] = {"na", "n/a", "#n/a", "null", "none", "-", "?", "."};
  for (size_t m = 0; m < LENGTH(missing); m++)
    if (!strcasecmp(text, missing[m]))
      return true;
  if (!strncmp(text, "\xef\xbc", 2) && (text[2] & 0xf0) == 0x90) // a full-width digit
    return true;
  size_t letters = 0;
  const char *p = text + strcspn(text, "0123456789");
  for (const char *q = text; *q; q++) {
    if (isalpha(*q) && (q < p || ++letters > 3))
      return *text == '#';
    if (q > p && ((strchr("-/:", *q) && isdigit(q[-1])) || (isdigit(*q) && letters == 3)))
      return false;
  }
  int day, month, year;
  return *p &&
         !(sscanf(text, "%2d.%2d.%4d", &day, &month, &year) == 3 && year > 999); // NOLINT(*-unchecked-*)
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

// Whether the rows above the values could name columns. A lone cell above a row of several is a title.
static bool may_have_header(const sample *s, size_t body, size_t width) {
  for (size_t r = 0; r < body; r++)
    if (s->rows[r].width > 1 || width == 1)
      return true;
  return false;
}

static void choose_columns(const source *in, layout *l, const sample_row *header,
                           const read_request *request) {
  const bool all = request->column ? !strcasecmp(request->column, "all") : request->all_columns;
  if (request->column && !all) {
    const size_t column = find_column(in, l, header, request->column);
    memset(l->wanted, 0, l->width);
    l->wanted[column] = true, l->wanted_count = 1;
  } else if (l->wanted_count > 1 && !all) {
    list_columns(in, "it is not clear which column is meant", l, header);
  }
  name_columns(l, header);
  if (!request->column && l->wanted_count < l->width)
    remark("%s: read %s %s; the others hold no numbers", in->name,
           l->wanted_count == 1 ? "column" : "the columns from", l->wanted_count ? l->names[0] : "none");
}

layout find_layout(const source *in, const sample *s, const read_request *request) {
  const size_t body = find_body(s);
  if (s->count && body == s->count)
    give_up("%s, line %zu: '%s' is not a number, and no numbers follow it", in->name, s->rows[0].line,
            name_of(&s->rows[0], 0).text);
  if (!s->count && request->column)
    give_up("%s: there is no column '%s', as it is empty", in->name, request->column);
  layout l = {.first_line = body ? s->rows[body].line : 0};
  for (size_t r = body; r < s->count; r++)
    l.width = r < body + 3 || !body ? MAX(l.width, s->rows[r].width) : l.width;
  const sample_row *header = find_header(s, body, l.width);
  l.width = MAX(l.width, header ? header->width : 0);
  l.wanted = resize(NULL, l.width, sizeof *l.wanted);
  for (size_t k = 0; k < l.width; k++)
    l.wanted_count += l.wanted[k] = holds_values(s, body, k);

  l.whole = (!request->column || !strcasecmp(request->column, "all")) && l.wanted_count == l.width &&
            !may_have_header(s, body, l.width);
  if (!l.whole)
    choose_columns(in, &l, header, request);
  if (body > (header != NULL))
    remark("%s: took everything down to line %zu, '%s', for titles and headers", in->name,
           s->rows[body - 1].line, name_of(&s->rows[body - 1], 0).text);
  return l;
}
