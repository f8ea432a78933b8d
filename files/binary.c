// Reads the values of .npy and raw files.
#include <stdlib.h>
#include <strings.h>
#include <sys/mman.h>
#include <unistd.h>

#include "files/npy.h"
#include "files/readers.h"

enum { PIECE = 4096, WINDOW_BYTES = 32 << 20 };

typedef struct {
  source *in;
  collector *to;
  npy_header h; // with n = SIZE_MAX for raw data
  bool integers;
  size_t column; // from 1, or 0 for all
  size_t done;
} binary_reader;

static uint64_t widen_integer(const binary_reader *r, uint64_t raw, size_t index) {
  const int spare = 64 - 8 * (int)r->h.bytes;
  const int128 whole = r->h.kind == 'i' ? (int128)((int64_t)(raw << spare) >> spare) : (int128)raw;
  if ((int128)(double)whole != whole)
    give_up("%s: integer number %zu has too many digits for f64", r->in->name, index + 1);
  return double_bits((double)whole);
}

static void take_values(binary_reader *r, const char *x, size_t n) {
  const npy_header *h = &r->h;
  if (!h->swapped && !r->integers && !r->column) {
    collect(r->to, x, NULL, NULL, n);
    r->done += n;
    return;
  }
  uint64_t piece[PIECE];
  size_t count = 0;
  for (size_t i = 0; i < n; i++, r->done++) {
    if (r->column && (h->fortran ? r->done / h->shape[0] : r->done % h->shape[1]) != r->column - 1)
      continue;
    uint64_t raw = (unsigned char)x[i];
    if (h->bytes > 1)
      raw = load_bits(x, i, h->bytes == 8 ? ULPSUM_F64 : h->bytes == 4 ? ULPSUM_F32 : ULPSUM_F16);
    raw = h->swapped ? __builtin_bswap64(raw) >> (64 - 8 * h->bytes) : raw;
    store_bits(piece, count++, r->to->t.type, r->integers ? widen_integer(r, raw, r->done) : raw);
    if (count == PIECE)
      collect(r->to, piece, NULL, NULL, count), count = 0;
  }
  collect(r->to, piece, NULL, NULL, count);
}

// A large file is mapped a window at a time, which spares a copy. Whatever is left is read.
static void take_mapped(binary_reader *r) {
  source *in = r->in;
  const size_t page = (size_t)sysconf(_SC_PAGESIZE);
  size_t at = in->taken - (size_t)(in->end - in->at);
  while (in->size != SIZE_MAX && at + SOURCE_BYTES < in->size) {
    const size_t skew = at % page, bytes = MIN(in->size - at, (size_t)WINDOW_BYTES) / 8 * 8;
    char *window = mmap(NULL, skew + bytes, PROT_READ, MAP_SHARED, in->descriptor, (off_t)(at - skew));
    if (window == MAP_FAILED)
      break;
    take_values(r, window + skew, bytes / r->h.bytes);
    munmap(window, skew + bytes);
    in->taken = at, in->at = in->end, in->at_end = false;
    count_progress(in, bytes);
    at += bytes;
    lseek(in->descriptor, (off_t)at, SEEK_SET);
  }
}

static void take_all(binary_reader *r) {
  source *in = r->in;
  if (in->size != SIZE_MAX)
    reserve(r->to, r->column ? r->h.shape[0] : in->size / r->h.bytes);
  take_mapped(r);
  do {
    refill(in);
    const size_t n = MIN((size_t)(in->end - in->at) / r->h.bytes, r->h.n - r->done);
    take_values(r, in->at, n);
    in->at += n * r->h.bytes;
  } while (!in->at_end && (r->done < r->h.n || in->at == in->end));
}

// NumPy has no bf16, so it is saved as two raw bytes or as 16-bit integers.
static ulpsum_type npy_type(const source *in, const npy_header *h, const read_request *request) {
  if (h->kind != 'f' && h->bytes == 2 && request->type == ULPSUM_BF16)
    return ULPSUM_BF16;
  if (h->kind == 'V')
    give_up("%s: its values are two raw bytes each. If they are bf16, give --type bf16", in->name);
  const ulpsum_type own = h->kind != 'f' || h->bytes == 8 ? ULPSUM_F64
                          : h->bytes == 4                 ? ULPSUM_F32
                                                          : ULPSUM_F16;
  if (request->type && request->type != own && !request->own_type_wins)
    give_up("%s: it holds %s, not %s. Leave out --type", in->name,
            h->kind == 'f' ? ulpsum_type_name(own) : "integers", ulpsum_type_name(request->type));
  return own;
}

static size_t chosen_column(const source *in, const npy_header *h, const char *column) {
  if (!column || !strcasecmp(column, "all"))
    return 0;
  const size_t number = column_number(column), columns = h->dims == 2 ? h->shape[1] : h->dims < 2;
  if (number < 1 || number > columns)
    give_up("%s: there is no column '%s': the array has %d dimension%s and %zu numbered column%s", in->name,
            column, h->dims, h->dims == 1 ? "" : "s", columns, columns == 1 ? "" : "s");
  return columns > 1 ? number : 0;
}

static void to_row_major(table *t) {
  void *rows = resize(NULL, t->n, type_bytes(t->type));
  for (size_t i = 0; i < t->n; i++) {
    size_t from = 0, rest = i;
    for (int d = t->dims - 1; d >= 0; rest /= t->shape[d--])
      from = from * t->shape[d] + rest % t->shape[d];
    store_bits(rows, i, t->type, load_bits(t->data, from, t->type));
  }
  free(t->data);
  t->data = rows;
}

void read_npy(source *in, collector *to) {
  binary_reader r = {in, to, read_npy_header(in), false, 0, 0};
  table *t = &to->t;
  t->type = npy_type(in, &r.h, to->request);
  r.integers = r.h.kind != 'f' && t->type == ULPSUM_F64;
  r.column = chosen_column(in, &r.h, to->request->column);
  take_all(&r);
  if (r.done < r.h.n || in->at < in->end)
    give_up("%s: the .npy header promises %zu values, but %s", in->name, r.h.n,
            r.done < r.h.n ? "the data is truncated" : "more bytes follow them");
  t->dims = r.column ? 1 : r.h.dims;
  memcpy(t->shape, r.h.shape, sizeof t->shape);
  if (r.h.fortran && t->dims > 1 && to->request->shape != ANY_SHAPE)
    to_row_major(t);
}

void read_raw(source *in, collector *to) {
  binary_reader r = {in, to, {.bytes = type_bytes(to->t.type), .n = SIZE_MAX, .dims = 1}, false, 0, 0};
  chosen_column(in, &r.h, to->request->column);
  if (in->size == SIZE_MAX || in->size % r.h.bytes == 0)
    take_all(&r);
  if (in->at < in->end)
    give_up("%s: its size is not a multiple of %zu bytes, so it is not raw %s", in->name, r.h.bytes,
            ulpsum_type_name(to->t.type));
  to->t.dims = 1, to->t.shape[0] = to->t.n;
}
