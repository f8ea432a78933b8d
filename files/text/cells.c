#include "files/text/cells.h"

#include "files/number.h"

static int is_never(unsigned char c) { return (void)c, 0; }
static int is_newline(unsigned char c) { return c == '\n' || c == '\r'; }

void open_scanner(scanner *s, source *in, dialect form, size_t line) {
  *s = (scanner){.in = in, .form = form, .line = line};
  memcpy(s->stops, (char[]){form.newline, form.separator, form.separator == ' ' ? '\t' : 0, 0},
         sizeof s->stops);
  csv_init(&s->quoted, 0);
  csv_set_delim(&s->quoted, (unsigned char)form.separator);
  csv_set_term_func(&s->quoted, is_newline);
  if (form.separator == ' ' || form.separator == '\t')
    csv_set_space_func(&s->quoted, is_never);
}

void close_scanner(scanner *s) { csv_free(&s->quoted); }

void skip_line(source *in, char newline) {
  char *found;
  while (!(found = memchr(in->at, newline, (size_t)(in->end - in->at))) && !in->at_end) {
    in->at = in->end;
    refill(in);
  }
  in->at = found ? found + 1 : in->end;
}

static bool is_blank(const scanner *s, char c) {
  return c == ' ' || (c == '\t' && s->form.separator != '\t') || (c == '\r' && s->form.newline != '\r') ||
         c == '\f' || c == 0x1a; // the last is DOS's end of file
}

// Afterwards the buffer holds the longest cell allowed, or all the rest of the input.
INLINE void skip_blanks(const scanner *s) {
  source *in = s->in;
  for (;;) {
    if (in->end - in->at <= MAX_CELL_BYTES && !in->at_end)
      refill(in);
    if (!is_blank(s, *in->at))
      return;
    in->at++;
  }
}

// A spreadsheet's #N/A or #DIV/0! is a bad value, not a comment.
static bool starts_comment(const scanner *s, const char *p, bool starts_line) {
  static const char *const errors[] = {"N/A",   "DIV/",  "VALUE!", "REF!", "NUM!",
                                       "NAME?", "NULL!", "WERT!",  "NV"};
  if (!s->form.has_comments)
    return false;
  if (*p != '#')
    return starts_line && (*p == '%' || *p == '!' || (p[0] == '/' && p[1] == '/'));
  for (size_t e = 0; e < LENGTH(errors); e++)
    if (!strncmp(p + 1, errors[e], strlen(errors[e])))
      return false;
  return true;
}

static void take_quoted(void *text, size_t length, void *context) {
  scanner *s = context;
  s->current->text = length ? text : "";
  s->current->length = length;
  s->quoted_end = 1;
}

// libcsv takes the cell up to its separator, which is left unread.
static void read_quoted(scanner *s, cell *c) {
  source *in = s->in;
  const char *limit = in->at + MIN(in->end - in->at, MAX_CELL_BYTES);
  s->current = c;
  s->quoted_end = 0;
  c->quoted = true;
  for (; in->at < limit; in->at++) {
    const char byte = s->form.separator == ' ' && *in->at == '\t' ? ' ' : *in->at;
    csv_parse(&s->quoted, &byte, 1, take_quoted, NULL, s);
    if (s->quoted_end)
      break;
    s->line += byte == s->form.newline;
  }
  if (!s->quoted_end && in->at == in->end)
    csv_parse(&s->quoted, "\n", 1, take_quoted, NULL, s);
  if (!s->quoted_end)
    c->fault = "a quote is opened and never closed";
  csv_fini(&s->quoted, NULL, NULL, NULL);
}

// A comment may follow a number, after a blank.
static size_t before_comment(const scanner *s, const char *text, size_t length) {
  const char *hash = memchr(text, '#', length);
  if (!hash)
    return length;
  size_t kept = (size_t)(hash - text);
  while (kept && is_blank(s, text[kept - 1]))
    kept--;
  const bool follows_number = is_number(text, kept, '.') || is_number(text, kept, ',');
  return text + kept < hash && follows_number && starts_comment(s, hash, false) ? kept : length;
}

static void read_plain(const scanner *s, cell *c) {
  source *in = s->in;
  c->text = in->at;
  c->length = strcspn(in->at, s->stops);
  if (s->form.has_comments && s->form.separator != ' ' && c->column >= s->last_column)
    c->length = before_comment(s, c->text, c->length);
  in->at += c->length;
  if (c->length >= MAX_CELL_BYTES)
    c->fault = "the cell is longer than 64 KB";
  else if (!*in->at && in->at < in->end)
    c->fault = "a NUL byte: the file is damaged, or is not text";
}

static void trim(const scanner *s, cell *c) {
  static const char no_break_space[2] = {'\xc2', '\xa0'};
  for (size_t before = 0; c->length && c->length != before;) {
    before = c->length;
    const char *last = c->text + c->length - 1;
    if (is_blank(s, *last))
      c->length--;
    else if (is_blank(s, *c->text)) {
      c->text++;
      c->length--;
    } else if (c->length >= 2 && !memcmp(last - 1, no_break_space, 2))
      c->length -= 2;
    else if (c->length >= 2 && !memcmp(c->text, no_break_space, 2)) {
      c->text += 2;
      c->length -= 2;
    }
  }
}

// Steps over what follows a cell, which may move the buffer, so it is done when the next is wanted.
static bool reach_next_cell(scanner *s) {
  source *in = s->in;
  skip_blanks(s);
  if (s->column && *in->at == s->form.separator) {
    in->at++;
    skip_blanks(s);
    return true;
  }
  while (in->at < in->end && (*in->at == s->form.newline || starts_comment(s, in->at, !s->column))) {
    if (*in->at != s->form.newline && !s->column && s->watcher)
      s->watcher(s->context, in->at, (size_t)(strchrnul(in->at, s->form.newline) - in->at), s->line);
    if (*in->at == s->form.newline)
      in->at++;
    else
      skip_line(in, s->form.newline);
    s->line++;
    s->column = 0;
    skip_blanks(s);
  }
  return in->at < in->end;
}

// Most cells are a few plain characters between two marks, and need none of the care above.
INLINE bool next_plain_cell(scanner *s, cell *c) {
  char *start = s->in->at + 1, *end = start;
  const bool new_line = start[-1] == s->form.newline;
  if (!s->column || s->in->end - start <= MAX_CELL_BYTES || (!new_line && start[-1] != s->form.separator))
    return false;
  while ((signed char)*end > ',' && *end != '/' && *end != s->form.separator)
    end++;
  if (end == start || end - start >= MAX_CELL_BYTES || (*end != s->form.newline && *end != s->form.separator))
    return false;
  s->line += new_line;
  s->column = new_line ? 1 : s->column + 1;
  *c = (cell){.text = start, .length = (size_t)(end - start), .line = s->line, .column = s->column - 1};
  s->in->at = end;
  return true;
}

bool next_cell(scanner *s, cell *c) {
  if (next_plain_cell(s, c))
    return true;
  if (!reach_next_cell(s))
    return false;
  *c = (cell){.text = "", .line = s->line, .column = s->column++};
  if (*s->in->at == '"')
    read_quoted(s, c);
  else
    read_plain(s, c);
  trim(s, c);
  if (c->fault)
    s->in->at = s->in->end;
  return true;
}
