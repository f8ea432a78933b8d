#include "files/text/layout.h"

#include <stdarg.h>
#include <stdio.h>
#include <strings.h>

static const char *name_in(const layout *l, size_t row, size_t column) {
  return column < l->shift ? "" : cell_at(&l->names[row], column - l->shift)->text;
}

const char *column_name(const layout *l, size_t column) { return l->name_rows ? name_in(l, 0, column) : ""; }

typedef struct {
  char text[80];
} label;

static label label_of(const layout *l, size_t column) {
  const char *name = column_name(l, column);
  label made;
  snprintf(made.text, sizeof made.text, *name ? "%zu '%s'" : "%zu", column + 1,
           excerpt_of(name, strlen(name)).text);
  return made;
}

char **labels_of_columns(const layout *l) {
  if (l->whole)
    return NULL;
  char **labels = resize(NULL, l->read_count + 1, sizeof *labels), **next = labels;
  for (size_t k = 0; k < l->width; k++)
    if (l->roles[k] == READ)
      *next++ = checked(strdup(label_of(l, k).text));
  *next = NULL;
  return labels;
}

__attribute__((format(printf, 2, 3))) static void add_to_problem(layout *l, const char *format, ...) {
  const size_t used = strlen(l->problem);
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(l->problem + used, sizeof l->problem - used, format, arguments);
  va_end(arguments);
}

static void list_columns(layout *l) {
  enum { LISTED = 12 };
  if (!l->read_count) {
    add_to_problem(l, ", as it has no values");
    return;
  }
  size_t listed = 0;
  add_to_problem(l, ". The columns of numbers are ");
  for (size_t k = 0; k < l->width && listed < LISTED; k++)
    if (l->roles[k] == READ)
      add_to_problem(l, "%s%s", listed++ ? ", " : "", label_of(l, k).text);
  add_to_problem(l, "%s. Choose with --column NAME, NUMBER or all",
                 l->read_count > LISTED ? " and more" : "");
}

// savetxt puts its header in a comment, "# t,x", and a header's first name may start like one, "%CPU,%MEM".
// Returns whether it is of the second kind.
static bool take_names_from_comment(layout *l, const sample *s) {
  const sample_row *first = &s->rows[l->body];
  const size_t mark = *first->comment == '/' ? 2 : 1;
  const bool is_attached = first->comment_length > mark && !strchr(" \t#%!/", first->comment[mark]);
  const size_t start = is_attached ? 0 : mark;
  l->comment = sample_of_line(first->comment + start, first->comment_length - start, s->form, s->style);
  const sample_row *row = l->comment.rows;
  if (!l->comment.count || row->width != l->width)
    return false;
  for (size_t k = 0; k < row->width; k++)
    if (row->cells[k].kind == NUMBER)
      return false;
  l->names = row;
  l->name_rows = 1;
  return is_attached;
}

// Returns whether the rows above the body say that its columns differ in kind.
static bool find_names(layout *l, const sample *s, const outline *o, const reading *how) {
  if (how->header == NO && !o->name_rows && !o->has_short_names && l->body < s->count &&
      s->rows[l->body].comment)
    return take_names_from_comment(l, s) || (l->body && s->rows[l->body - 1].width > 1);
  if (o->name_rows) {
    l->names = &s->rows[o->names];
    l->name_rows = o->name_rows;
    l->width = MAX(MIN(l->width, l->names->count), l->names->width);
  } else if (o->has_short_names && l->has_index) {
    l->names = &s->rows[l->body - 1];
    l->name_rows = 1;
    l->shift = 1;
  }
  return l->name_rows || (l->body && s->rows[l->body - 1].width > 1);
}

// One number among labels could be a value. A label such as 7up among others could not.
static column_role role_by_cells(const sample *s, size_t body, size_t column) {
  size_t count[WORD + 1] = {0};
  for (const sample_row *row = s->rows + body; row < s->rows + s->count && !count[NUMBER]; row++)
    count[cell_at(row, column)->kind]++;
  if (count[NUMBER] || (count[SPOILED] && count[SPOILED] >= count[WORD]))
    return READ;
  return count[WORD] ? PASSED_OVER : UNSEEN;
}

static void find_roles(layout *l, const sample *s) {
  l->roles = resize(NULL, l->width, sizeof *l->roles);
  for (size_t k = 0; k < l->width; k++)
    l->roles[k] = role_by_cells(s, l->body, k);
  const size_t unnamed = l->name_rows && !l->shift ? unnamed_columns(l->names) : 0;
  for (size_t k = 0; l->has_index && k < MIN(MAX(unnamed, 1), l->width); k++)
    l->roles[k] = PASSED_OVER;
  for (size_t k = 0; k < l->width; k++)
    l->read_count += l->roles[k] == READ;
  // With no numbers in sight, they must be in a column that starts empty.
  const bool none_seen = !l->read_count;
  for (size_t k = 0; none_seen && k < l->width; k++)
    if (l->roles[k] == UNSEEN && (!l->name_rows || *column_name(l, k))) {
      l->roles[k] = READ;
      l->read_count++;
    }
}

