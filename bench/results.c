#include "bench/results.h"

#include <errno.h>
#include <limits.h>
#include <mpfr.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "bench/peers.h"
#include "provenance.h"

static const struct {
  const char *name, *header;
} kinds[RESULT_FILES] = {
    {"speed.csv", "device,method,type,accumulator,data,n,timing,threads,seconds,spread,samples,gb_per_s\n"},
    {"accuracy.csv", "device,method,type,accumulator,data,n,seed,hex,ulps,relative,bound_ulps,condition\n"},
    {"repeats.csv", "device,method,type,accumulator,data,n,runs,answers\n"},
    {"choice.csv", "device,method,type,accumulator,n,worst_ulps,gb_per_s\n"},
    {"operations.csv",
     "device,method,type,accumulator,operation,n,row_length,threads,seconds,spread,gb_per_s\n"},
    {"groupings.csv",
     "device,method,type,accumulator,operation,n,seconds,spread,gb_per_s,worst_ulps,runs,answers\n"},
    {"machine.txt", ""},
    {"README.md", ""}};

static char folder[PATH_MAX];
static FILE *files[RESULT_FILES];

static const char *path_of(char path[PATH_MAX], const char *in, result_file file) {
  if (snprintf(path, PATH_MAX, "%s/%s", in, kinds[file].name) >= PATH_MAX)
    give_up("the results folder's name is too long");
  return path;
}

static void make_parents(char *path) {
  for (char *slash = path; (slash = strchr(slash + 1, '/'));) {
    *slash = 0;
    mkdir(path, 0777); // a failure shows when the folder itself is made
    *slash = '/';
  }
}

void record(result_file file, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  const bool failed = vfprintf(files[file], format, arguments) < 0 || fflush(files[file]);
  va_end(arguments);
  if (failed)
    give_up("cannot write %s/%s: %s", folder, kinds[file].name, strerror(errno));
}

// A finished run replaces files by name, so those must be an earlier run's.
static void refuse_foreign_files(const char *out) {
  char path[PATH_MAX];
  if (access(path_of(path, out, MACHINE_TXT), F_OK) == 0)
    return;
  for (result_file file = 0; file < RESULT_FILES; file++)
    if (access(path_of(path, out, file), F_OK) == 0)
      give_up("%s is not from an earlier run, and would be replaced: choose another folder", path);
}

void open_results(const settings *s, const device *gpu) {
  refuse_foreign_files(s->out);
  char path[PATH_MAX], date[32];
  int attempt = 0, failed;
  do {
    snprintf(folder, sizeof folder, "%s.partial-%d", s->out, ++attempt);
    make_parents(folder);
  } while ((failed = mkdir(folder, 0777)) && errno == EEXIST);
  for (result_file file = 0; file < RESULT_FILES; file++) {
    if (failed || !(files[file] = fopen(path_of(path, folder, file), "w")))
      give_up("cannot write in %s: %s", folder, strerror(errno));
    record(file, "%s", kinds[file].header);
  }
  const time_t now = time(NULL);
  strftime(date, sizeof date, "%F", gmtime(&now));
  record(MACHINE_TXT, "format: 1\ndate: %s\nulpsum: %s, commit %s\n", date, ULPSUM_VERSION, COMMIT);
  record(MACHINE_TXT, "cpu: %s, %d threads\ngpu: %s\n", cpu_model(), s->threads, gpu ? gpu->model : "none");
  record(MACHINE_TXT, "compilers: %s\nreference: MPFR %s\npeers: %s\n", COMPILERS, mpfr_get_version(),
         peers_versions());
  if (s->path)
    record(MACHINE_TXT, "file: %s\n", s->path);
}

const char *close_results(const settings *s, bool complete) {
  for (result_file file = 0; file < RESULT_FILES; file++)
    if (fclose(files[file]))
      give_up("cannot write %s/%s: %s", folder, kinds[file].name, strerror(errno));
  if (!complete)
    return folder;
  mkdir(s->out, 0777);
  for (result_file file = 0; file < RESULT_FILES; file++) { // one by one, so that other files there stay
    char from[PATH_MAX], to[PATH_MAX];
    if (rename(path_of(from, folder, file), path_of(to, s->out, file)))
      give_up("cannot move %s to %s: %s", from, to, strerror(errno));
  }
  rmdir(folder);
  return s->out;
}
