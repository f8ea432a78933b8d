// Works out a text's separator and decimal mark.
#include <regex.h>

#include "algorithms/portable.h"
#include "files/sample.h"

// Whether only numbers follow the first row that has nothing else.
static bool body_is_clean(const sample *s) {
  bool in_body = false;
  for (const sample_row *row = s->rows; row < s->rows + s->count; row++) {
    if (in_body && row->numbers != row->width)
      return false;
    in_body |= row->numbers == row->width;
  }
  return in_body;
}

// The bytes that lie in numbers, up to a line. Samples of other dialects may stop at other lines.
static size_t score(const sample *s, size_t last_line) {
  size_t bytes = 0;
  for (const sample_row *row = s->rows; row < s->rows + s->count && row->line <= last_line; row++)
    for (size_t k = 0; k < row->width; k++)
      bytes += row->cells[k].number ? strlen(row->cells[k].text) : 0;
  return bytes;
}

static bool beats(const sample *a, const sample *b) {
  if (!a->count || !b->count)
    return a->count;
  const size_t line = MIN(a->rows[a->count - 1].line, b->rows[b->count - 1].line);
  const size_t mine = score(a, line), theirs = score(b, line);
  // Blanks also lie inside labels, so they separate only where that leaves nothing but numbers.
  if (a->form.separator == ' ' && b->form.separator != ' ' && theirs && !body_is_clean(a))
    return false;
  return mine > theirs || (!b->number_bytes && a->number_bytes);
}

// Finds the first number with a comma that matches the pattern, or the first that does not.
static const sample_row *find_comma(const sample *s, const char *pattern, bool matching, const char **text) {
  regex_t compiled;
  if (regcomp(&compiled, pattern, REG_EXTENDED | REG_NOSUB))
    give_up("out of memory");
  const sample_row *found = NULL;
  for (const sample_row *row = s->rows; row < s->rows + s->count && !found; row++)
    for (size_t k = 0; k < row->width && !found; k++) {
      const char *cell_text = row->cells[k].text;
      if (strchr(cell_text, ',') && strchr("+-0123456789", *cell_text) &&
          (regexec(&compiled, cell_text, 0, NULL, 0) == 0) == matching)
        found = row, *text = cell_text;
    }
  regfree(&compiled);
  return found;
}

// Gives up if every number with a comma could be one with its thousands grouped.
static void refuse_thousands(const source *in, const sample *s) {
  const char *grouped = "^[-+]?[1-9][0-9]{0,2}((,[0-9]{3})+(\\.[0-9]+)?|([. ][0-9]{3})+,[0-9]+)$", *text;
  if (find_comma(s, grouped, false, &text))
    return;
  const sample_row *row = find_comma(s, grouped, true, &text);
  if (row)
    give_up("%s, line %zu: '%s' could be one number with its thousands grouped. If so, ungroup them; "
            "otherwise give "
            "--decimal , or --separator ,",
            in->name, row->line, excerpt_of(text, strlen(text)).text);
}

// With one number on each line, "1,5" is also two columns. A header settles that. Without one it is two
// columns, unless a line looks wrong that way.
static bool commas_are_decimal(const source *in, const sample *s) {
  const sample_row *header = NULL, *plain = NULL, *row = s->rows;
  for (; row < s->rows + s->count; row++) {
    if (row->numbers && row->separators)
      return true; // another separator is in use
    if (!row->numbers && row < s->rows + s->count - 1 && row[1].numbers && !header)
      header = row;
    if (row->numbers && !strchr(row->cells[0].text, ','))
      plain = row;
  }
  if (header)
    return header->separators || !strchr(header->cells[0].text, ',');
  const char *text;
  row = find_comma(s, "^-0,|,0[0-9]|,[0-9]{5}|[eE]", true, &text);
  if (!row && plain)
    row = find_comma(s, ",", true, &text);
  if (row)
    give_up("%s, line %zu: '%s' could be one number with a decimal comma, or two. Give --decimal , or "
            "--separator ,",
            in->name, row->line, excerpt_of(text, strlen(text)).text);
  return false;
}

static sample best_sample(const source *in, dialect given, size_t line) {
  sample best = {0};
  for (const char *separator = "\t;,| "; *separator; separator++)
    for (const char *decimal = ".,"; *decimal; decimal++) {
      const dialect form = {given.separator ? given.separator : *separator, *decimal, given.newline};
      if ((given.separator && *separator != '\t') || (given.decimal && *decimal != given.decimal))
        continue;
      sample s = take_sample(in, form, line);
      if (!best.rows || beats(&s, &best)) {
        free_sample(&best);
        best = s;
      } else {
        free_sample(&s);
      }
    }
  return best;
}

// Lines of one number each, such as 1,234 or 1 234,5, would otherwise be cut into columns.
static void refuse_thousands_on_lone_lines(const source *in, const sample *best, size_t line) {
  sample lines = take_sample(in, (dialect){'\t', '.', best->form.newline}, line);
  const bool names_columns = !best->rows[0].numbers && best->rows[0].width > 1;
  if (lines.count && lines.rows[0].width == 1 && !names_columns)
    refuse_thousands(in, &lines);
  free_sample(&lines);
}

// `decimal` takes commas as decimal marks, and only tabs, bars or blanks as separators. Returns it, or else
// the sample in which commas separate.
static sample settle_commas(const source *in, sample decimal, bool separator_given, size_t line) {
  sample split = take_sample(in, (dialect){',', '.', decimal.form.newline}, line);
  const bool has_header = split.count && !split.rows[0].numbers && split.rows[0].width > 1;
  if (!has_header || !split.number_bytes)
    refuse_thousands(in, &decimal);
  const bool keep = separator_given || !split.number_bytes || commas_are_decimal(in, &decimal);
  free_sample(keep ? &split : &decimal);
  return keep ? decimal : split;
}

sample sniff_dialect(const source *in, dialect given, size_t line) {
  sample best = best_sample(in, given, line);
  if (given.decimal)
    return best;
  if (strchr(", ", best.form.separator) && !given.separator && best.count)
    refuse_thousands_on_lone_lines(in, &best, line);
  if (best.form.decimal == '.' || best.form.separator == ';')
    return best;
  if (best.form.separator != ',')
    return settle_commas(in, best, given.separator, line);
  refuse_thousands(in, &best); // the decimal commas are in quotes
  return best;
}
