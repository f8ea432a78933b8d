#include "cli/options.h"

#include <getopt.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

#include "analysis/names.h"
#include "files/number.h"

static const struct {
  const char *name, *value;
  int key;
  unsigned group;
  const char *help;
} known[] = {
    {"type", "T", 't', NUMBER_TYPE, TYPE_NAMES "; needed for raw binary; text is f64 without it"},
    {"column", "NAME|NUMBER", 'c', INPUT, "the column to read, counting from 1, or `all`"},
    {"skip", "LINES", 's', INPUT, "pass over that many lines first"},
    {"separator", "C", 'S', INPUT,
     "what lies between cells (a character, `tab` or `space`), if it is unclear"},
    {"decimal", "C", 'D', INPUT, "the decimal mark, if it is unclear"},
    {"thousands", "C", 'G', INPUT,
     "the mark that groups thousands (a character or `space`), if it is unclear"},
    {"header", "yes|no", 'H', INPUT, "whether the first row names the columns, if it is unclear"},
    {"index", "yes|no", 'I', INPUT, "whether the first column names the rows, if it is unclear"},
    {"comments", "yes|no", 'C', INPUT, "whether lines that start with #, %, ! or // are comments"},
    {"method", "M", 'm', METHOD, "exact unless given"},
    {"axis", "A[,A]...", 'x', AXIS,
     "reduce along these axes, counting from 0; in text, 0 gives each column's result"},
    {"skip-nan", NULL, 'N', SKIPPING, "leave out values that are NaN"},
    {"weights", "COLUMN", 'W', WEIGHTING, "the column that weights the values"},
    {"by", "COLUMN", 'b', GROUPING, "give a result for each label in this column"},
    {"window", "N", 'w', GROUPING, "give a result for each value, from the N that end there"},
    {"min-count", "N", 'M', GROUPING, "a window with fewer values that count gives NaN: all unless given"},
    {"ddof", "N", 'F', FREEDOM, "divide by the count less this: 0 unless given, and 1 for a sample"},
    {"accumulator", "T", 'a', DEVICE, "f32 or f64; f32 unless the input is f64"},
    {"result", "T", 'r', RESULT, "the result's type; the accumulator's unless given"},
    {"tree-blocks", "N", 'B', METHOD, "the launch shape of --method tree: 1024 blocks"},
    {"tree-threads", "N", 'T', METHOD, "of 256 threads unless given"},
    {"device", "cpu|gpu", 'd', DEVICE, "where to run"},
    {"max-ulps", "N", 'u', LIMIT, "the largest error to accept"},
    {"precision", "P", 'P', COMPARISON, "accept the rounding of this arithmetic: " GRADE_NAMES},
    {"reference", "FILE", 'R', COMPARISON, "better values: say which side is nearer to them"},
    {"of", "sum|mean", 'O', STATISTIC, "what the results claim to be; either unless given"},
    {"seed", "N", 'e', OUTPUT, "1 unless given"},
    {"output", "FILE", 'o', OUTPUT,
     "also -o: .npy, raw for .bin or .f32, and otherwise text; - is standard output"},
    {"json", NULL, 'j', JSON, "print JSON"},
    {"help", NULL, 'h', ~0u, "print this"}};

static bool takes(const command *c, size_t option) { return c->options & known[option].group; }

static void print_help(const command *c) {
  printf("usage: ulpsum %s %s [OPTION]...\n\n%s\n\n", c->name, c->operands, c->summary);
  for (size_t i = 0; i < LENGTH(known); i++)
    if (takes(c, i))
      printf("  --%s %-*s %s\n", known[i].name, 19 - (int)strlen(known[i].name),
             known[i].value ? known[i].value : "", known[i].help);
  if (c->options & METHOD)
    printf("\nMethods: %s.\n", method_names());
  exit(0);
}

static ulpsum_type type_from(const char *text) {
  if (!parse_type(text))
    give_up("'%s' is not a type: choose from " TYPE_NAMES, text);
  return parse_type(text);
}

static size_t count_from(const char *text, const char *option, size_t least, size_t most) {
  size_t count;
  if (!parse_count(text, &count) || count < least || count > most)
    give_up("--%s needs a whole number from %zu to %zu, not '%s'", option, least, most, text);
  return count;
}

