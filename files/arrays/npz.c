// NumPy's .npz, a zip archive of .npy files, through libzip.
#include <unistd.h>
#include <zip.h>

#include "files/arrays/archive.h"
#include "files/arrays/npy.h"

typedef struct {
  zip_file_t *file;
  const char *label;
} entry;

// libzip checks the entry's CRC when it reaches the end.
static size_t pull(void *state, char *to, size_t room) {
  const entry *e = state;
  const zip_int64_t got = zip_fread(e->file, to, room);
  if (got < 0)
    give_up("%s: the zip data is damaged: %s", e->label, zip_file_strerror(e->file));
  return (size_t)got;
}

static void close_entry(void *state) {
  zip_fclose(((entry *)state)->file);
  free(state);
}

static array_header open_entry(const archive *a, size_t index, source *part) {
  entry *e = resize(NULL, 1, sizeof *e);
  *e = (entry){zip_fopen_index(a->state, index, 0), a->members[index].label};
  if (!e->file)
    give_up("%s: %s", e->label, zip_strerror(a->state));
  open_decoded(part, e->label, (decoder){pull, close_entry, e});
  return read_npy_header(part);
}

static void close_zip(void *zip) { zip_discard(zip); }

__attribute__((noreturn)) static void refuse_other_zip(const source *file, zip_t *zip, const char *name) {
  if (zip_name_locate(zip, "data.pkl", ZIP_FL_NODIR) >= 0)
    give_up("%s: this is a PyTorch checkpoint, a zip archive of pickles: save it as .safetensors",
            file->name);
  if (zip_name_locate(zip, "[Content_Types].xml", 0) >= 0 || zip_name_locate(zip, "content.xml", 0) >= 0)
    give_up("%s: this is a spreadsheet in a zip archive: save it as CSV", file->name);
  give_up("%s: this zip archive is not .npz, as it holds '%s': unpack it first", file->name,
          excerpt_of(name, strlen(name)).text);
}

archive *open_npz(source *file) {
  make_regular(file);
  int code = 0;
  zip_t *zip = zip_fdopen(dup(file->descriptor), 0, &code);
  if (!zip) {
    zip_error_t error;
    zip_error_init_with_code(&error, code);
    give_up("%s: this is not a whole zip archive, as .npz is: %s", file->name, zip_error_strerror(&error));
  }
  archive *a = new_archive(file, (size_t)zip_get_num_entries(zip, 0));
  a->open = open_entry;
  a->close = close_zip;
  a->state = zip;
  for (size_t i = 0; i < a->count; i++) {
    const char *name = zip_get_name(zip, i, 0), *ending = name ? strrchr(name, '.') : NULL;
    if (!ending || strcmp(ending, ".npy") != 0)
      refuse_other_zip(file, zip, name ? name : "");
    name_member(a, i, name, (size_t)(ending - name));
  }
  return a;
}
