#include "bench/ranking.h"

#include <stdlib.h>

#include "algorithms/portable.h"
#include "bench/results.h"
#include "files/memory.h"

static standing *standings;
static size_t standing_count;

static bool same_series(const standing *a, const standing *b) {
  return !strcmp(a->device, b->device) && a->type == b->type && a->accumulator == b->accumulator;
}

static bool same_race(const standing *a, const standing *b) { return same_series(a, b) && a->n == b->n; }

standing *find_standing(const char *device_name, const char *method, bool ours, ulpsum_type type,
                        ulpsum_type accumulator, size_t n) {
  const standing key = {device_name, method, ours, type, accumulator, n, NAN, NAN};
  for (standing *one = standings; one < standings + standing_count; one++)
    if (same_race(one, &key) && !strcmp(one->method, method))
      return one;
  standings = checked(realloc(standings, (standing_count + 1) * sizeof key));
  standings[standing_count] = key;
  return &standings[standing_count++];
}

static bool is_measured(const standing *one) { return !isnan(one->worst_ulps) && !isnan(one->gb_per_s); }

// The table has a row for 1M values and one for the most that were measured.
static bool starts_a_row(const standing *one) {
  for (const standing *other = standings; other < standings + standing_count; other++)
    if (is_measured(other) && same_series(one, other) &&
        (other->n == one->n ? other < one : other->n > one->n && one->n != 1 << 20))
      return false;
  return is_measured(one);
}

// A limit of 0 asks for a guarantee, which no measurement can give.
static const standing *fastest_within(const standing *race, double ulps) {
  const standing *best = NULL;
  for (const standing *one = standings; one < standings + standing_count; one++) {
    const bool accurate = ulps > 0 ? one->worst_ulps <= ulps : !strcmp(one->method, "exact");
    if (one->ours && is_measured(one) && same_race(one, race) && accurate &&
        (!best || one->gb_per_s > best->gb_per_s))
      best = one;
  }
  return best;
}

static void print_table(FILE *out) {
  static const double limits[] = {0, 1, 100, INFINITY};
  fputs("\nThe fastest method whose worst error here met each need, with its GB/s:\n\n"
        "| Device | Type        | n     | Always right     | Within 1 ulp     | Within 100 ulps  | Any error "
        "       |\n"
        "|--------|-------------|-------|------------------|------------------|------------------|-----------"
        "-------|\n",
        out);
  for (int gpu = 0; gpu < 2; gpu++)
    for (const standing *row = standings; row < standings + standing_count; row++) {
      if (strcmp(row->device, gpu ? "gpu" : "cpu") != 0 || !starts_a_row(row))
        continue;
      char cell[64];
      snprintf(cell, sizeof cell, "%s%s", ulpsum_type_name(row->type),
               row->accumulator > default_accumulator(row->type) ? " in f64" : "");
      fprintf(out, "| %-6s | %-11s | %-5s |", row->device, cell, label_size(row->n).text);
      for (size_t i = 0; i < LENGTH(limits); i++) {
        const standing *best = fastest_within(row, limits[i]);
        if (best)
          snprintf(cell, sizeof cell, "%s %.*f", best->method, best->gb_per_s < 100, best->gb_per_s);
        fprintf(out, " %-16s |", best ? cell : "none");
      }
      fputc('\n', out);
    }
}

void write_ranking(const settings *s, const device *gpu) {
  for (const standing *one = standings; one < standings + standing_count; one++)
    if (is_measured(one))
      record(CHOICE_CSV, "%s,%s,%s,%s,%zu,%.4g,%.4g\n", one->device, one->method, ulpsum_type_name(one->type),
             ulpsum_type_name(one->accumulator), one->n, one->worst_ulps, one->gb_per_s);
  char *text;
  size_t size;
  FILE *out = checked(open_memstream(&text, &size));
  print_table(out);
  fclose(out);
  record(README_MD,
         "# Results\n\nCPU: %s, %d threads. GPU: %s. [machine.txt](machine.txt) has the versions, and\n"
         "[the benchmark's page](../../docs/benchmark.md) the method.\n\n## Which method\n%s",
         cpu_model(), s->threads, gpu ? gpu->model : "none", text);
  if (s->show_table)
    fputs(text, stdout);
  free(text);
}
