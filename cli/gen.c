// ulpsum gen
#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "analysis/datasets.h"
#include "analysis/names.h"
#include "cli/output.h"
#include "files/arrays/npy.h"

enum { PIECE = 1 << 18 };

// Text has enough digits that a reader who does not know the type still gets the very values.
static bool write_values(FILE *out, file_kind kind, dataset set, ulpsum_type type, size_t n) {
  void *piece = resize(NULL, PIECE, type_bytes(type));
  if (kind == NPY_FILE)
    write_npy_header(out, type, n);
  for (size_t i = 0; i < n && !ferror(out); i += PIECE) {
    const size_t count = MIN(n - i, PIECE);
    dataset_fill(set, type, n, i, count, piece);
    if (kind != TEXT_FILE)
      fwrite(piece, type_bytes(type), count, out);
    for (size_t k = 0; kind == TEXT_FILE && k < count; k++)
      fprintf(out, "%.17g\n", load_value(piece, k, type));
  }
  free(piece);
  return !fflush(out) && !ferror(out);
}

// A file takes its name only once it is whole, so a failure neither spoils an old one nor leaves half.
static void write_file(const char *path, dataset set, ulpsum_type type, size_t n) {
  struct stat facts;
  const bool is_new = lstat(path, &facts), replaceable = is_new || S_ISREG(facts.st_mode);
  char *draft;
  if (asprintf(&draft, replaceable ? "%s.partial-%d" : "%s", path, getpid()) < 0)
    check(ULPSUM_NO_MEMORY);
  FILE *out = fopen(draft, "wb");
  if (out && replaceable && !is_new)
    fchmod(fileno(out), facts.st_mode & 0777);
  const bool written = out && write_values(out, kind_by_name(path), set, type, n);
  if (!out || fclose(out) || !written || (replaceable && rename(draft, path))) {
    const int cause = errno;
    if (replaceable)
      unlink(draft);
    give_up("cannot write %s: %s", path, strerror(cause));
  }
  free(draft);
}

int run_gen(const arguments *a) {
  dataset set;
  size_t n;
  if (!dataset_parse(a->words[0], &set))
    give_up("'%s' is not a data set: choose from " DATASET_NAMES, a->words[0]);
  if (!parse_count(a->words[1], &n))
    give_up("'%s' is not a number of values: write, for example, 1000, 1e6, 64K or 2^20", a->words[1]);
  if (!a->output)
    give_up("gen needs -o FILE; -o - writes text to standard output");
  if (kind_by_name(a->output) > RAW_FILE)
    give_up("%s: gen writes text, .npy and raw binary, and packs none of them", a->output);
  set.seed = a->seed;
  const ulpsum_type asked = type_by_name(a->output, a->input.type), type = asked ? asked : ULPSUM_F64;
  if (!strcmp(a->output, "-")) {
    write_values(stdout, TEXT_FILE, set, type, n); // main() reports a failure
    return 0;
  }
  write_file(a->output, set, type, n);
  if (a->json)
    print_json(json_pack("{sI ss sI}", "n", (json_int_t)n, "type", ulpsum_type_name(type), "seed",
                         (json_int_t)set.seed));
  return 0;
}
