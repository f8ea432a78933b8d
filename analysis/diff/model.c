#include "analysis/diff/model.h"

#include <stdlib.h>

static model_line *add_line(model *m, const char *name) {
  if (m->count == m->capacity) {
    model_line *grown = reallocarray(m->lines, 2 * m->count + 16, sizeof *grown);
    if (!grown)
      return NULL;
    m->lines = grown;
    m->capacity = 2 * m->count + 16;
  }
  m->lines[m->count] = (model_line){.name = strdup(name)};
  return m->lines[m->count].name ? &m->lines[m->count++] : NULL;
}

static table without_values(const table *t) {
  table bare = {.type = t->type, .is_complex = t->is_complex, .n = t->n, .dims = t->dims};
  memcpy(bare.shape, t->shape, sizeof bare.shape);
  return bare;
}

model_line line_for(const comparison *c) {
  return (model_line){.ok = c->ok,
                      .n = c->n,
                      .differing = c->differing,
                      .max_ulps = c->largest.ulps,
                      .decided = c->decided,
                      .reference = c->reference};
}

bool add_compared(model *m, const char *name, const comparison *c, const table *a, const table *b) {
  model_line *line = add_line(m, name);
  if (!line)
    return false;
  char *copied_name = line->name;
  *line = line_for(c);
  line->name = copied_name;
  m->faults += !c->ok;
  m->n += c->n;
  m->differing += c->differing;
  m->max_ulps = fmax(m->max_ulps, c->largest.ulps);
  m->worst = MAX(m->worst, c->decided.verdict);
  if (!c->ok && !m->first_name) {
    m->first_name = line->name;
    m->first = *c;
    m->first_sides[0] = without_values(a);
    m->first_sides[1] = without_values(b);
  }
  return true;
}

bool add_unmatched(model *m, const char *name, match why, const char *shapes) {
  model_line *line = add_line(m, name);
  if (!line)
    return false;
  line->matched = why;
  line->shapes = strdup(shapes);
  m->faults++;
  m->unmatched++;
  return line->shapes;
}

void free_model(model *m) {
  for (size_t i = 0; i < m->count; i++) {
    free(m->lines[i].name);
    free(m->lines[i].shapes);
  }
  free(m->lines);
}

const char *line_verdict(const model_line *line) {
  return line->matched == PAIRED ? diff_verdict_name(line->decided.verdict) : "mismatched";
}

const char *model_verdict(const model *m) {
  return m->unmatched && m->worst < TRUNCATION ? "mismatched" : diff_verdict_name(m->worst);
}
