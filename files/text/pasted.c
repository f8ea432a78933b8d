// Arrays as Python, NumPy, PyTorch, CuPy and JAX print them, and JSON lists.
//
//   item = number | list | call
//   list = "[" item ... "]", or in round or curly brackets; commas or blanks part the items
//   call = name "(" item "," key "=" anything ... ")", such as array([1., 2.], dtype=float32)
#include <ctype.h>
#include <strings.h>

#include "analysis/names.h"
#include "files/text/cells.h"
#include "files/text/meaning.h"
#include "files/text/text.h"

#define BLANKS " \t\r\n"
#define OPENERS "[({"
#define CLOSERS "])}"
#define NAME_LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_."

enum { MAX_NESTING = 2 * MAX_DIMS };

static bool is_one_of(char c, const char *set) { return c && strchr(set, c); }
static size_t word_length(const char *text) { return strcspn(text, BLANKS OPENERS CLOSERS ","); }

static bool is_null(const char *word, size_t length) {
  return marks_a_gap(word, length) || (length == 4 && !strncmp(word, "None", 4));
}

// What follows the last dot: float32 of torch.float32.
static excerpt last_name(const char *text, size_t length) {
  const char *dot = memrchr(text, '.', length);
  return dot ? excerpt_of(dot + 1, length - (size_t)(dot + 1 - text)) : excerpt_of(text, length);
}

// Integers are read as f64. 0 for anything else.
static ulpsum_type type_named(const char *name) {
  const bool is_integer = !strncmp(name + (*name == 'u'), "int", 3);
  if (is_integer || !strcmp(name, "float"))
    return ULPSUM_F64;
  return *name == 'f' && isdigit(name[1]) ? ULPSUM_DEFAULT : parse_type(name);
}

static bool starts_call(const char *text) {
  const size_t length = strspn(text, NAME_LETTERS);
  if (text[length] != '(')
    return false;
  const excerpt name = last_name(text, length);
  return !strcasecmp(name.text, "array") || !strcmp(name.text, "DeviceArray") ||
         !strcmp(name.text, "tensor") || !strcmp(name.text, "matrix") || !strcmp(name.text, "masked_array") ||
         (strpbrk(name.text, "123468") && type_named(name.text));
}

// Passes over what was typed at a prompt, and then "x =", "Out[3]:" or "Parameter containing:".
static const char *after_label(const char *text) {
  text += strspn(text, BLANKS);
  while (!strncmp(text, ">>> ", 4) || !strncmp(text, "In [", 4)) {
    text = strchrnul(text, '\n');
    text += strspn(text, BLANKS);
  }
  const char *end = text + strspn(text, NAME_LETTERS " []");
  return isalpha(*text) && is_one_of(*end, "=:") ? end + 1 + strspn(end + 1, BLANKS) : text;
}

// "[3] 1.5" and "(1) 1.5" are rows of a table, and "(5.00)" is an accountant's minus five.
static bool is_cell(const char *text) {
  const size_t inside = strcspn(text + 1, OPENERS CLOSERS ",\n");
  const char *end = text + 1 + inside;
  if (!is_one_of(*end, CLOSERS))
    return false;
  end += 1 + strspn(end + 1, " \t\r");
  return *text == '(' || (*end && *end != '\n' && !is_one_of(*end, ",;#"));
}

bool is_pasted_array(const char *text) {
  text = after_label(text);
  if (starts_call(text))
    return true;
  if (!is_one_of(*text, OPENERS) || is_cell(text))
    return false;
  const char *first = text + strspn(text, OPENERS BLANKS);
  const size_t length = word_length(first);
  return !length || starts_call(first) || !strncmp(first, "...", 3) || is_number(first, length, '.') ||
         is_null(first, length);
}

