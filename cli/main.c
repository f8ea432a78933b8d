// The ulpsum command. Its exit status follows diff(1): 0 fine, 1 more than rounding, 2 trouble.
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "analysis/datasets.h"
#include "cli/options.h"

enum {
  READS = INPUT | NUMBER_TYPE | JSON,
  COMPUTES = READS | DEVICE | RESULT,
  REDUCES = COMPUTES | AXIS | SKIPPING | GROUPING
};

static const command commands[] = {
    {"sum", "FILE...", "Print the correctly rounded sum.", REDUCES | METHOD | WEIGHTING, 1, SIZE_MAX,
     run_statistic},
    {"mean", "FILE", "Print the correctly rounded mean.", REDUCES | WEIGHTING, 1, 1, run_statistic},
    {"var", "FILE", "Print the correctly rounded variance.", REDUCES | FREEDOM, 1, 1, run_statistic},
    {"std", "FILE", "Print the correctly rounded standard deviation.", REDUCES | FREEDOM, 1, 1,
     run_statistic},
    {"norm", "FILE...", "Print the correctly rounded 2-norm.", REDUCES, 1, SIZE_MAX, run_statistic},
    {"cumsum", "FILE", "Print the running sums, each correctly rounded.", COMPUTES | AXIS | SKIPPING, 1, 1,
     run_cumsum},
    {"dot", "FILE FILE", "Print the correctly rounded dot product.", COMPUTES, 2, 2, run_dot},
    {"explain", "FILE [RESULT...]", "Say whether each result is right, rounding or a bug.", READS | STATISTIC,
     1, SIZE_MAX, run_explain},
    {"diff", "A B", "Compare two arrays, numbers or checkpoints.", READS | LIMIT | COMPARISON, 2, 2,
     run_diff},
    {"advise", "FILE", "Name the fastest method that is within --max-ulps (1) on this data.",
     READS | DEVICE | LIMIT, 1, 1, run_advise},
    {"gen", "DATASET N -o FILE", "Write N values of a data set.\n\nData sets: " DATASET_NAMES ".",
     NUMBER_TYPE | OUTPUT | JSON, 2, 2, run_gen}};

static void print_usage(FILE *out) {
  fputs("usage: ulpsum COMMAND [OPTION]...\n\n", out);
  for (const command *c = commands; c < commands + LENGTH(commands); c++)
    fprintf(out, "  %-8s%-19s%.*s\n", c->name, c->operands, (int)strcspn(c->summary, "\n"), c->summary);
  fputs("\nA FILE is text, CSV, a printed array, .npy, .npz, .safetensors or raw binary, perhaps in .gz.\n"
        "FILE:NAME picks one array of several, and - is standard input.\n"
        "`ulpsum COMMAND --help` lists a command's options, and `man ulpsum` has the rest.\n",
        out);
}

static int run(int argc, char **argv) {
  const bool help =
      argc > 1 && (!strcmp(argv[1], "--help") || !strcmp(argv[1], "-h") || !strcmp(argv[1], "help"));
  if (argc < 2 || help) {
    print_usage(help ? stdout : stderr);
    return help ? 0 : 2;
  }
  if (!strcmp(argv[1], "--version"))
    return puts("ulpsum " ULPSUM_VERSION) < 0;
  for (const command *c = commands; c < commands + LENGTH(commands); c++)
    if (!strcmp(argv[1], c->name)) {
      const arguments a = parse_arguments(c, argc - 1, argv + 1);
      return c->run(&a);
    }
  give_up("'%s' is not a command: `ulpsum --help` lists them", argv[1]);
}

static bool has_run;

// GNU OpenMP exits with 1 if it cannot create a thread, which would read as a verdict.
static void correct_status(int status, void *unused) {
  (void)unused;
  if (status != 1 || has_run)
    return;
  remark("cannot start its threads: set OMP_NUM_THREADS=1, or raise the limits on processes and memory");
  _exit(2);
}

int main(int argc, char **argv) {
  on_exit(correct_status, NULL);
  const int status = run(argc, argv);
  has_run = true;
  if (fflush(stdout) || ferror(stdout))
    give_up("cannot write the output: %s", strerror(errno));
  return status;
}
