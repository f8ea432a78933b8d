// ulpsum diff
#include "cli/diff/diff.h"

#include <unistd.h>

// A word is a number unless a file has that name.
static bool is_lone_number(const char *operand) {
  return is_number(operand, strlen(operand), '.') && access(operand, F_OK) != 0;
}

static void hold_number(stored_array *s, const char *operand, ulpsum_type type) {
  const size_t length = strlen(operand);
  table t = {.type = type ? type : ULPSUM_F64, .n = 1, .type_is_guess = !type};
  uint64_t bits;
  if (parse_number(operand, length, '.', t.type, &bits))
    give_up("%s is too large for %s", operand, ulpsum_type_name(t.type));
  t.data = resize(NULL, 1, sizeof bits);
  t.printed = resize(NULL, 1, sizeof *t.printed);
  store_bits(t.data, 0, t.type, bits);
  *t.printed = printing_of(operand, length);
  *s = (stored_array){.t = t, .values.t = &s->t};
}

// Columns are paired by place, which would be wrong if the same names stand in another order.
static void refuse_reordered_columns(const table *a, const table *b) {
  char **left = a->column_names, **right = b->column_names; // each is a number, then any name in quotes
  for (size_t i = 0; left && right && left[i] && right[i]; i++) {
    const char *name = strchrnul(left[i], '\'');
    for (size_t k = 0; *name && strcmp(name, strchrnul(right[i], '\'')) != 0 && right[k]; k++)
      if (!strcmp(name, strchrnul(right[k], '\'')))
        give_up("the columns are in different orders: %s in A is %s in B. Compare one at a time with "
                "--column NAME",
                left[i], right[k]);
  }
}

typedef struct {
  const char *words[OPERANDS];
  int count;
  opened_file files[OPERANDS]; // all zeros for a number
  read_request request;
  diff_options options;
  bool as_json;
} operands;

static bool diff_arrays(operands *o) {
  static stored_array arrays[OPERANDS];
  for (int k = 0; k < o->count; k++) {
    opened_file *file = &o->files[k];
    if (file->path)
      open_stored(&arrays[k], file, file->arrays ? choose_member(file->arrays, file->array) : 0, &o->request);
    else
      hold_number(&arrays[k], o->words[k], o->request.type);
  }
  settle_order(arrays, o->count);
  const table a = as_saved(&arrays[SIDE_A]), b = as_saved(&arrays[SIDE_B]);
  for (int k = SIDE_B; k < o->count; k++) {
    const table other = as_saved(&arrays[k]);
    need_same_shape(o->words[SIDE_A], &a, o->words[k], &other);
    refuse_reordered_columns(&a, &other);
  }
  const comparison c = compare_stored(arrays, o->count, o->options);
  if (o->as_json)
    print_json(comparison_json(&c, &a));
  else
    report_comparison(stdout, &c, &a, &b, (diff_style){o->options, IN_COMMAND});
  for (int k = 0; k < o->count; k++)
    close_stored(&arrays[k]);
  return c.ok;
}

static bool is_whole_archive(const opened_file *file) { return file->arrays && !file->array; }

static bool diff_archives(operands *o) {
  if (o->count > REFERENCE && !is_whole_archive(&o->files[REFERENCE]))
    give_up("the reference must be a whole .npz or .safetensors file, as A and B are");
  model m = compare_archives(o->files, o->count, &o->request, o->options);
  if (o->as_json)
    print_json(model_json(&m));
  else
    report_model(stdout, &m, (diff_style){o->options, IN_COMMAND});
  const bool ok = !m.faults;
  free_model(&m);
  return ok;
}

int run_diff(const arguments *args) {
  operands o = {.words = {args->words[0], args->words[1], args->reference},
                .count = args->reference ? OPERANDS : REFERENCE,
                .request = args->input,
                .options = {args->precision, args->max_ulps},
                .as_json = args->json};
  o.request.shape = GAPS_AS_NAN;
  o.request.all_columns = o.request.own_type_wins = o.request.keep_printing = o.request.takes_complex = true;
  for (int k = 0; k < o.count; k++)
    if (!is_lone_number(o.words[k]))
      open_input(&o.files[k], o.words[k]);
  const bool are_archives = is_whole_archive(&o.files[SIDE_A]) && is_whole_archive(&o.files[SIDE_B]);
  const bool ok = are_archives ? diff_archives(&o) : diff_arrays(&o);
  for (int k = 0; k < o.count; k++)
    if (o.files[k].path)
      close_input(&o.files[k]);
  return !ok;
}