typedef struct {
  source *in;
  size_t line;
  collector *to;      // null on a first pass, which finds the type and the shape
  bool holds_all;     // the buffer has the whole text, and must not move
  size_t column;      // from 1, or 0 for all
  int nesting, depth; // of lists and calls; of lists
  int dims;           // -1 until a number or an empty list is met
  size_t shape[MAX_DIMS];
  bool has_length[MAX_DIMS];
  size_t place;        // in the innermost list, from 1
  size_t fractions;    // numbers not written as integers
  size_t bare_numbers; // outside any call
  ulpsum_type type;    // of the calls
  bool type_is_stated;
} parser;

__attribute__((noreturn)) static void refuse(const parser *p, const char *why) {
  const char *at = p->in->at;
  if (!*at)
    give_up("%s, line %zu: the array ends too soon: %s", p->in->name, p->line, why);
  give_up("%s, line %zu, at '%s': %s", p->in->name, p->line, excerpt_of(at, strcspn(at, "\r\n")).text, why);
}

// The next character that is not a blank. The buffer then holds the longest word allowed.
static char peek(parser *p) {
  for (source *in = p->in;; in->at++) {
    if (unread_bytes(in) <= MAX_CELL_BYTES && !in->at_end)
      refill(in);
    if (!is_one_of(*in->at, BLANKS))
      return *in->at;
    p->line += *in->at == '\n';
  }
}

static bool accept(parser *p, char c) {
  const bool found = peek(p) == c;
  p->in->at += found;
  return found;
}

static void note_dims(parser *p, int dims) {
  if (p->dims >= 0 && p->dims != dims)
    refuse(p, "the rows are nested unequally, so this is not an array");
  p->dims = dims;
}

static void parse_number_item(parser *p) {
  const char *text = p->in->at;
  const size_t length = word_length(text);
  if (!strncmp(text, "...", 3))
    refuse(p, "values are elided, so the print does not hold the whole array. Save it with np.save");
  if (!length)
    refuse(p, "expected a number or a closing bracket");
  note_dims(p, p->depth);
  p->bare_numbers += p->nesting == p->depth;
  p->fractions += strspn(text, "+-0123456789") < length;
  const bool wanted = p->to && (!p->column || p->place == p->column);
  const number_status status = wanted                         ? collect_number(p->to, text, length, '.')
                               : is_number(text, length, '.') ? NUMBER_OK
                                                              : NOT_A_NUMBER;
  if (status == NUMBER_TOO_LARGE)
    refuse(p, "the number is too large for its type");
  if (status && !is_null(text, length))
    refuse(p, "expected a real number or a closing bracket");
  if (status && wanted)
    collect_gap(p->to, p->in, p->line, p->place);
  p->in->at += length;
}

static void parse_item(parser *p);

static void parse_list(parser *p) {
  const char closer = CLOSERS[strchr(OPENERS, *p->in->at) - &OPENERS[0]];
  if (p->depth == MAX_DIMS)
    refuse(p, "an array may have at most 32 dimensions");
  p->in->at++;
  const int axis = p->depth++;
  size_t length = 0;
  while (peek(p) != closer) {
    p->place = ++length;
    parse_item(p);
    accept(p, ',');
  }
  if (!length)
    note_dims(p, p->depth);
  if (p->has_length[axis] && p->shape[axis] != length)
    refuse(p, "the rows differ in length, so this is not an array");
  p->has_length[axis] = true;
  p->shape[axis] = length;
  p->depth--;
  p->in->at++;
}

