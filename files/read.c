#include "files/read.h"

#include <unistd.h>

#include "files/arrays/npy.h"
#include "files/arrays/values.h"
#include "files/text/text.h"

static bool exists(const char *path) { return !strcmp(path, "-") || access(path, F_OK) == 0; }

// Both a path and an array's name may hold colons. The longest path that exists wins.
static void split_operand(opened_file *file, const char *operand) {
  file->path = checked(strdup(operand));
  for (size_t i = exists(operand) ? 0 : strlen(operand); i-- && !file->array;) {
    if (operand[i] != ':')
      continue;
    file->path[i] = 0;
    if (exists(file->path))
      file->array = operand + i + 1;
    else
      file->path[i] = ':';
  }
}

void open_input(opened_file *file, const char *operand) {
  *file = (opened_file){.kind = TEXT_FILE};
  if (is_pasted_array(operand) && !exists(operand)) {
    file->path = checked(strdup(""));
    open_text(&file->in, "the argument", operand, strlen(operand));
    return;
  }
  split_operand(file, operand);
  open_file(&file->in, file->path);
  file->kind = kind_of(&file->in, file->path); // NOLINT(clang-analyzer-unix.Malloc): close_input() frees it
  if (file->kind == GZIP_FILE) {
    unpack_gzip(&file->in);
    file->kind = kind_of(&file->in, file->path);
  }
  if (file->kind == GZIP_FILE)
    give_up("%s: this was packed with gzip twice: unpack it once first", file->in.name);
  if (file->kind == NPZ_FILE)
    file->arrays = open_npz(&file->in);
  else if (file->kind == SAFETENSORS_FILE)
    file->arrays = open_safetensors(&file->in);
  else if (file->array)
    give_up("%s: there is no array '%s', as this is not .npz or .safetensors", file->in.name, file->array);
}

void close_input(opened_file *file) {
  if (file->arrays)
    close_archive(file->arrays);
  close_source(&file->in);
  free(file->path);
}

static void read_member(const opened_file *file, collector *to) {
  source part;
  const array_header header = open_member(file->arrays, choose_member(file->arrays, file->array), &part);
  read_array(&part, &header, to);
  close_source(&part);
}

array_header header_of(const opened_file *file, source *in, const read_request *request) {
  if (file->kind == NPY_FILE)
    return read_npy_header(in);
  const bool name_wins = request->own_type_wins && named_type(file->path);
  return raw_header(in, type_by_name(file->path, name_wins ? 0 : request->type));
}

static void read_values(opened_file *file, collector *to) {
  const read_request *request = to->request;
  source *in = &file->in;
  if (file->kind != TEXT_FILE && request->skip && !request->own_type_wins)
    give_up("%s: --skip counts lines, and this is not text", in->name);
  if (file->kind != TEXT_FILE && request->label_column)
    give_up("%s: --by takes its labels from a table in text, and this is not one", in->name);
  if (file->kind == TEXT_FILE) {
    read_text(in, to);
  } else if (file->arrays) {
    read_member(file, to);
  } else {
    const array_header header = header_of(file, in, request);
    read_array(in, &header, to);
  }
}

table read_input(opened_file *file, const read_request *request, size_t *empty_cells) {
  collector to = {.request = request};
  read_values(file, &to);
  if (to.empty_cells)
    remark("%s: %zu empty cell%s %s", file->in.name, to.empty_cells, to.empty_cells == 1 ? " was" : "s were",
           request->shape == GAPS_AS_NAN ? "read as NaN" : "left out");
  if (empty_cells)
    *empty_cells += to.empty_cells;
  return to.t;
}

table read_table(const char *operand, const read_request *request, size_t *empty_cells) {
  opened_file file;
  open_input(&file, operand);
  const table t = read_input(&file, request, empty_cells);
  close_input(&file);
  return t;
}

void read_tables(const char *operand, const read_request *requests, size_t count, table *tables,
                 size_t *empty_cells) {
  opened_file file;
  open_input(&file, operand);
  if (!file.arrays)
    make_regular(&file.in);
  for (size_t k = 0; k < count; k++) {
    opened_file again = file;
    if (!file.arrays)
      open_part(&again.in, file.in.name, &file.in, 0, file.in.size);
    tables[k] = read_input(&again, &requests[k], k ? NULL : empty_cells);
    if (!file.arrays)
      close_source(&again.in);
  }
  close_input(&file);
}

void free_table(table *t) {
  for (char **name = t->column_names; name && *name; name++)
    free(*name);
  free(t->column_names);
  for (size_t k = 0; k < t->label_count; k++)
    free(t->labels[k]);
  free(t->labels);
  free(t->keys);
  free(t->data);
  free(t->printed);
  free(t->as_f32);
}
