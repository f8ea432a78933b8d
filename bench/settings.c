#include "bench/settings.h"

#include <ctype.h>
#include <getopt.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>
#include <unistd.h>

#include "algorithms/formats.h"
#include "analysis/names.h"
#include "bench/mine/mine.h"

#define MAX_SIZE ((size_t)1 << 36)

static const char usage[] =
    "usage: ulpsum-bench [OPTION]...       `make bench` passes METHODS=... as --methods=..., and so on\n"
    "  --out=FOLDER         where the results go (results/local)\n"
    "  --methods=LIST       methods and peers (all)\n"
    "  --types=LIST         f16, bf16, f32, f64 (all)\n"
    "  --accumulators=LIST  f32, f64 (f32, and f64 for f64 input)\n"
    "  --data=LIST          " DATASET_NAMES "\n"
    "  --data=FILE          your own values, with --types for raw binary, and ulpsum's options for text\n"
    "  --sizes=LIST         such as 1000,1M, or 1K..1G for every fourth multiple (1K..1G)\n"
    "  --threads=N          how many CPU threads to time besides one (all)\n"
    "  --device=LIST        cpu, gpu (all that are present)\n"
    "  --mine=LIBRARY       audit your own sum, from a shared library, and time it too\n"
    "  --only-audit         stop after that audit\n"
    "  --quick              a short run, up to 1M\n"
    "  --full               every data set and accumulator at every size\n"
    "  --no-table           do not print the closing table\n";

size_label label_size(size_t n) {
  size_label label;
  int unit = 0;
  for (; unit < 3 && n && n % 1024 == 0; unit++)
    n /= 1024;
  snprintf(label.text, sizeof label.text, "%zu%s", n, (const char *[]){"", "K", "M", "G"}[unit]);
  return label;
}

bool wants_method(const settings *s, const char *name) {
  for (size_t i = 0; i < s->method_count; i++)
    if (!strcasecmp(s->methods[i], name))
      return true;
  return !s->method_count;
}

static size_t parse_size(const char *text) {
  size_t n;
  if (!parse_count(text, &n) || n < 1 || n > MAX_SIZE)
    give_up("'%s' is not a size from 1 to 64G: write, for example, 1000, 64K, 1M or 2^20", text);
  return n;
}

static void add_size(settings *s, size_t n) {
  size_t at = 0;
  while (at < s->size_count && s->sizes[at] < n)
    at++;
  if (at < s->size_count && s->sizes[at] == n)
    return;
  if (s->size_count == MAX_CHOICES)
    give_up("at most %d sizes can be given", MAX_CHOICES);
  memmove(s->sizes + at + 1, s->sizes + at, (s->size_count++ - at) * sizeof n);
  s->sizes[at] = n;
}

static void add_sizes(settings *s, size_t first, size_t last) {
  if (first > last)
    give_up("a range of sizes goes from the smaller to the larger, such as 1K..1M");
  for (size_t n = first; n < last; n *= 4)
    add_size(s, n);
  add_size(s, last);
}

static void take_sizes(settings *s, char *item) {
  char *dots = strstr(item, "..");
  if (dots)
    *dots = 0;
  add_sizes(s, parse_size(item), parse_size(dots ? dots + 2 : item));
}

static void take_method(settings *s, char *item) {
  ulpsum_method method;
  if (!parse_method(item, &method) && !is_peer_name(item) && strcasecmp(item, "mine") != 0)
    give_up("'%s' is not a method (%s) or a peer (" PEER_NAMES ")", item, method_names());
  if (s->method_count == MAX_CHOICES)
    give_up("at most %d methods can be given", MAX_CHOICES);
  s->methods[s->method_count++] = item;
}

static void take_type(settings *s, char *item) {
  if (!parse_type(item))
    give_up("'%s' is not a type: choose from " TYPE_NAMES, item);
  s->types[parse_type(item)] = true;
}

static void take_accumulator(settings *s, char *item) {
  if (parse_type(item) < ULPSUM_F32)
    give_up("'%s' is not an accumulator: choose from f32, f64", item);
  s->accumulators[parse_type(item)] = true;
}

static void take_data(settings *s, char *item) {
  if (s->data_count == MAX_CHOICES)
    give_up("at most %d data sets can be given", MAX_CHOICES);
  if (!dataset_parse(item, &s->data[s->data_count++]))
    give_up("'%s' is not a file or a data set: choose from " DATASET_NAMES, item);
  s->data_chosen = true;
}

static void take_device(settings *s, char *item) {
  if (strcasecmp(item, "cpu") != 0 && strcasecmp(item, "gpu") != 0)
    give_up("'%s' is not a device: choose from cpu, gpu", item);
  *(tolower(*item) == 'c' ? &s->use_cpu : &s->use_gpu) = true;
}

static void take_list(settings *s, char *list, void (*take)(settings *, char *)) {
  for (char *rest, *item = strtok_r(list, ", ", &rest); item; item = strtok_r(NULL, ", ", &rest))
    take(s, item);
}

static void take_threads(settings *s, const char *text) {
  size_t threads;
  if (!parse_count(text, &threads) || threads < 1 || threads > 256)
    give_up("'%s' is not a number of threads from 1 to 256", text);
  s->threads = (int)threads;
}

static size_t parse_lines(const char *text) {
  size_t lines;
  if (!parse_count(text, &lines))
    give_up("'%s' is not a number of lines", text);
  return lines;
}

static void take_data_or_file(settings *s, char *text) {
  dataset set;
  if (!dataset_parse(text, &set) && access(text, F_OK) == 0) {
    s->path = text;
    s->data_chosen = true;
  } else
    take_list(s, text, take_data);
}

