#include "files/collector.h"

#include <sys/mman.h>
#include <unistd.h>

void reserve(collector *to, size_t n) {
  if (to->request->sink || n <= to->capacity)
    return;
  to->capacity = n;
  to->t.data = resize(to->t.data, n, type_bytes(to->t.type));
  // Faults on small pages would take longer than the reading.
  const size_t bytes = n * type_bytes(to->t.type), skew = (uintptr_t)to->t.data % (size_t)getpagesize();
  if (bytes >= 4 << 20)
    madvise((char *)to->t.data - skew, skew + bytes, MADV_HUGEPAGE);
}

void collect(collector *to, const void *values, size_t n) {
  table *t = &to->t;
  if (to->request->sink) {
    to->request->sink(to->request->context, values, n, t->type);
  } else if (n) {
    if (t->n + n > to->capacity)
      reserve(to, (t->n + n) / 2 * 3 + 1);
    memcpy((char *)t->data + t->n * type_bytes(t->type), values, n * type_bytes(t->type));
  }
  t->n += n;
}

void flush_numbers(collector *to) {
  table *t = &to->t;
  const size_t first = t->n, n = to->waiting;
  collect(to, to->values, n);
  to->waiting = 0;
  if (!to->request->keep_printing || !n)
    return;
  t->printed = resize(t->printed, to->capacity, sizeof *t->printed);
  memcpy(t->printed + first, to->printed, n * sizeof *t->printed);
  if (t->type_is_guess) {
    t->as_f32 = resize(t->as_f32, to->capacity, sizeof *t->as_f32);
    memcpy(t->as_f32 + first, to->as_f32, n * sizeof *t->as_f32);
  }
}

void note_printing(collector *to, const char *text, size_t length, char decimal) {
  to->printed[to->waiting] = printing_of(text, length);
  if (to->t.type_is_guess) {
    uint64_t bits;
    parse_number(text, length, decimal, ULPSUM_F32, &bits);
    store_bits(to->as_f32, to->waiting, ULPSUM_F32, bits);
  }
}

void collect_gap(collector *to, const source *in, size_t line, size_t column) {
  if (to->request->shape == FULL_ROWS)
    give_up("%s, line %zu, column %zu: the cell is empty, and this needs every value in its place", in->name,
            line, column);
  to->empty_cells++;
  if (to->request->shape != GAPS_AS_NAN)
    return;
  to->printed[to->waiting] = (printing){0};
  to->as_f32[to->waiting] = NAN;
  collect_bits(to, nan_bits(to->t.type));
}
