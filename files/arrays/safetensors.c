// .safetensors: the length of a JSON header in 8 bytes, that header, and then the arrays' bytes.
#include <jansson.h>

#include "files/arrays/archive.h"

enum { LENGTH_BYTES = 8, MAX_HEADER_BYTES = 100 * 1000 * 1000 }; // the format's own limit

typedef struct {
  const char *name, *type;
  const json_t *shape;
  json_int_t begin, end;
} tensor;

typedef struct {
  json_t *header;
  size_t data_start;
  tensor tensors[];
} contents;

static array_header stored_type(const char *name) {
  static const struct {
    const char *name;
    char kind;
    size_t bytes;
  } types[] = {{"F64", 'f', 8}, {"F32", 'f', 4}, {"F16", 'f', 2}, {"BF16", 'B', 2}, {"I64", 'i', 8},
               {"I32", 'i', 4}, {"I16", 'i', 2}, {"I8", 'i', 1},  {"U64", 'u', 8},  {"U32", 'u', 4},
               {"U16", 'u', 2}, {"U8", 'u', 1},  {"BOOL", 'u', 1}};
  for (size_t t = 0; t < LENGTH(types); t++)
    if (!strcmp(name, types[t].name))
      return (array_header){.kind = types[t].kind, .bytes = types[t].bytes, .n = 1};
  if (!strcmp(name, "C64"))
    return (array_header){.kind = 'f', .bytes = 4, .n = 2, .is_complex = true};
  array_header other = {.n = 1};
  snprintf(other.other_type, sizeof other.other_type, "'%.24s'", excerpt_of(name, strlen(name)).text);
  return other;
}

static array_header open_tensor(const archive *a, size_t index, source *part) {
  const contents *c = a->state;
  const tensor *t = &c->tensors[index];
  const char *label = a->members[index].label;
  array_header h = stored_type(t->type);
  for (size_t d = 0; d < json_array_size(t->shape); d++) {
    const json_t *length = json_array_get(t->shape, d);
    if (!json_is_integer(length) || !add_dimension(&h, (size_t)json_integer_value(length)))
      give_up("%s: its shape is impossible, or has over %d dimensions", label, MAX_DIMS);
  }
  const size_t bytes = (size_t)(t->end - t->begin);
  if (h.kind && h.n * h.bytes != bytes)
    give_up("%s: its shape needs %zu bytes, but its offsets give %zu", label, h.n * h.bytes, bytes);
  open_part(part, label, a->file, c->data_start + (size_t)t->begin, bytes);
  return h;
}

static void close_contents(void *state) {
  json_decref(((contents *)state)->header);
  free(state);
}

static json_t *read_header(source *file, size_t *data_start) {
  const uint64_t length = unread_bytes(file) < LENGTH_BYTES ? UINT64_MAX : load_bits(file->at, 0, ULPSUM_F64);
  if (length > MAX_HEADER_BYTES || LENGTH_BYTES + length > file->size)
    give_up("%s: this is not a .safetensors file, or it is cut short in its header", file->name);
  *data_start = LENGTH_BYTES + length;
  while (unread_bytes(file) < *data_start && !file->at_end)
    read_further(file);
  json_error_t error;
  json_t *header = json_loadb(file->at + LENGTH_BYTES, MIN(length, unread_bytes(file) - LENGTH_BYTES),
                              JSON_REJECT_DUPLICATES, &error);
  if (!json_is_object(header))
    give_up("%s: the .safetensors header is damaged at its byte %d", file->name, error.position);
  json_object_del(header, "__metadata__");
  return header;
}

static tensor describe(const source *file, size_t data_bytes, const char *name, json_t *fields) {
  tensor t = {.name = name};
  const excerpt shown = excerpt_of(name, strlen(name));
  if (json_unpack(fields, "{ss so s[II!]}", "dtype", &t.type, "shape", &t.shape, "data_offsets", &t.begin,
                  &t.end) ||
      !json_is_array(t.shape) || t.begin < 0 || t.end < t.begin)
    give_up("%s: the .safetensors header is damaged at the array '%s'", file->name, shown.text);
  if ((size_t)t.end > data_bytes)
    give_up("%s: it is truncated: the array '%s' lies past its end", file->name, shown.text);
  return t;
}

static int by_offset(const void *a, const void *b) {
  const tensor *x = a, *y = b;
  return x->begin != y->begin ? (x->begin > y->begin) - (x->begin < y->begin) : strcmp(x->name, y->name);
}

static int by_number(const void *a, const void *b) {
  return strverscmp(((const tensor *)a)->name, ((const tensor *)b)->name);
}

// The usual writer sorts by type and then by letter, which puts layer 10 before layer 2.
static void put_in_order(tensor *tensors, size_t count) {
  qsort(tensors, count, sizeof *tensors, by_offset);
  for (size_t i = 1; i < count; i++)
    if (!strcmp(tensors[i - 1].type, tensors[i].type) && tensors[i - 1].begin < tensors[i - 1].end &&
        strcmp(tensors[i - 1].name, tensors[i].name) > 0)
      return;
  qsort(tensors, count, sizeof *tensors, by_number);
}

archive *open_safetensors(source *file) {
  make_regular(file);
  size_t data_start;
  json_t *header = read_header(file, &data_start);
  archive *a = new_archive(file, json_object_size(header));
  contents *c = resize(NULL, 1, sizeof *c + a->count * sizeof *c->tensors);
  c->header = header;
  c->data_start = data_start;
  size_t count = 0;
  for (void *at = json_object_iter(header); at; at = json_object_iter_next(header, at))
    c->tensors[count++] =
        describe(file, file->size - data_start, json_object_iter_key(at), json_object_iter_value(at));
  put_in_order(c->tensors, count);
  for (size_t i = 0; i < count; i++)
    name_member(a, i, c->tensors[i].name, strlen(c->tensors[i].name));
  a->open = open_tensor;
  a->close = close_contents;
  a->state = c;
  return a;
}
