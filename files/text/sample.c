#include "files/text/sample.h"

#include <ctype.h>

// A sample ends at MAX_ROWS, or at USUAL_CELLS if it has MIN_ROWS. The limits on bytes and cells leave room
// for a header and a row of 200,000 columns.
enum { MAX_ROWS = 1000, MIN_ROWS = 10, USUAL_CELLS = 20000, MAX_CELLS = 500000, MAX_BYTES = 16 << 20 };

void hold_first_lines(source *in, char newline) {
  for (size_t lines = 0, searched = 0; lines < MIN_ROWS;) {
    const char *found = memchr(in->at + searched, newline, unread_bytes(in) - searched);
    searched = found ? (size_t)(found + 1 - in->at) : unread_bytes(in);
    lines += found != NULL;
    if (!found && (in->at_end || in->capacity >= MAX_BYTES))
      return;
    if (!found)
      read_further(in);
  }
}

typedef struct {
  sample *s;
  char *free_text;
  sample_row row;
  const char *comment;
  size_t comment_length;
} sampler;

static void note_comment(void *context, const char *text, size_t length, size_t line) {
  (void)line;
  sampler *m = context;
  length -= length && text[length - 1] == '\r';
  m->comment = text;
  m->comment_length = length;
  m->s->comments_have_rows |= length && isdigit(text[length - 1]);
}

static void end_row(sampler *m) {
  if (m->row.width) {
    m->s->rows[m->s->count++] = m->row;
  } else {
    m->s->cell_count -= m->row.count;
    m->free_text -= m->row.count;
  }
  m->row = (sample_row){.cells = m->s->cells + m->s->cell_count};
}

static void add_cell(sampler *m, const cell *c, size_t last_line) {
  sample_row *row = &m->row;
  if (!row->count)
    row->line = c->line;
  if (c->length && !row->width) {
    row->comment = m->comment;
    row->comment_length = m->comment_length;
    m->comment = NULL;
  }
  m->s->cells[m->s->cell_count++] = (sample_cell){.text = m->free_text, .quoted = c->quoted};
  m->free_text = mempcpy(m->free_text, c->text, c->length);
  *m->free_text++ = 0;
  row->count++;
  row->width = c->length ? row->count : row->width;
  row->last_line = last_line;
}

sample take_sample(const source *in, dialect form, size_t line) {
  const size_t bytes = unread_bytes(in), most_cells = MIN(bytes + 1, MAX_CELLS);
  sample s = {.form = form};
  s.rows = resize(NULL, MIN(bytes + 1, MAX_ROWS), sizeof *s.rows);
  s.cells = resize(NULL, most_cells, sizeof *s.cells);
  s.texts = resize(NULL, bytes + most_cells, 1);
  sampler m = {.s = &s, .free_text = s.texts, .row.cells = s.cells};

  source view = *in;
  view.at_end = true;
  scanner cells;
  open_scanner(&cells, &view, form, line);
  cells.watcher = note_comment;
  cells.context = &m;
  bool is_whole = in->at_end;
  for (cell c; next_cell(&cells, &c);) {
    if (c.column == 0)
      end_row(&m);
    s.has_fault = c.fault && (in->at_end || c.length >= MAX_CELL_BYTES);
    const bool has_enough =
        c.column == 0 && (s.count == MAX_ROWS || (s.count >= MIN_ROWS && s.cell_count > USUAL_CELLS));
    if (has_enough || c.fault || s.cell_count == most_cells || (!in->at_end && view.at == view.end)) {
      is_whole = false;
      break;
    }
    add_cell(&m, &c, cells.line);
  }
  m.row.is_cut_short = !is_whole;
  if (is_whole || s.count < 2)
    end_row(&m);
  close_scanner(&cells);
  return s;
}

sample sample_of_line(const char *text, size_t length, dialect form, number_style style) {
  source in;
  open_text(&in, "", text, length);
  form.has_comments = false;
  sample s = take_sample(&in, form, 0);
  close_source(&in);
  interpret(&s, style);
  return s;
}

void interpret(sample *s, number_style style) {
  s->style = style;
  for (sample_cell *c = s->cells; c < s->cells + s->cell_count; c++)
    c->kind = meaning_of(c->text, style, &c->value, &c->grouped);
}

void free_sample(sample *s) {
  free(s->rows);
  free(s->cells);
  free(s->texts);
}

const sample_cell *cell_at(const sample_row *row, size_t column) {
  static const sample_cell nothing = {.text = "", .kind = EMPTY};
  return column < row->count ? &row->cells[column] : &nothing;
}
