// A file of named arrays: .npz or .safetensors.
#pragma once

#include "files/arrays/header.h"
#include "files/source.h"

typedef struct {
  char *label;      // FILE:NAME, for messages
  const char *name; // within the label
} member;

typedef struct archive archive;
struct archive {
  const source *file;
  member *members; // in the order that they were saved, as far as that is known
  size_t count;

  array_header (*open)(const archive *, size_t index, source *part);
  void (*close)(void *state);
  void *state;
};

// The file must outlive the archive.
archive *open_npz(source *file);
archive *open_safetensors(source *file);
void close_archive(archive *a);

// The member of that name, or a->count if there is none.
size_t find_member(const archive *a, const char *name);

// The same, or the only member if the name is null. Gives up, listing the names, if there is none.
size_t choose_member(const archive *a, const char *name);

// Opens `part` at the member's first value.
static inline array_header open_member(const archive *a, size_t index, source *part) {
  return a->open(a, index, part);
}

// For the two formats.
archive *new_archive(const source *file, size_t count);
void name_member(archive *a, size_t index, const char *name, size_t length);