static bool has_name(const layout *l, size_t column, const char *wanted, bool exactly) {
  for (size_t row = 0; row < l->name_rows; row++) {
    const char *name = name_in(l, row, column);
    if (!exactly && !column && l->names == l->comment.rows)
      name += *wanted == *name ? 0 : strspn(name, "#%!/");
    if (!(exactly ? strcmp : strcasecmp)(name, wanted))
      return true;
  }
  return false;
}

// From 1, or 0 if there is none. An exact name wins over one in another letter case.
static size_t column_named(layout *l, const char *wanted) {
  for (int exactly = 1; exactly >= 0; exactly--) {
    size_t found = 0, matches = 0;
    for (size_t k = 0; k < l->width; k++)
      if (has_name(l, k, wanted, exactly)) {
        found = k + 1;
        matches++;
      }
    if (matches > 1) {
      add_to_problem(l, "%zu columns are named '%.100s'", matches, wanted);
      list_columns(l);
    }
    if (matches)
      return found;
  }
  return 0;
}

static const char *after_prefix(const char *text, const char *prefix) {
  return strncmp(text, prefix, strlen(prefix)) ? NULL : text + strlen(prefix);
}

// From 1, or 0 if there is a problem. `option` is the one that gave the text.
static size_t find_column(layout *l, const char *wanted, const char *option) {
  const char *as_name = after_prefix(wanted, "name:"), *as_number = after_prefix(wanted, "number:");
  const size_t named = as_number ? 0 : column_named(l, as_name ? as_name : wanted);
  size_t numbered = column_number(as_number ? as_number : wanted);
  numbered = numbered <= l->width ? numbered : 0;
  if (named && numbered && named != numbered)
    add_to_problem(l,
                   "%s %s could be a name or a position:\n"
                   "  %s name:%s is column %s\n  %s number:%s is column %s",
                   option, wanted, option, wanted, label_of(l, named - 1).text, option, wanted,
                   label_of(l, numbered - 1).text);
  if (!named && !numbered) {
    add_to_problem(l, "there is no column '%.100s'", wanted);
    list_columns(l);
  }
  return *l->problem ? 0 : MAX(named, numbered);
}

static void choose_column(layout *l, const char *wanted) {
  const size_t chosen = *l->problem ? 0 : find_column(l, wanted, "--column");
  if (!chosen)
    return;
  if (l->roles[chosen - 1] == LABELS)
    add_to_problem(l, "--by and --column name the same column");
  for (size_t k = 0; k < l->width; k++)
    l->roles[k] = k + 1 == chosen ? READ : l->roles[k] == LABELS ? LABELS : PASSED_OVER;
  l->read_count = 1;
}

static void choose_labels(layout *l, const char *wanted) {
  const size_t chosen = find_column(l, wanted, "--by");
  if (!chosen)
    return;
  l->read_count -= l->roles[chosen - 1] == READ;
  l->roles[chosen - 1] = LABELS;
}

// The word "all" asks for every column, unless it is written just as a column's name is.
static bool asks_for_all(const layout *l, const read_request *request) {
  if (!request->column)
    return request->all_columns;
  for (size_t k = 0; k < l->width && strcmp(request->column, "all") != 0; k++)
    if (has_name(l, k, request->column, true))
      return false;
  return !strcasecmp(request->column, "all");
}

void lay_out(layout *l, const sample *s, const outline *o, const reading *how, const read_request *request) {
  *l = (layout){.body = o->body, .width = o->width, .has_index = how->index == YES};
  l->first_line = o->body ? s->rows[o->body - 1].last_line + 1 : 0;
  const bool has_header = find_names(l, s, o, how) && request->given.header != NO;
  l->takes_all = asks_for_all(l, request);
  const bool is_one_chosen = request->column && !l->takes_all;
  if ((is_one_chosen || l->has_index) && !l->name_rows && s->form.separator != ' ')
    for (size_t r = l->body; r < s->count; r++) // the column may start empty
      l->width = MAX(l->width, s->rows[r].count);
  find_roles(l, s);
  if (request->label_column)
    choose_labels(l, request->label_column);
  l->whole = !is_one_chosen && !request->label_column && !has_header && l->read_count == l->width;
  if (is_one_chosen) {
    choose_column(l, request->column);
  } else if (!*l->problem && l->read_count > 1 && !l->whole && !l->takes_all) {
    l->needs_column = true;
    add_to_problem(l, "it is not clear which column is meant");
    list_columns(l);
  }
}

void free_layout(layout *l) {
  free(l->roles);
  free_sample(&l->comment);
}