static void take_option(arguments *a, int key, const char *name, const char *text) {
  uint64_t bits;
  switch (key) {
  case 't': a->input.type = type_from(text); break;
  case 'a': a->sum.accumulator = type_from(text); break;
  case 'r': a->sum.result = type_from(text); break;
  case 'c': a->input.column = text; break;
  case 's': a->input.skip = count_from(text, name, 0, INT_MAX); break;
  case 'S':
  case 'D':
  case 'G':
  case 'H':
  case 'I':
  case 'C': set_reading_option(&a->input.given, name, text); break;
  case 'B': a->sum.tree_blocks = (int)count_from(text, name, 1, INT_MAX); break;
  case 'T': a->sum.tree_threads = (int)count_from(text, name, 1, INT_MAX); break;
  case 'e': a->seed = count_from(text, name, 0, (size_t)1 << 53); break;
  case 'x': a->axes = text; break;
  case 'o': a->output = text; break;
  case 'j': a->json = true; break;
  case 'N': a->skip_nan = true; break;
  case 'W': a->weights = text; break;
  case 'F': a->ddof = (int)count_from(text, name, 0, INT_MAX); break;
  case 'b': a->input.label_column = text; break;
  case 'w': a->window = count_from(text, name, 1, (size_t)1 << 53); break;
  case 'M': a->min_count = count_from(text, name, 0, (size_t)1 << 53); break;
  case 'R': a->reference = text; break;
  case 'P':
    if (!(a->precision = parse_grade(text)))
      give_up("'%s' is not a precision: choose from " GRADE_NAMES, text);
    break;
  case 'O':
    if (!(a->of = parse_statistic(text)))
      give_up("explain cannot judge '%s': choose from " STATISTIC_NAMES, text);
    break;
  case 'm':
    if (!parse_method(text, &a->sum.method))
      give_up("'%s' is not a method: choose from %s", text, method_names());
    break;
  case 'd':
    a->on_cpu = !strcasecmp(text, "cpu");
    a->on_gpu = !strcasecmp(text, "gpu");
    if (!a->on_cpu && !a->on_gpu)
      give_up("'%s' is not a device: choose from cpu, gpu", text);
    break;
  default:
    if (parse_number(text, strlen(text), '.', ULPSUM_F64, &bits) || !((a->max_ulps = bits_double(bits)) >= 0))
      give_up("--%s needs a number, 0 or more, not '%s'", name, text);
  }
}

static void take_next_option(const command *c, arguments *a, int argc, char **argv) {
  struct option options[LENGTH(known) + 1] = {{0}};
  for (size_t i = 0; i < LENGTH(known); i++)
    options[i] = (struct option){known[i].name, known[i].value != NULL, NULL, known[i].key};
  const char *word = argv[optind];
  const int key = getopt_long(argc, argv, "+:ho:", options, NULL);
  size_t i = 0;
  while (i < LENGTH(known) && known[i].key != key)
    i++;
  if (key == ':')
    give_up("%s needs a value", word);
  if (i == LENGTH(known) || !takes(c, i))
    give_up("%s has no option %s: `ulpsum %s --help` lists them", c->name, word, c->name);
  if (key == 'h')
    print_help(c);
  take_option(a, key, known[i].name, optarg);
}

// "-", or "-:NAME" for one of its arrays.
static bool is_standard_input(const char *word) { return word[0] == '-' && (!word[1] || word[1] == ':'); }

arguments parse_arguments(const command *c, int argc, char **argv) {
  arguments a = {.command = c->name,
                 .words = argv,
                 .max_ulps = NAN,
                 .min_count = SIZE_MAX,
                 .seed = 1}; // words move down over what has been parsed
  for (bool options_end = false; optind < argc;) {
    char *word = argv[optind];
    if (!options_end && !strcmp(word, "--")) {
      options_end = true;
      optind++;
    } else if (options_end || word[0] != '-' || is_standard_input(word) ||
               is_number(word, strlen(word), '.')) {
      a.words[a.word_count++] = word;
      optind++;
    } else
      take_next_option(c, &a, argc, argv);
  }
  if (a.word_count < c->least_words || a.word_count > c->most_words)
    give_up("usage: ulpsum %s %s [OPTION]...", c->name, c->operands);
  size_t standard_inputs = a.reference && is_standard_input(a.reference);
  for (size_t i = 0; i < a.word_count; i++)
    if ((standard_inputs += is_standard_input(a.words[i])) > 1)
      give_up("standard input can be read only once");
  return a;
}

device *chosen_device(const arguments *a) {
  const char *why = NULL;
  device *on = a->on_gpu ? gpu_device(&why) : cpu_device();
  if (!on)
    give_up("cannot use the GPU: %s", why);
  return on;
}
