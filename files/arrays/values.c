#include "files/arrays/values.h"

#include <sys/mman.h>
#include <unistd.h>

enum { WINDOW_BYTES = 32 << 20 };

static bool is_raw(const array_header *h) { return h->n == SIZE_MAX; }

static void refuse_records(const source *in, const record_watch *records) {
  if (saw_only_records(records))
    give_up("%s: these are Fortran's unformatted records, whose lengths would be read as values. Write the "
            "file with access='stream'",
            in->name);
}

array_header raw_header(const source *in, ulpsum_type type) {
  if (!type) {
    record_watch records = {0};
    watch_records(&records, in->at, in->at_end ? unread_bytes(in) : 0);
    refuse_records(in, &records);
    give_up(
        "%s: this is not UTF-8 text or a format that ulpsum knows. Only if it is nothing but little-endian "
        "floats, with no header, give their type with --type",
        in->name);
  }
  return (array_header){
      .kind = type == ULPSUM_BF16 ? 'B' : 'f', .bytes = type_bytes(type), .n = SIZE_MAX, .dims = 1};
}

// The float type of that size. For moving bits, any does.
static ulpsum_type type_of_size(size_t bytes) {
  return bytes == 8 ? ULPSUM_F64 : bytes == 4 ? ULPSUM_F32 : ULPSUM_F16;
}

// NumPy has no bf16, so it is saved as two raw bytes or as 16-bit integers.
static ulpsum_type type_to_read(const source *in, const array_header *h, const read_request *request) {
  if (!h->kind)
    give_up("%s: its type %s is not supported; only f16, bf16, f32, f64 and integers can be read", in->name,
            h->other_type);
  if (h->is_complex && !request->takes_complex)
    give_up("%s: its values are complex, which only diff takes: save the real and imaginary parts apart",
            in->name);
  if (!is_float(h) && h->bytes == 2 && request->type == ULPSUM_BF16)
    return ULPSUM_BF16;
  if (h->kind == 'V')
    give_up("%s: its values are two raw bytes each. If they are bf16, give --type bf16", in->name);
  const ulpsum_type own = h->kind == 'B' ? ULPSUM_BF16 : h->kind == 'f' ? type_of_size(h->bytes) : ULPSUM_F64;
  if (request->type && request->type != own && !request->own_type_wins)
    give_up("%s: it holds %s, not %s. Leave out --type", in->name,
            is_float(h) ? ulpsum_type_name(own) : "integers", ulpsum_type_name(request->type));
  return own;
}

void open_values(value_stream *s, source *in, const array_header *h, const read_request *request) {
  *s = (value_stream){.type = type_to_read(in, h, request), .in = in, .h = *h};
  s->column = numbered_column(in->name, request, h->dims, h->shape);
}

// A large file is mapped a window at a time, which spares a copy.
static bool map_window(value_stream *s) {
  source *in = s->in;
  const size_t at = in->taken - unread_bytes(in);
  if (in->size == SIZE_MAX || at + SOURCE_BYTES >= in->size)
    return false;
  const size_t skew = (in->start + at) % (size_t)getpagesize();
  const size_t bytes = MIN(in->size - at, (size_t)WINDOW_BYTES) / 8 * 8;
  char *window =
      mmap(NULL, skew + bytes, PROT_READ, MAP_SHARED, in->descriptor, (off_t)(in->start + at - skew));
  if (window == MAP_FAILED)
    return false;
  s->window = window;
  s->window_bytes = skew + bytes;
  s->stored = window + skew;
  s->stored_count = bytes / s->h.bytes;
  in->taken = at;
  in->at = in->end;
  in->at_end = false;
  count_progress(in, bytes);
  return true;
}

void close_values(value_stream *s) {
  if (s->window)
    munmap(s->window, s->window_bytes);
  s->window = NULL;
}

static bool fetch_stored(value_stream *s) {
  source *in = s->in;
  close_values(s);
  if (!map_window(s)) {
    refill(in);
    s->stored = in->at;
    s->stored_count = MIN(unread_bytes(in) / s->h.bytes, s->h.n - s->done);
    in->at += s->stored_count * s->h.bytes;
  }
  if (is_raw(&s->h))
    watch_records(&s->records, s->stored, s->stored_count * s->h.bytes);
  return s->stored_count;
}

