#include "files/sample.h"

#include <stdlib.h>

#include "files/number.h"

enum { MAX_ROWS = 1000, MIN_ROWS = 10, MAX_CELLS = 20000 };

static void add_cell(sample *s, sample_row *row, const cell *c) {
  if (!row->cells || !(c->column & (c->column - 1))) // grow at each power of two
    row->cells = resize(row->cells, 2 * c->column + 1, sizeof *row->cells);
  char *text = memcpy(resize(NULL, c->length + 1, 1), c->text, c->length);
  text[c->length] = 0;
  const bool number = is_number(text, c->length, s->form.decimal);
  row->cells[c->column] = (sample_cell){text, number};
  row->separators = c->column;
  row->width = c->length ? c->column + 1 : row->width;
  row->numbers += number;
  s->number_bytes += number ? c->length : 0;
}

static void free_row(sample_row *row) {
  for (size_t k = 0; row->cells && k <= row->separators; k++)
    free(row->cells[k].text);
  free(row->cells);
}

static void end_row(sample *s, sample_row *row) {
  if (row->width)
    s->rows[s->count++] = *row;
  else
    free_row(row);
}

sample take_sample(const source *in, dialect form, size_t line) {
  source view = *in;
  view.at_end = true;
  scanner cells;
  open_scanner(&cells, &view, form, line);
  sample s = {form, resize(NULL, MAX_ROWS + 1, sizeof *s.rows), 0, 0};
  sample_row row = {0};
  cell c;
  for (size_t seen = 0; next_cell(&cells, &c) && !c.fault && (in->at_end || view.at < view.end); seen++) {
    if (c.column == 0) {
      end_row(&s, &row);
      row = (sample_row){.line = c.line};
      if (s.count == MAX_ROWS || (s.count >= MIN_ROWS && seen > MAX_CELLS))
        break;
    }
    add_cell(&s, &row, &c);
    row.last_line = cells.line;
  }
  if (in->at_end || !s.count)
    end_row(&s, &row);
  else
    free_row(&row); // it may have been cut short
  close_scanner(&cells);
  return s;
}

void free_sample(sample *s) {
  for (size_t r = 0; r < s->count; r++)
    free_row(&s->rows[r]);
  free(s->rows);
}
