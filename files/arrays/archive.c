#include "files/arrays/archive.h"

#include <stdio.h>

archive *new_archive(const source *file, size_t count) {
  archive *a = checked(calloc(1, sizeof *a));
  a->file = file;
  a->count = count;
  a->members = resize(NULL, count, sizeof *a->members);
  return a;
}

void name_member(archive *a, size_t index, const char *name, size_t length) {
  member *m = &a->members[index];
  if (asprintf(&m->label, "%s:%.*s", a->file->name, (int)length, name) < 0)
    give_up("out of memory");
  char *own = m->label + strlen(a->file->name) + 1;
  for (char *p = own; *p; p++) // names are printed
    if ((unsigned char)*p < ' ' || *p == 0x7f)
      *p = '?';
  m->name = own;
}

void close_archive(archive *a) {
  a->close(a->state);
  for (size_t i = 0; i < a->count; i++)
    free(a->members[i].label);
  free(a->members);
  free(a);
}

size_t find_member(const archive *a, const char *name) {
  size_t i = 0;
  while (i < a->count && strcmp(a->members[i].name, name) != 0)
    i++;
  return i;
}

size_t choose_member(const archive *a, const char *name) {
  enum { LISTED = 12 };
  const size_t found = name ? find_member(a, name) : a->count == 1 ? 0 : a->count;
  if (found < a->count)
    return found;
  if (!a->count)
    give_up("%s: it holds no arrays", a->file->name);
  char list[LISTED * 130] = "";
  for (size_t i = 0, used = 0; i < MIN(a->count, LISTED); i++)
    used +=
        (size_t)snprintf(list + used, sizeof list - used, "%s'%.120s'", i ? ", " : "", a->members[i].name);
  const char *more = a->count > LISTED ? " and more" : "";
  if (name)
    give_up("%s: there is no array '%s'. It holds %s%s", a->file->name, name, list, more);
  give_up("%s: it holds %zu arrays: %s%s. Choose one with FILE:NAME", a->file->name, a->count, list, more);
}
