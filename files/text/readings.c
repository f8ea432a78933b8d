#include "files/text/readings.h"

#include <ctype.h>
#include <stdio.h>

// From the strongest: a label often holds a blank or a comma, and seldom a tab. A tab also stands for no
// separator at all, and comes first because it is the strictest about what follows the sample.
static const char separators[] = "\t;|, ";
static const number_style styles[] = {{'.', 0},   {',', 0},   {'.', ','},  {',', '.'},
                                      {'.', ' '}, {',', ' '}, {'.', '\''}, {',', '\''}};

// One reading, tried on the sample.
typedef struct {
  reading how;
  bool fits;
  size_t hiding_line; // where a label holds what another separator would make a number
  size_t width, digits;
  bool names_each_column;
  uint64_t answer; // a digest of the values, and of their places if those matter
  size_t count;
  char preview[80];
} trial;

typedef struct {
  const read_request *request;
  trial trials[4 * LENGTH(styles) * (sizeof separators - 1)]; // with and without a header and an index
  size_t count;
} contest;

static outline with_header(const sample *s, outline o, choice header, choice given) {
  if (header == YES && !o.name_rows && !(given && o.has_short_names) && o.body < s->count)
    return (outline){.body = o.body + 1, .names = o.body, .name_rows = 1, .width = o.width};
  if (given == NO)
    return (outline){.body = o.body, .width = o.width};
  return o;
}

static void digest(trial *t, uint64_t word) {
  t->answer = ((t->answer + 1) ^ word) * 0x9e3779b97f4a7c15;
  t->answer ^= t->answer >> 32;
}

static void note_value(trial *t, double value) {
  enum { SHOWN = 4 };
  digest(t, double_bits(value));
  const size_t used = strlen(t->preview);
  if (t->count < SHOWN)
    snprintf(t->preview + used, sizeof t->preview - used, "%s%.9g", used ? "  " : "", value);
  if (t->count++ == SHOWN)
    snprintf(t->preview + used, sizeof t->preview - used, "  ...");
}

static size_t digits_in(const sample_cell *c) {
  size_t digits = c->kind == NUMBER || (c->kind == EMPTY && *c->text); // so that inf and NA count
  for (const char *p = c->text; c->kind == NUMBER && *p; p++)
    digits += 2 * (size_t)(isdigit(*p) != 0);
  return digits;
}

static void try_row(trial *t, const sample *s, const layout *l, const sample_row *row, const char *stronger) {
  const bool is_short = s->form.separator == ' ' && row->width < l->width && !row->is_cut_short;
  t->fits &= l->whole || (!is_short && row->width <= l->width);
  for (size_t k = 0; k < MIN(row->width, l->width); k++) {
    const sample_cell *c = &row->cells[k];
    t->digits += digits_in(c);
    if (l->roles[k] != READ) {
      if (!t->hiding_line && !c->quoted && c->kind != NUMBER && hides_a_number(c->text, stronger))
        t->hiding_line = row->line;
    } else if (c->kind == NUMBER) {
      note_value(t, c->value);
    } else {
      t->fits &= c->kind == EMPTY;
    }
  }
}

// A header speaks for its separator if it has a name for each column, and no stronger separator in them.
static bool names_each_column(const sample *s, const layout *l, size_t body_width, const char *stronger) {
  const bool is_comment = l->names == l->comment.rows;
  if (!l->name_rows || l->shift || (is_comment && l->width == 1))
    return false;
  const sample_row *names = &l->names[l->name_rows - 1];
  for (size_t k = 0; k < names->width; k++)
    if (!names->cells[k].quoted &&
        (strpbrk(names->cells[k].text, stronger) || names->cells[k].kind == NUMBER))
      return false;
  const bool is_just_above = is_comment || names == &s->rows[l->body - 1];
  if (body_width == 1)
    return is_just_above && l->width == 1 && s->style.decimal == ',' && !s->style.thousands;
  return is_just_above && names->width == l->width;
}

static trial try_reading(const sample *s, const outline *o, reading how, const read_request *request) {
  char stronger[sizeof separators] = "";
  if (!request->given.separator)
    memcpy(stronger, separators, strcspn(separators, (char[]){how.separator, 0}));
  layout l;
  lay_out(&l, s, o, &how, request);
  trial t = {.how = how, .fits = !s->has_fault && (!*l.problem || l.needs_column), .width = l.width};
  for (const sample_row *row = s->rows + l.body; row < s->rows + s->count; row++) {
    try_row(&t, s, &l, row, stronger);
    if (request->shape != ANY_SHAPE)
      digest(&t, t.count);
  }
  t.names_each_column =
      t.digits && names_each_column(s, &l, MAX(o->width, s->rows[s->count - 1].count), stronger);
  if (t.names_each_column)
    t.hiding_line = 0;
  t.fits &= t.digits && l.read_count && !t.hiding_line;
  free_layout(&l);
  return t;
}

