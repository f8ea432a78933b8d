#include "files/text/labels.h"

#include <search.h>

#include "files/memory.h"

typedef struct {
  const char *text;
  size_t length;
  int32_t number;
} entry;

static int compare(const void *a, const void *b) {
  const entry *x = a, *y = b;
  return x->length != y->length ? (x->length > y->length ? 1 : -1) : memcmp(x->text, y->text, x->length);
}

static void *with_room_for_one(void *items, size_t count, size_t *room, size_t bytes) {
  if (count == ULPSUM_MAX_KEYS)
    give_up("--by takes at most %d rows", ULPSUM_MAX_KEYS);
  if (count < *room)
    return items;
  *room = 2 * count + 64;
  return resize(items, *room, bytes);
}

int32_t number_label(labeller *l, table *t, const char *text, size_t length) {
  entry **found = tfind(&(entry){text, length, 0}, &l->tree, compare);
  if (found)
    return (*found)->number;
  char *copy = memcpy(checked(calloc(length + 1, 1)), text, length);
  t->labels = with_room_for_one(t->labels, t->label_count, &l->label_room, sizeof *t->labels);
  t->labels[t->label_count] = copy;
  entry *made = resize(NULL, 1, sizeof *made);
  *made = (entry){copy, length, (int32_t)t->label_count++};
  checked(tsearch(made, &l->tree, compare));
  return made->number; // NOLINT(clang-analyzer-unix.Malloc): the tree owns it
}

void add_key(labeller *l, table *t, int32_t key) {
  t->keys = with_room_for_one(t->keys, t->key_count, &l->key_room, sizeof *t->keys);
  t->keys[t->key_count++] = key;
}

void close_labeller(labeller *l) { tdestroy(l->tree, free); }
