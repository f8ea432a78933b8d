#include "bench/ranking.h"

#include <stdlib.h>

#include "algorithms/portable.h"
#include "bench/results.h"
#include "files/memory.h"

#define HOPELESS_SPREAD 0.5

static standing *standings;
static size_t standing_count;

static bool same_series(const standing *a, const standing *b) {
  return !strcmp(a->device, b->device) && a->type == b->type && a->accumulator == b->accumulator;
}

static bool same_race(const standing *a, const standing *b) { return same_series(a, b) && a->n == b->n; }

standing *find_standing(const char *device_name, const char *method, bool is_choice, ulpsum_type type,
                        ulpsum_type accumulator, size_t n) {
  const standing key = {device_name, method, is_choice, type, accumulator, n, NAN, NAN, 0, false};
  for (standing *one = standings; one < standings + standing_count; one++)
    if (same_race(one, &key) && !strcmp(one->method, method))
      return one;
  standings = checked(realloc(standings, (standing_count + 1) * sizeof key));
  standings[standing_count] = key;
  return &standings[standing_count++];
}

void note_speed(standing *one, double gb_per_s, double spread, bool was_busy) {
  one->spread = gb_per_s > one->gb_per_s ? one->spread : spread;
  one->gb_per_s = fmin(one->gb_per_s, gb_per_s);
  one->was_busy |= was_busy;
}

static bool is_measured(const standing *one) { return !isnan(one->worst_ulps) && !isnan(one->gb_per_s); }

static bool starts_a_row(const standing *one) {
  for (const standing *other = standings; other < standings + standing_count; other++)
    if (is_measured(other) && same_series(one, other) &&
        (other->n == one->n ? other < one : other->n > one->n && one->n != TABLE_SIZE))
      return false;
  return is_measured(one);
}

static bool is_named(const standing *one, const char *method) { return !strcmp(one->method, method); }

// A limit of 0 asks for a guarantee, which no measurement can give.
static bool meets(const standing *one, const standing *race, double ulps) {
  const bool accurate = ulps > 0 ? one->worst_ulps <= ulps : is_named(one, "exact");
  return one->is_choice && is_measured(one) && same_race(one, race) && accurate;
}

// Times overlap if they are within the sum of their spreads, or as close as two runs of the benchmark are.
static bool overlaps(const standing *one, const standing *fastest) {
  const double repeatable = strcmp(one->device, "gpu") ? 0.1 : 0.03;
  return fastest->gb_per_s <= one->gb_per_s * (1 + fmax(one->spread + fastest->spread, repeatable));
}

// Between equal errors, a guarantee wins, and an order that changes from run to run loses.
static double inaccuracy(const standing *one) {
  return is_named(one, "exact") ? -1 : is_named(one, "atomic") ? INFINITY : one->worst_ulps;
}

static const standing *best_within(const standing *race, double ulps) {
  const standing *fastest = NULL, *end = standings + standing_count;
  for (const standing *one = standings; one < end; one++)
    if (meets(one, race, ulps) && (!fastest || one->gb_per_s > fastest->gb_per_s))
      fastest = one;
  const standing *best = fastest;
  for (const standing *one = standings; fastest && one < end; one++)
    if (meets(one, race, ulps) && overlaps(one, fastest) && inaccuracy(one) < inaccuracy(best))
      best = one;
  return best;
}

static const char *const TOO_BUSY = "too busy to tell";

// Returns whether the machine was too busy for it.
static bool print_row(FILE *out, const standing *row) {
  static const double limits[] = {0, 1, 100, INFINITY};
  char cell[64];
  snprintf(cell, sizeof cell, "%s%s", ulpsum_type_name(row->type),
           row->accumulator > default_accumulator(row->type) ? " in f64" : "");
  fprintf(out, "| %-6s | %-11s | %-5s |", row->device, cell, label_size(row->n).text);
  bool any_unsteady = false;
  for (size_t i = 0; i < LENGTH(limits); i++) {
    const standing *best = best_within(row, limits[i]);
    const bool is_unsteady = best && limits[i] > 0 && (best->was_busy || best->spread > HOPELESS_SPREAD);
    if (best)
      snprintf(cell, sizeof cell, "%s %.*f", best->method, best->gb_per_s < 100, best->gb_per_s);
    fprintf(out, " %-16s |", is_unsteady ? TOO_BUSY : best ? cell : "none");
    any_unsteady |= is_unsteady;
  }
  fputc('\n', out);
  return any_unsteady;
}

// Where the user's sum stands, whether or not it won.
static void print_mine(FILE *out) {
  for (const standing *one = standings; one < standings + standing_count; one++) {
    const standing *row = standings;
    while (!same_race(row, one))
      row++;
    if (!is_named(one, "mine") || !is_measured(one) || !starts_a_row(row))
      continue;
    fprintf(out, "\nmine, on %s %s values: %.1f GB/s, with a worst error of %.3g ulps.\n",
            label_size(one->n).text, ulpsum_type_name(one->type), one->gb_per_s, one->worst_ulps);
  }
}

static void print_table(FILE *out) {
  fputs("\nThe fastest method whose worst error here met each need, with its GB/s. Where times overlap, it "
        "is the\n"
        "more accurate.\n\n"
        "| Device | Type        | n     | Always right     | Within 1 ulp     | Within 100 ulps  | Any error "
        "       |\n"
        "|--------|-------------|-------|------------------|------------------|------------------|-----------"
        "-------|\n",
        out);
  bool was_busy = false;
  for (int gpu = 0; gpu < 2; gpu++)
    for (const standing *row = standings; row < standings + standing_count; row++)
      if (!strcmp(row->device, gpu ? "gpu" : "cpu") && starts_a_row(row))
        was_busy |= print_row(out, row);
  if (was_busy)
    fprintf(out,
            "\nWhere the machine was %s, other work disturbed the times. Run it again when it is idle.\n",
            TOO_BUSY);
  print_mine(out);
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
  if (s->audit)
    record(README_MD, "\n## The audit of mine\n\n```\n%s```\n", s->audit);
  if (s->show_table)
    fputs(text, stdout);
  free(text);
}