// Passes over "device='cuda:0'" or "grad_fn=<SumBackward0>". Returns the type if it is "dtype=...".
static ulpsum_type parse_keyword(parser *p) {
  peek(p);
  source *in = p->in;
  const size_t key = strspn(in->at, NAME_LETTERS);
  if (in->at[key] != '=')
    refuse(p, "expected a keyword such as dtype=");
  ulpsum_type type = ULPSUM_DEFAULT;
  if (!strncmp(in->at, "dtype=", key + 1)) {
    const char *name = in->at + key + 1 + strspn(in->at + key + 1, "'\"");
    type = type_named(last_name(name, strspn(name, NAME_LETTERS)).text);
    if (!type)
      refuse(p, "only f16, bf16, f32, f64 and integers can be read");
  }
  for (size_t open = 0; peek(p) && (open || !is_one_of(*in->at, ",)")); in->at++)
    open += is_one_of(*in->at, OPENERS) - (open && is_one_of(*in->at, CLOSERS));
  return type;
}

static void parse_call(parser *p) {
  if (!p->holds_all)
    refuse(p, "the items differ in type");
  const size_t length = strspn(p->in->at, NAME_LETTERS), fractions = p->fractions;
  const excerpt name = last_name(p->in->at, length);
  if (!strcmp(name.text, "masked_array"))
    refuse(p, "a masked array cannot be read: print x.compressed()");
  p->in->at += length + 1;
  parse_item(p);
  ulpsum_type type = type_named(name.text);
  while (accept(p, ',')) {
    const ulpsum_type stated = parse_keyword(p);
    type = stated ? stated : type;
  }
  if (peek(p) != ')')
    refuse(p, "expected a closing bracket");
  p->type_is_stated |= type != ULPSUM_DEFAULT;
  if (!type) // each library leaves out its default
    type = !strcmp(name.text, "tensor") && p->fractions > fractions ? ULPSUM_F32 : ULPSUM_F64;
  if (p->type && p->type != type)
    refuse(p, "the items differ in type");
  p->type = type;
  p->in->at++;
}

static void parse_item(parser *p) {
  const char first = peek(p);
  const bool is_list = is_one_of(first, OPENERS);
  if (!is_list && !(isalpha(first) && starts_call(p->in->at))) {
    parse_number_item(p);
    return;
  }
  if (++p->nesting > MAX_NESTING)
    refuse(p, "it is nested too deeply");
  (is_list ? parse_list : parse_call)(p);
  p->nesting--;
}

static void parse_all(parser *p) {
  parse_item(p);
  if (!accept(p, ','))
    accept(p, ';');
  if (peek(p) || unread_bytes(p->in))
    refuse(p, "more text follows the array");
}

// A call's type comes last, and a column needs the shape, so those take a first pass over the whole text.
static void look_ahead(parser *p, collector *to) {
  const read_request *request = to->request;
  while (!p->in->at_end)
    read_further(p->in);
  p->holds_all = true;
  source view = *p->in;
  parser first = *p;
  first.in = &view;
  parse_all(&first);
  p->column = numbered_column(view.name, request, first.dims, first.shape);
  if (!first.type || (request->type && !first.type_is_stated))
    return;
  if (first.bare_numbers && first.type != ULPSUM_F64)
    give_up("%s: the items differ in type", view.name);
  if (request->type && request->type != first.type && !request->own_type_wins)
    give_up("%s: it holds %s, not %s. Leave out --type", view.name, ulpsum_type_name(first.type),
            ulpsum_type_name(request->type));
  to->t.type = first.type;
  to->t.type_is_guess = false;
}

void read_pasted_array(source *in, size_t line, collector *to) {
  parser p = {.in = in, .line = line, .dims = -1, .place = 1};
  for (const char *start = after_label(in->at); in->at < start; in->at++)
    p.line += *in->at == '\n';
  if (in->at_end || to->request->column || starts_call(in->at + strspn(in->at, OPENERS BLANKS)))
    look_ahead(&p, to);
  p.to = to;
  parse_all(&p);
  flush_numbers(to);
  table *t = &to->t;
  const bool is_flat = p.column || (to->empty_cells && to->request->shape == ANY_SHAPE);
  t->dims = is_flat ? 1 : p.dims;
  memcpy(t->shape, p.shape, sizeof t->shape);
  if (is_flat)
    t->shape[0] = t->n;
}
