// What to measure: the command line, checked.
#pragma once

#include "analysis/datasets.h"
#include "analysis/timer.h"
#include "files/messages.h"
#include "files/read.h"

enum { MAX_CHOICES = 32 };

typedef struct {
  const char *out;
  bool quick, full, show_table, use_cpu, use_gpu, needs_gpu, only_audit;
  bool mine_types[ULPSUM_F64 + 1];
  const char *audit; // its report, or null
  int threads;       // what "all threads" means
  bool types[ULPSUM_F64 + 1], accumulators[ULPSUM_F64 + 1];
  const char *methods[MAX_CHOICES]; // none means all
  size_t method_count;
  dataset data[MAX_CHOICES];
  size_t data_count;
  bool data_chosen;
  const char *path; // of the user's own data, or null
  table file;
  size_t sizes[MAX_CHOICES], size_count; // ascending
} settings;

void parse_settings(int argc, char **argv, settings *s);
bool wants_method(const settings *s, const char *name);

// 1K, 64M and so on where that is exact.
typedef struct {
  char text[24];
} size_label;
size_label label_size(size_t n);
