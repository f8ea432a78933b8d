#include "files/stored.h"

static void close_part(stored_array *s) {
  if (!s->is_open)
    return;
  close_values(&s->reader);
  close_source(&s->part);
  s->is_open = false;
}

static void open_part_again(stored_array *s) {
  close_part(s);
  const opened_file *file = s->file;
  if (!file->arrays)
    open_part(&s->part, file->in.name, &file->in, 0, file->in.size);
  const array_header header =
      file->arrays ? open_member(file->arrays, s->member, &s->part) : header_of(file, &s->part, s->request);
  open_values(&s->reader, &s->part, &header, s->request);
  s->is_open = true;
}

static void rewind_stored(void *state) {
  stored_array *s = state;
  if (s->reader.done)
    open_part_again(s);
}

static size_t next_stored(void *state, const void **values) {
  return next_values(&((stored_array *)state)->reader, values);
}

static void describe(stored_array *s) {
  const array_header *h = &s->reader.h;
  table *t = &s->t;
  *t = (table){.type = s->reader.type, .is_complex = h->is_complex, .n = 1, .dims = h->dims};
  for (int d = 0; d < t->dims; d++) {
    t->shape[d] = h->n == SIZE_MAX ? s->part.size / h->bytes : h->shape[h->fortran ? t->dims - 1 - d : d];
    t->n *= t->shape[d];
  }
}

void open_stored(stored_array *s, opened_file *file, size_t which, const read_request *request) {
  s->file = file;
  s->member = which;
  s->request = request;
  s->is_open = false;
  s->values = (readable){.t = &s->t};
  if (file->kind == TEXT_FILE || (!file->arrays && file->in.at_end)) {
    s->t = read_input(file, request, NULL);
    return;
  }
  make_regular(&file->in);
  open_part_again(s);
  describe(s);
  s->values = (readable){&s->t, rewind_stored, next_stored, s};
  if (s->reader.column)
    hold_in_memory(s);
}

bool is_reversed(const stored_array *s) { return s->is_open && s->reader.h.fortran && s->t.dims > 1; }

void hold_in_memory(stored_array *s) {
  if (!s->is_open)
    return;
  collector to = {.request = s->request};
  read_array(&s->part, &s->reader.h, &to);
  close_part(s);
  s->t = to.t;
  s->values = (readable){.t = &s->t};
}

void close_stored(stored_array *s) {
  close_part(s);
  free_table(&s->t);
}
