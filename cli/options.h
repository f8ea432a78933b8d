// The command line, checked.
#pragma once

#include "analysis/device.h"
#include "analysis/diff/grades.h"
#include "analysis/explain/explain.h"
#include "files/messages.h"
#include "files/read.h"

// The groups of options that a command takes.
enum {
  INPUT = 1,
  METHOD = 2,
  DEVICE = 4,
  LIMIT = 8,
  OUTPUT = 16,
  AXIS = 32,
  RESULT = 64,
  JSON = 128,
  NUMBER_TYPE = 256,
  COMPARISON = 512,
  STATISTIC = 1024,
  SKIPPING = 2048,
  WEIGHTING = 4096,
  FREEDOM = 8192,
  GROUPING = 16384
};

typedef struct {
  const char *command;
  char **words; // what is not an option
  size_t word_count;
  read_request input;
  ulpsum_options sum;
  bool json, on_gpu, on_cpu;
  double max_ulps; // NaN if not given
  const char *output;
  uint64_t seed;
  const char *axes;
  grade precision;
  const char *reference;
  statistic of;
  const char *weights;
  bool skip_nan;
  int ddof;
  size_t window, min_count; // 0 and SIZE_MAX if not given
} arguments;

typedef struct {
  const char *name, *operands, *summary;
  unsigned options;
  size_t least_words, most_words;
  int (*run)(const arguments *);
} command;

// argv[0] is the command's name. Prints help and exits if asked to.
arguments parse_arguments(const command *c, int argc, char **argv);

// The device that the arguments ask for. Gives up if that is a GPU and there is none.
device *chosen_device(const arguments *a);

int run_statistic(const arguments *), run_dot(const arguments *), run_cumsum(const arguments *);
int run_explain(const arguments *), run_diff(const arguments *);
int run_advise(const arguments *), run_gen(const arguments *);
