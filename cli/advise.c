// ulpsum advise
#include "analysis/advise.h"
#include "cli/output.h"

static word duration(double seconds) {
  word w;
  const int unit = seconds < 1e-3 ? 2 : seconds < 1;
  snprintf(w.text, sizeof w.text, "%.3g %s", seconds * pow(1000, unit),
           (const char *[]){"s", "ms", "us"}[unit]);
  return w;
}

static void report_advice(const advice *a, const table *values, double max_ulps, const char *no_gpu) {
  const trial *best = &a->trials[a->best];
  say(stdout, 0, "Use %s on the %s: it is the fastest within %g ulp%s on these %zu %s values%s.",
      best->method, a->best < METHOD_COUNT ? "CPU" : "GPU", max_ulps, plural(max_ulps), values->n,
      ulpsum_type_name(values->type), a->best_on_gpu < 0 ? "" : ", counting the copy to the GPU");
  if (a->best_on_gpu >= 0)
    say(stdout, 0, "If the values are on the GPU already, use %s there.", a->trials[a->best_on_gpu].method);
  printf("\n  %-8s%-12s%-15s%-11s%-15s%s\n", "device", "method", "error in ulps", "time", "with the copy",
         "same bits every time");
  for (const trial *t = a->trials; t < a->trials + a->count; t++)
    printf("  %-8s%-12s%-15s%-11s%-15s%s\n", t->device, t->method, roughly(t->ulps).text,
           duration(t->seconds).text, t->copy_seconds > 0 ? duration(t->seconds + t->copy_seconds).text : "-",
           t->reproducible ? "yes" : "no");
  putchar('\n');
  if (no_gpu)
    say(stdout, 0, "The GPU was not tried: %s.", no_gpu);
  const trial *exact = best - a->best % METHOD_COUNT;
  if (best == exact)
    say(stdout, 0, "It is also correctly rounded on any other data.");
  else
    say(stdout, 0,
        "These errors are for this data. Only exact is correctly rounded on any; it takes %.2f times as long "
        "here.",
        exact->seconds / best->seconds);
}

static json_t *trial_json(const trial *t) {
  return json_pack("{ss ss ss so sf sf sb}", "device", t->device, "method", t->method, "hex",
                   hex_of(t->sum).text, "ulps", json_number(t->ulps), "seconds", t->seconds, "copy_seconds",
                   t->copy_seconds, "reproducible", t->reproducible);
}

static json_t *advice_json(const advice *a, const table *values, double max_ulps) {
  json_t *trials = json_array();
  for (const trial *t = a->trials; t < a->trials + a->count; t++)
    json_array_append_new(trials, trial_json(t));
  return json_pack("{sI ss so so so* so}", "n", (json_int_t)values->n, "type", ulpsum_type_name(a->type),
                   "max_ulps", json_number(max_ulps), "best", trial_json(&a->trials[a->best]), "best_on_gpu",
                   a->best_on_gpu < 0 ? NULL : trial_json(&a->trials[a->best_on_gpu]), "methods", trials);
}

int run_advise(const arguments *args) {
  const char *no_gpu = NULL;
  device *gpu = args->on_gpu ? chosen_device(args) : args->on_cpu ? NULL : gpu_device(&no_gpu);
  table values = read_table(args->words[0], &args->input, NULL);
  if (!values.n)
    give_up("%s: there are no values to time", args->words[0]);
  if (gpu && !args->on_gpu && gpu->free_bytes() / 10 * 9 < values.n * type_bytes(values.type))
    gpu = NULL, no_gpu = "the values do not fit in its free memory";
  const double max_ulps = isnan(args->max_ulps) ? 1 : args->max_ulps;
  advice a;
  check(advise(&values, gpu, args->sum, max_ulps, &a));
  if (args->json)
    print_json(advice_json(&a, &values, max_ulps));
  else
    report_advice(&a, &values, max_ulps, no_gpu);
  free_table(&values);
  return 0;
}
