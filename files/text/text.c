#include "files/text/text.h"

#include "files/text/cells.h"

static void skip_lines(source *in, char newline, size_t lines) {
  for (size_t line = 0; line < lines; line++) {
    if (in->at == in->end && in->at_end)
      give_up("%s: --skip %zu goes past its %zu lines", in->name, lines, line);
    skip_line(in, newline);
  }
  refill(in);
}

// These have numbers that are not values, and would pass for tables.
static void refuse_other_texts(const source *in) {
  const char *first = in->at + strspn(in->at, "[ \t\r\n");
  if (!strncmp(first, "%%MatrixMarket", 14))
    give_up("%s: this is a Matrix Market file, which holds sizes and indices too: save the matrix as .npy",
            in->name);
  if (*first == '{' && strchr("\"'}", first[1 + strspn(first + 1, " \t\r\n")]))
    give_up("%s: this is a JSON object or a dict, and only lists of numbers can be read", in->name);
}

void read_text(source *in, collector *to) {
  const read_request *request = to->request;
  to->t.type_is_guess = !request->type;
  to->t.type = request->type ? request->type : ULPSUM_F64;
  if (starts_with(in, "\xef\xbb\xbf", 3)) // a byte-order mark
    in->at += 3;
  const char newline = !strchr(in->at, '\n') && strchr(in->at, '\r') ? '\r' : '\n';
  skip_lines(in, newline, request->skip);
  refuse_other_texts(in);
  if (is_pasted_array(in->at) && request->label_column)
    give_up("%s: --by takes its labels from a table, and this is a printed array", in->name);
  if (is_pasted_array(in->at))
    read_pasted_array(in, request->skip + 1, to);
  else
    read_rows(in, newline, request->skip + 1, to);
}
