#include "files/readers.h"

#include <stdlib.h>
#include <strings.h>
#include <sys/mman.h>
#include <unistd.h>

#include "files/npy.h"

size_t column_number(const char *text) {
  return text[strspn(text, "0123456789")] ? 0 : strtoull(text, NULL, 10);
}

static bool ends_in(const char *path, const char *ending) {
  const char *dot = strrchr(path, '.');
  return dot && !strcasecmp(dot + 1, ending);
}

static ulpsum_type named_type(const char *path) {
  for (ulpsum_type t = ULPSUM_F16; t <= ULPSUM_F64; t++)
    if (ends_in(path, ulpsum_type_name(t)))
      return t;
  return ULPSUM_DEFAULT;
}

ulpsum_type type_by_name(const char *path, ulpsum_type given) {
  const ulpsum_type named = named_type(path);
  if (named && given && named != given)
    give_up("%s: its name says %s, but the type given is %s. If the name is wrong, end it in .bin", path,
            ulpsum_type_name(named), ulpsum_type_name(given));
  return named ? named : given;
}

file_kind kind_by_name(const char *path) {
  return named_type(path) || ends_in(path, "bin") || ends_in(path, "raw") ? RAW_FILE
         : ends_in(path, "npy")                                           ? NPY_FILE
                                                                          : TEXT_FILE;
}

static bool starts_with(const source *in, const char *magic, size_t length) {
  return (size_t)(in->end - in->at) >= length && !memcmp(in->at, magic, length);
}

// Any bytes pass for raw floats, so formats that people might bring are refused by name.
static void refuse_other_formats(const source *in) {
#define FORMAT(magic, advice)                                                                                \
  { magic, sizeof(magic) - 1, advice }
  static const struct {
    const char *magic;
    size_t length;
    const char *advice;
  } formats[] = {FORMAT("\x1f\x8b\x08", "a gzip file: pipe it through zcat"),
                 FORMAT("\xfd"
                        "7zXZ",
                        "an xz file: pipe it through xzcat"),
                 FORMAT("\x28\xb5\x2f\xfd", "a zstd file: pipe it through zstdcat"),
                 FORMAT("PK\3\4", "a zip archive, such as .npz, .pt or .xlsx: save one array as .npy or CSV"),
                 FORMAT("\xd0\xcf\x11\xe0", "an old Excel file: save it as CSV"),
                 FORMAT("\x89HDF", "an HDF5 file: save one array as .npy"),
                 FORMAT("PAR1", "a Parquet file: save one column as .npy or CSV"),
                 FORMAT("MATLAB ", "a MATLAB file: save one array as .npy or CSV")};
  for (size_t f = 0; f < LENGTH(formats); f++)
    if (starts_with(in, formats[f].magic, formats[f].length))
      give_up("%s: this is %s", in->name, formats[f].advice);
}

// Text is mostly ASCII once it gets to its numbers. Lines of it may be marred by a few control characters,
// such as a terminal's colours, or padded with NULs.
static bool looks_binary(const source *in) {
  const unsigned char *bytes = (const unsigned char *)in->at;
  const size_t seen = MIN((size_t)(in->end - in->at), 4096);
  size_t length = seen, high = 0, breaks = 0, controls = 0;
  while (length && !bytes[length - 1])
    length--;
  for (size_t i = 0; i < length; i++) {
    const bool is_break = bytes[i] && strchr("\t\n\r\f\x1a", bytes[i]);
    high += bytes[i] > 127, breaks += is_break, controls += bytes[i] < ' ' && !is_break;
  }
  if (controls || length < seen)
    return !breaks || 4 * (controls + high) >= length;
  return !breaks && high > length / 2 && !starts_with(in, "\xef\xbb\xbf", 3);
}

static file_kind kind_of(const source *in, const char *path, ulpsum_type type) {
  const file_kind named = kind_by_name(path);
  if (named == NPY_FILE || starts_with(in, NPY_MAGIC, strlen(NPY_MAGIC)))
    return NPY_FILE;
  if (named == TEXT_FILE) {
    refuse_other_formats(in);
    if ((starts_with(in, "\xff\xfe", 2) || starts_with(in, "\xfe\xff", 2)) && in->end - in->at > 3 &&
        !(in->at[2] && in->at[3]))
      give_up("%s: this is UTF-16 text: save it as UTF-8", in->name);
    if (!looks_binary(in) || ends_in(path, "csv") || ends_in(path, "tsv") || ends_in(path, "txt"))
      return TEXT_FILE;
  }
  if (!type)
    give_up("%s: this is not UTF-8 text or .npy. If it is raw binary, give its type, such as --type f32",
            in->name);
  return RAW_FILE;
}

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

void collect(collector *to, const void *values, const printing *printed, const float *as_f32, size_t n) {
  table *t = &to->t;
  if (to->request->sink) {
    to->request->sink(to->request->context, values, n, t->type);
  } else if (n) {
    if (t->n + n > to->capacity) {
      reserve(to, (t->n + n) / 2 * 3 + 1);
      t->printed = printed ? resize(t->printed, to->capacity, sizeof *printed) : NULL;
      t->as_f32 = as_f32 ? resize(t->as_f32, to->capacity, sizeof *as_f32) : NULL;
    }
    memcpy((char *)t->data + t->n * type_bytes(t->type), values, n * type_bytes(t->type));
    if (printed)
      memcpy(t->printed + t->n, printed, n * sizeof *printed);
    if (as_f32)
      memcpy(t->as_f32 + t->n, as_f32, n * sizeof *as_f32);
  }
  t->n += n;
}

table read_table(const char *path, const read_request *request, size_t *empty_cells) {
  source in;
  open_source(&in, path);
  const ulpsum_type type = type_by_name(path, request->own_type_wins && named_type(path) ? 0 : request->type);
  collector to = {.request = request, .t.type = type};
  const file_kind kind = kind_of(&in, path, type);
  if (kind != TEXT_FILE && request->skip && !request->own_type_wins)
    give_up("%s: --skip counts lines, and this is not text", in.name);
  (kind == TEXT_FILE ? read_text : kind == NPY_FILE ? read_npy : read_raw)(&in, &to);
  close_source(&in);
  if (to.empty_cells)
    remark("%s: %zu empty cell%s %s", in.name, to.empty_cells, to.empty_cells == 1 ? " was" : "s were",
           request->shape == GAPS_AS_NAN ? "read as NaN" : "left out");
  if (empty_cells)
    *empty_cells += to.empty_cells;
  return to.t;
}

void free_table(table *t) {
  for (char **name = t->column_names; name && *name; name++)
    free(*name);
  free(t->column_names);
  free(t->data);
  free(t->printed);
  free(t->as_f32);
}
