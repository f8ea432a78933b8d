#include "files/arrays/npy.h"

#include <ctype.h>
#include <stdlib.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__,
               "files are read as a little-endian machine holds them");

enum { MAX_HEADER_BYTES = 1 << 16 };

// The header is a Python dict, such as {'descr': '<f4', 'fortran_order': False, 'shape': (2, 3), }.
typedef struct {
  const source *in;
  const char *start, *at;
} parser;

__attribute__((noreturn)) static void damaged(const parser *p, const char *expected) {
  give_up("%s: the .npy header is damaged at its byte %td: expected %s", p->in->name, p->at - p->start,
          expected);
}

static bool accept(parser *p, const char *word) {
  p->at += strspn(p->at, " \t\r\n");
  const bool found = !strncmp(p->at, word, strlen(word));
  p->at += found ? strlen(word) : 0;
  return found;
}

static void expect(parser *p, const char *word) {
  if (!accept(p, word))
    damaged(p, word);
}

static excerpt parse_string(parser *p) {
  if (!accept(p, "'") && !accept(p, "\""))
    damaged(p, "a string");
  const char *text = p->at, *end = strchr(text, text[-1]);
  if (!end)
    damaged(p, "a closing quote");
  p->at = end + 1;
  return excerpt_of(text, (size_t)(end - text));
}

static void parse_descr(parser *p, array_header *h) {
  if (accept(p, "["))
    give_up("%s: this array has named fields; save one of them as an array of its own", p->in->name);
  const excerpt descr = parse_string(p);
  const char *code = descr.text + (*descr.text && strchr("<>|=", *descr.text));
  h->swapped = *descr.text == '>';
  h->is_complex = !strcmp(code, "c8") || !strcmp(code, "c16");
  if (h->is_complex)
    code = code[1] == '8' ? "f4" : "f8";
  if (!strcmp(code, "b1"))
    code = "u1";
  static const char known[] = " f2 f4 f8 i1 i2 i4 i8 u1 u2 u4 u8 V2";
  if (strlen(code) == 2 && isalpha(*code) && isdigit(code[1]) && strstr(known, code)) {
    h->kind = code[0];
    h->bytes = (size_t)(code[1] - '0');
  } else {
    snprintf(h->other_type, sizeof h->other_type, "'%.24s'%s", descr.text,
             *code == 'O' ? " (Python objects)" : "");
  }
}

static void parse_shape(parser *p, array_header *h) {
  expect(p, "(");
  for (h->n = 1; !accept(p, ")");) {
    if (!isdigit(*p->at))
      damaged(p, "a length");
    if (h->dims == MAX_DIMS)
      give_up("%s: the array has more than %d dimensions", p->in->name, MAX_DIMS);
    char *end;
    if (!add_dimension(h, strtoull(p->at, &end, 10)))
      give_up("%s: the .npy header gives an impossibly large shape", p->in->name);
    p->at = end + (*end == 'L'); // Python 2 wrote 2L
    if (!accept(p, ",") && *p->at != ')')
      damaged(p, ", or )");
  }
}

static array_header parse_dict(parser *p) {
  enum { DESCR = 1, ORDER = 2, SHAPE = 4 };
  array_header h = {0};
  unsigned seen = 0;
  expect(p, "{");
  while (!accept(p, "}")) {
    const excerpt key = parse_string(p);
    const unsigned which = !strcmp(key.text, "descr")           ? DESCR
                           : !strcmp(key.text, "shape")         ? SHAPE
                           : !strcmp(key.text, "fortran_order") ? ORDER
                                                                : 0;
    if (!which || seen & which)
      damaged(p, "descr, fortran_order or shape, once each");
    seen |= which;
    expect(p, ":");
    if (which == DESCR)
      parse_descr(p, &h);
    else if (which == SHAPE)
      parse_shape(p, &h);
    else if (!(h.fortran = accept(p, "True")))
      expect(p, "False");
    if (!accept(p, ",") && *p->at != '}')
      damaged(p, ", or }");
  }
  if (seen != (DESCR | ORDER | SHAPE))
    damaged(p, "descr, fortran_order and shape");
  if (accept(p, "") && *p->at)
    damaged(p, "only padding");
  h.n *= h.is_complex ? 2 : 1;
  return h;
}

array_header read_npy_header(source *in) {
  const unsigned char *bytes = (const unsigned char *)in->at;
  const size_t held = unread_bytes(in);
  if (held < 12 || memcmp(bytes, NPY_MAGIC, strlen(NPY_MAGIC)) != 0)
    give_up("%s: this is not a .npy file, or it is cut short in its first bytes", in->name);
  if (bytes[6] < 1 || bytes[6] > 3 || bytes[7])
    give_up("%s: .npy version %d.%d is not supported, only 1.0 to 3.0", in->name, bytes[6], bytes[7]);
  const size_t start = bytes[6] == 1 ? 10 : 12;
  const size_t length = load_bits(bytes + 8, 0, bytes[6] == 1 ? ULPSUM_F16 : ULPSUM_F32);
  if (length > MAX_HEADER_BYTES || start + length > held)
    give_up("%s: the .npy header claims %zu bytes, %s", in->name, length,
            length > MAX_HEADER_BYTES ? "over the limit of 64 KB" : "but the file is cut short");
  char text[MAX_HEADER_BYTES + 1];
  memcpy(text, bytes + start, length);
  text[length] = 0;
  const array_header h = parse_dict(&(parser){in, text, text});
  in->at += start + length;
  if (h.kind && in->size != SIZE_MAX && in->size - start - length != h.n * h.bytes)
    give_up("%s: the .npy header promises %zu bytes of values, but the file holds %zu%s", in->name,
            h.n * h.bytes, in->size - start - length,
            in->size - start - length < h.n * h.bytes ? ": it is truncated" : "");
  return h;
}

void write_npy_header(FILE *out, ulpsum_type type, size_t n) {
  enum { LENGTH_AFTER_PREFIX = 118 }; // so that the values start at byte 128
  char dict[LENGTH_AFTER_PREFIX];
  snprintf(dict, sizeof dict, "{'descr': '<%c%zu', 'fortran_order': False, 'shape': (%zu,), }",
           type == ULPSUM_BF16 ? 'V' : 'f', type_bytes(type), n);
  fprintf(out, "%s%c%c%c%c%-*s\n", NPY_MAGIC, 1, 0, LENGTH_AFTER_PREFIX, 0, LENGTH_AFTER_PREFIX - 1, dict);
}