// What was given, or else what the signs say.
static bool allows(choice given, choice sign, choice wanted) {
  return given ? given == wanted : sign == UNSAID || sign == wanted;
}

static void try_headers_and_indexes(contest *c, const sample *s) {
  const read_request *request = c->request;
  const reading *given = &request->given;
  const outline plain = find_outline(s);
  const choice numbered = has_numbered_header(s, &plain, request->counts_zeros);
  for (choice header = NO; header >= YES; header--) {
    if (!allows(given->header, numbered, header))
      continue;
    const outline o = with_header(s, plain, header, given->header);
    choice indexed = has_index(s, &o, request->counts_zeros);
    if (indexed == UNSAID && request->shape == GAPS_AS_NAN) // comparing an index too does no harm
      indexed = NO;
    for (choice index = NO; index >= YES; index--) {
      const reading how = {s->form.separator, s->style.decimal, s->style.thousands, header, index,
                           given->comments};
      if (allows(given->index, indexed, index))
        c->trials[c->count++] = try_reading(s, &o, how, request);
    }
  }
}

static bool is_as_given(number_style style, const reading *given) {
  return (!given->decimal || style.decimal == given->decimal) &&
         (!given->thousands || style.thousands == given->thousands);
}

// A style counts where it was asked for, or where some number shows it. 1.234 shows grouping only between
// semicolons or beside decimal commas, and 100 200 does not on a lone line or between commas.
static bool is_shown(const sample *s, const reading *given) {
  const number_style style = s->style;
  bool has_decimals = false, has_groups = false;
  for (const sample_cell *c = s->cells; c < s->cells + s->cell_count; c++) {
    has_decimals |= c->kind == NUMBER && strchr(c->text, style.decimal);
    has_groups |= c->kind == NUMBER && c->grouped;
  }
  const bool may_be_asked = given->separator || s->form.separator != ',';
  if (!style.thousands)
    return style.decimal == '.' || has_decimals || (given->decimal && may_be_asked);
  if (given->thousands)
    return has_groups || given->thousands != s->form.separator || given->separator;
  if (style.thousands == '.')
    return has_groups && (has_decimals || given->decimal || s->form.separator == ';');
  if (style.decimal == ',')
    return has_groups && (has_decimals || given->decimal);
  const bool could_be_columns = s->count == 1 || s->form.separator == ',';
  return has_groups && (has_decimals || style.thousands != ' ' || !could_be_columns);
}

// Spares most files the work of interpreting them in every style.
static bool has_mark(const sample *s, char mark) {
  const char *marks = mark == ' ' ? " \xc2\xe2" : (char[]){mark, 0};
  for (const sample_cell *c = s->cells; c < s->cells + s->cell_count; c++)
    if (strpbrk(c->text, marks))
      return true;
  return false;
}

static void try_styles(contest *c, sample *s) {
  const reading *given = &c->request->given;
  for (const number_style *style = styles; style < styles + LENGTH(styles); style++) {
    const char mark = style->thousands ? style->thousands : style->decimal;
    const bool is_default = style == styles, is_asked = style->thousands ? given->thousands : given->decimal;
    if (!is_as_given(*style, given) || !(is_default || is_asked || has_mark(s, mark)))
      continue;
    interpret(s, *style);
    if (is_shown(s, given))
      try_headers_and_indexes(c, s);
  }
}

// Blanks include tabs, so they would only cut such a table's labels apart and close up its empty cells.
static bool tabs_suffice(const contest *c) {
  for (const trial *t = c->trials; t < c->trials + c->count; t++)
    if (t->how.separator == '\t' && t->fits && t->width > 1 && !t->how.thousands)
      return true;
  return false;
}

// Where a header names each column, readings that find other columns are out. A lone name yields to several.
static void heed_headers(contest *c) {
  const trial *named = NULL;
  for (const trial *t = c->trials; t < c->trials + c->count; t++)
    if (t->names_each_column && (t->fits || t->width > 1) && (!named || (named->width == 1 && t->width > 1)))
      named = t;
  const size_t width = named ? named->width : 0;
  for (trial *t = c->trials; width && t < c->trials + c->count; t++)
    if (t->width != width && !(t->names_each_column && t->width > 1)) {
      t->fits = false;
      t->digits = 0;
    } else if (width > 1 && !t->names_each_column && t->how.separator != named->how.separator) {
      t->fits = false;
    }
}