// The file decides the type, and its length is the last size.
static void take_file(settings *s, read_request input) {
  for (ulpsum_type t = ULPSUM_F16; t <= ULPSUM_F64; t++) {
    if (s->types[t] && input.type)
      give_up("a file has one type: give at most one");
    input.type = s->types[t] ? t : input.type;
  }
  s->file = read_table(s->path, &input, NULL);
  if (!s->file.n)
    give_up("%s: there are no values to time", s->path);
  s->types[s->file.type] = true;
  if (!s->size_count)
    add_sizes(s, MIN(s->file.n, 1024), s->quick ? MIN(s->file.n, 1 << 20) : s->file.n);
  if (s->sizes[s->size_count - 1] > s->file.n)
    give_up("%s has only %zu values, fewer than the sizes asked for", s->path, s->file.n);
}

// Without a choice of types, only those that it has are run.
static void take_mine(settings *s, const char *path) {
  load_mine(path, s->mine_types);
  if (!memchr(s->types, true, sizeof s->types))
    memcpy(s->types, s->mine_types, sizeof s->types);
  for (ulpsum_type t = ULPSUM_F16; t <= ULPSUM_F64; t++)
    s->mine_types[t] &= s->types[t];
  if (!memchr(s->mine_types, true, sizeof s->mine_types))
    give_up("your file has no function for the types that were asked for");
  if (s->use_cpu != s->use_gpu && s->use_gpu != mine_as_peer()->on_gpu)
    give_up("your function does not run on the device that was asked for");
}

static void fill_defaults(settings *s) {
  s->needs_gpu = s->use_gpu;
  if (!s->use_cpu && !s->use_gpu)
    s->use_cpu = s->use_gpu = true;
  if (!memchr(s->types, true, sizeof s->types))
    memset(s->types + ULPSUM_F16, true, ULPSUM_F64);
  if (!s->accumulators[ULPSUM_F32] && !s->accumulators[ULPSUM_F64]) {
    s->accumulators[ULPSUM_F32] = true;
    s->accumulators[ULPSUM_F64] = s->full;
  }
  if (!s->size_count)
    add_sizes(s, 1 << 10, s->quick ? 1 << 20 : 1 << 30);
  for (dataset_kind kind = 0; kind < DATASET_KINDS && !s->data_chosen; kind++)
    s->data[s->data_count++] = (dataset){kind, NAN, 1};
}

void parse_settings(int argc, char **argv, settings *s) {
  static const struct option options[] = {{"out", 1, 0, 'o'},
                                          {"methods", 1, 0, 'm'},
                                          {"types", 1, 0, 't'},
                                          {"accumulators", 1, 0, 'a'},
                                          {"data", 1, 0, 'd'},
                                          {"sizes", 1, 0, 's'},
                                          {"threads", 1, 0, 'j'},
                                          {"device", 1, 0, 'D'},
                                          {"quick", 0, 0, 'q'},
                                          {"full", 0, 0, 'f'},
                                          {"no-table", 0, 0, 'n'},
                                          {"help", 0, 0, 'h'},
                                          {"column", 1, 0, 'c'},
                                          {"skip", 1, 0, 'k'},
                                          {"separator", 1, 0, 'R'},
                                          {"decimal", 1, 0, 'R'},
                                          {"thousands", 1, 0, 'R'},
                                          {"header", 1, 0, 'R'},
                                          {"index", 1, 0, 'R'},
                                          {"comments", 1, 0, 'R'},
                                          {"mine", 1, 0, 'M'},
                                          {"only-audit", 0, 0, 'A'},
                                          {0, 0, 0, 0}};
  read_request input = {0};
  const char *mine = NULL;
  *s = (settings){.out = "results/local", .show_table = true, .threads = MIN(omp_get_max_threads(), 256)};
  for (int option, which; (option = getopt_long(argc, argv, "h", options, &which)) != -1;) {
    switch (option) {
    case 'o': s->out = optarg; break;
    case 'm': take_list(s, optarg, take_method); break;
    case 't': take_list(s, optarg, take_type); break;
    case 'a': take_list(s, optarg, take_accumulator); break;
    case 'd': take_data_or_file(s, optarg); break;
    case 'c': input.column = optarg; break;
    case 'R': set_reading_option(&input.given, options[which].name, optarg); break;
    case 'k': input.skip = parse_lines(optarg); break;
    case 's': take_list(s, optarg, take_sizes); break;
    case 'D': take_list(s, optarg, take_device); break;
    case 'j': take_threads(s, optarg); break;
    case 'M': mine = optarg; break;
    case 'A': s->only_audit = true; break;
    case 'q': s->quick = true; break;
    case 'f': s->full = true; break;
    case 'n': s->show_table = false; break;
    case 'h': exit(fputs(usage, stdout) < 0);
    default: give_up("--help lists the options");
    }
  }
  if (optind < argc)
    give_up("unexpected argument '%s': --help lists the options", argv[optind]);
  if (s->quick && s->full)
    give_up("choose either quick or full");
  if (!*s->out || s->out[strlen(s->out) - 1] == '/')
    give_up("the results folder needs a name: '%s' ends without one", s->out);
  if (s->path)
    take_file(s, input);
  else if (input.column || input.skip)
    give_up("--column and --skip need --data=FILE");
  if (mine)
    take_mine(s, mine);
  else if (s->only_audit)
    give_up("there is nothing to audit: give MINE=FILE");
  fill_defaults(s);
}