static void check_end(value_stream *s) {
  const source *in = s->in;
  if (!is_raw(&s->h)) {
    if (s->done < s->h.n || unread_bytes(in))
      give_up("%s: the header promises %zu values, but %s", in->name, s->h.n,
              s->done < s->h.n ? "the data is truncated" : "more bytes follow them");
    return;
  }
  watch_records(&s->records, in->at, unread_bytes(in));
  refuse_records(in, &s->records);
  if (unread_bytes(in))
    give_up("%s: its size is not a multiple of %zu bytes, so it is not raw %s", in->name, s->h.bytes,
            ulpsum_type_name(s->type));
}

static uint64_t widen_integer(const value_stream *s, uint64_t raw, size_t index) {
  const int spare = 64 - 8 * (int)s->h.bytes;
  const int128 whole = s->h.kind == 'i' ? (int128)((int64_t)(raw << spare) >> spare) : (int128)raw;
  if ((int128)(double)whole != whole)
    give_up("%s: integer number %zu has too many digits for f64", s->in->name, index + 1);
  return double_bits((double)whole);
}

static bool needs_widening(const value_stream *s) { return !is_float(&s->h) && s->type == ULPSUM_F64; }

// Converts the next n stored values, and returns how many lie in the chosen column.
static size_t convert(value_stream *s, size_t n) {
  const array_header *h = &s->h;
  size_t count = 0;
  for (size_t i = 0, index = s->done; i < n; i++, index++) {
    const size_t place = index >> h->is_complex;
    if (s->column && (h->fortran ? place / h->shape[0] : place % h->shape[1]) != s->column - 1)
      continue;
    uint64_t raw =
        h->bytes > 1 ? load_bits(s->stored, i, type_of_size(h->bytes)) : (unsigned char)s->stored[i];
    if (h->swapped)
      raw = __builtin_bswap64(raw) >> (64 - 8 * h->bytes);
    store_bits(s->converted, count++, s->type, needs_widening(s) ? widen_integer(s, raw, index) : raw);
  }
  return count;
}

size_t next_values(value_stream *s, const void **values) {
  const bool as_stored = !s->h.swapped && !s->column && !needs_widening(s);
  size_t count = 0;
  while (!count && (s->stored_count || fetch_stored(s))) {
    const size_t n = as_stored ? s->stored_count : MIN(s->stored_count, BATCH);
    *values = as_stored ? (const void *)s->stored : s->converted;
    count = as_stored ? n : convert(s, n);
    s->stored += n * s->h.bytes;
    s->stored_count -= n;
    s->done += n;
  }
  if (!count)
    check_end(s);
  return count;
}

static void to_row_major(table *t) {
  const size_t parts = t->is_complex ? 2 : 1;
  void *rows = resize(NULL, parts * t->n, type_bytes(t->type));
  for (size_t i = 0; i < t->n; i++) {
    size_t from = 0, rest = i;
    for (int d = t->dims - 1; d >= 0; rest /= t->shape[d--])
      from = from * t->shape[d] + rest % t->shape[d];
    for (size_t part = 0; part < parts; part++)
      store_bits(rows, parts * i + part, t->type, load_bits(t->data, parts * from + part, t->type));
  }
  free(t->data);
  t->data = rows;
}

void read_array(source *in, const array_header *h, collector *to) {
  value_stream s;
  open_values(&s, in, h, to->request);
  table *t = &to->t;
  t->type = s.type;
  if (in->size != SIZE_MAX)
    reserve(to, MIN(s.column ? h->shape[0] : h->n, in->size / h->bytes));
  const void *values;
  for (size_t n; (n = next_values(&s, &values));)
    collect(to, values, n);
  t->is_complex = h->is_complex;
  t->n >>= h->is_complex;
  t->dims = s.column ? 1 : h->dims;
  memcpy(t->shape, h->shape, sizeof t->shape);
  if (t->dims == 1)
    t->shape[0] = t->n;
  if (h->fortran && t->dims > 1 && to->request->shape != ANY_SHAPE)
    to_row_major(t);
}