static const char *spelled(char mark) {
  static const char *const names[][2] = {{"\t", "tab"}, {" ", "space"}, {";", "';'"},  {"|", "'|'"},
                                         {",", ","},    {".", "."},     {"'", "\"'\""}};
  size_t n = 0;
  while (n + 1 < LENGTH(names) && *names[n][0] != mark)
    n++;
  return names[n][1];
}

// The options that set this reading apart from its rivals.
static void write_options(FILE *out, const trial *t, const trial *const *rivals, size_t count) {
  const reading *how = &t->how;
  bool separator = false, decimal = false, header = false, index = false;
  for (size_t r = 0; r < count; r++) {
    const reading *other = &rivals[r]->how;
    const bool same_cut = other->separator == how->separator;
    const bool same_style = same_cut && other->decimal == how->decimal && other->thousands == how->thousands;
    separator |= !same_cut && (t->width > 1 || (how->decimal == '.' && !how->thousands));
    decimal |= other->decimal != how->decimal && (how->decimal == ',' || same_cut);
    header |= same_style && other->header != how->header;
    index |= same_style && other->header == how->header && other->index != how->index;
  }
  if (separator)
    fprintf(out, " --separator %s", spelled(how->separator));
  if (decimal && !(how->thousands && strchr(".,", how->thousands)))
    fprintf(out, " --decimal %s", spelled(how->decimal));
  if (how->thousands)
    fprintf(out, " --thousands %s", spelled(how->thousands));
  if (header)
    fprintf(out, " --header %s", how->header == YES ? "yes" : "no");
  if (index)
    fprintf(out, " --index %s", how->index == YES ? "yes" : "no");
}

static void write_meaning(FILE *out, const trial *t) {
  const reading *how = &t->how;
  fprintf(out, "%zu column%s%s%s%s%s", t->width, t->width == 1 ? "" : "s",
          how->decimal == ',' && !how->thousands ? ", decimal commas" : "",
          how->thousands ? ", thousands grouped" : "", how->header == YES ? ", a header of numbers" : "",
          how->index == YES ? ", the first an index" : "");
}

__attribute__((noreturn)) static void ask(const source *in, const trial *const *rivals, size_t count) {
  char *text;
  size_t size;
  FILE *out = checked(open_memstream(&text, &size));
  for (size_t r = 0; r < count; r++) {
    fputs("\n ", out);
    write_options(out, rivals[r], rivals, count);
    fputs("\n      ", out);
    write_meaning(out, rivals[r]);
    fprintf(out, ": %s", rivals[r]->count ? rivals[r]->preview : "empty at first");
  }
  fclose(out);
  give_up("%s can be read in %zu ways that give different values. Choose one:%s", in->name, count, text);
}

// The first that fits if all that do agree, and otherwise the one that finds the most digits.
static const trial *decide(const source *in, const contest *c) {
  const trial *rivals[LENGTH(c->trials)], *nearest = c->trials;
  size_t count = 0;
  for (const trial *t = c->trials; t < c->trials + c->count; t++) {
    size_t same = 0;
    while (same < count && rivals[same]->answer != t->answer)
      same++;
    if (t->fits && same == count)
      rivals[count++] = t;
    nearest = t->digits > nearest->digits ? t : nearest;
  }
  if (count > 1)
    ask(in, rivals, count);
  return count ? rivals[0] : nearest;
}

void choose_reading(const source *in, char newline, size_t line, const read_request *request, sample *s,
                    layout *l) {
  const reading *given = &request->given;
  dialect form = {.newline = newline, .has_comments = given->comments != NO};
  contest c = {.request = request};
  for (const char *separator = given->separator ? (char[]){given->separator, 0} : separators; *separator;
       separator++) {
    const bool is_first = !c.count;
    if (!is_first &&
        (!memchr(in->at, *separator, unread_bytes(in)) && (*separator != ' ' || !strchr(in->at, '\t'))))
      continue;
    if (*separator == ' ' && tabs_suffice(&c))
      continue;
    form.separator = *separator;
    *s = take_sample(in, form, line);
    if (s->count && (is_first || s->cell_count > s->count))
      try_styles(&c, s);
    free_sample(s);
  }
  heed_headers(&c);
  const trial empty = {.how = {form.separator, '.', 0, NO, NO, given->comments}};
  const trial *chosen = c.count ? decide(in, &c) : &empty;
  if (chosen->hiding_line)
    give_up("%s, line %zu: the line has several kinds of separator, and no one of them makes a table. Mend "
            "it, or "
            "give --separator",
            in->name, chosen->hiding_line);
  form.separator = chosen->how.separator;
  *s = take_sample(in, form, line);
  interpret(s, (number_style){chosen->how.decimal, chosen->how.thousands});
  const outline o = with_header(s, find_outline(s), chosen->how.header, given->header);
  lay_out(l, s, &o, &chosen->how, request);
}
