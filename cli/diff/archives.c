// Pairs the arrays of two .npz or .safetensors files by name.
#include "cli/diff/diff.h"

typedef struct {
  opened_file *files;
  int count;
  const read_request *request;
  diff_options options;
  model found;
} walk;

static void need_memory(bool had_it) { check(had_it ? ULPSUM_OK : ULPSUM_NO_MEMORY); }

static bool has_long_integers(const array_header *h, const source *in) {
  for (size_t i = 0; h->bytes == 8 && !is_float(h) && i < unread_bytes(in) / 8; i++) {
    const uint64_t stored = load_bits(in->at, i, ULPSUM_F64);
    const uint64_t bits = h->swapped ? __builtin_bswap64(stored) : stored;
    if ((h->kind == 'i' && bits >> 63 ? 0 - bits : bits) >> 53)
      return true;
  }
  return false;
}

static bool are_stored_alike(const array_header *a, const array_header *b) {
  return a->kind == b->kind && a->bytes == b->bytes && a->swapped == b->swapped && a->fortran == b->fortran &&
         a->dims == b->dims && !memcmp(a->shape, b->shape, sizeof a->shape) &&
         !strcmp(a->other_type, b->other_type);
}

// A checkpoint also holds what f64 cannot: text, pickles, 8-bit floats and the state of random generators.
// Those are equal or not, byte for byte. False if both members are plain numbers.
static bool compare_bytes(walk *w, const size_t *members, const char *name) {
  source in[2];
  array_header h[2];
  bool are_numbers = true, are_floats = true;
  for (int k = 0; k < 2; k++) {
    h[k] = open_member(w->files[k].arrays, members[k], &in[k]);
    are_numbers &= !*h[k].other_type;
    are_floats &= is_float(&h[k]);
  }
  bool are_equal = are_stored_alike(&h[0], &h[1]);
  while (!are_floats && (are_numbers || are_equal) && unread_bytes(&in[0]) + unread_bytes(&in[1])) {
    refill(&in[0]);
    refill(&in[1]);
    are_equal = are_equal && unread_bytes(&in[0]) == unread_bytes(&in[1]) &&
                !memcmp(in[0].at, in[1].at, unread_bytes(&in[0]));
    for (int k = 0; k < 2; k++) {
      are_numbers &= !has_long_integers(&h[k], &in[k]);
      in[k].at = in[k].end;
      refill(&in[k]);
    }
  }
  close_source(&in[0]);
  close_source(&in[1]);
  if (!are_numbers)
    need_memory(are_equal ? add_compared(&w->found, name, &(comparison){.ok = true, .n = h[0].n}, NULL, NULL)
                          : add_unmatched(&w->found, name, CONTENTS_DIFFER, ""));
  return !are_numbers;
}

static void compare_members(walk *w, const size_t *members, const char *name) {
  if (compare_bytes(w, members, name))
    return;
  static stored_array arrays[OPERANDS];
  const int count = members[REFERENCE] == SIZE_MAX ? REFERENCE : OPERANDS;
  for (int k = 0; k < count; k++)
    open_stored(&arrays[k], &w->files[k], members[k], w->request);
  settle_order(arrays, count);
  const table a = as_saved(&arrays[SIDE_A]), b = as_saved(&arrays[SIDE_B]);
  if (same_shape(&a, &b)) {
    const table truth = as_saved(&arrays[count - 1]);
    const comparison c = compare_stored(arrays, same_shape(&a, &truth) ? count : REFERENCE, w->options);
    need_memory(add_compared(&w->found, name, &c, &a, &b));
  } else {
    need_memory(add_unmatched(&w->found, name, SHAPES_DIFFER, both_shapes(&a, &b).text));
  }
  for (int k = 0; k < count; k++)
    close_stored(&arrays[k]);
}

static json_t *index_by_name(const archive *a) {
  json_t *index = checked(json_object());
  for (size_t i = 0; i < a->count; i++) {
    if (json_object_get(index, a->members[i].name))
      give_up("%s: two arrays have this name", a->members[i].label);
    need_memory(!json_object_set_new_nocheck(index, a->members[i].name, json_integer((json_int_t)i)));
  }
  return index;
}

static size_t look_up(const json_t *index, const char *name) {
  const json_t *found = json_object_get(index, name);
  return found ? (size_t)json_integer_value(found) : SIZE_MAX;
}

model compare_archives(opened_file *files, int count, const read_request *request, diff_options options) {
  walk w = {files, count, request, options, {0}};
  json_t *index[OPERANDS] = {NULL};
  for (int k = 0; k < count; k++)
    index[k] = index_by_name(files[k].arrays);
  const archive *a = files[SIDE_A].arrays, *b = files[SIDE_B].arrays;
  for (size_t i = 0; i < a->count; i++) {
    const char *name = a->members[i].name;
    const size_t members[OPERANDS] = {i, look_up(index[SIDE_B], name), look_up(index[REFERENCE], name)};
    if (members[SIDE_B] == SIZE_MAX)
      need_memory(add_unmatched(&w.found, name, ONLY_IN_A, ""));
    else
      compare_members(&w, members, name);
  }
  for (size_t i = 0; i < b->count; i++)
    if (look_up(index[SIDE_A], b->members[i].name) == SIZE_MAX)
      need_memory(add_unmatched(&w.found, b->members[i].name, ONLY_IN_B, ""));
  for (int k = 0; k < count; k++)
    json_decref(index[k]);
  return w.found;
}
