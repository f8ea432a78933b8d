// ulpsum advise
#include "analysis/advise.h"
#include "cli/output.h"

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
  if (gpu && !args->on_gpu && gpu->free_bytes() / 10 * 9 < values.n * type_bytes(values.type)) {
    gpu = NULL;
    no_gpu = "the values do not fit in its free memory";
  }
  const double max_ulps = isnan(args->max_ulps) ? 1 : args->max_ulps;
  advice a;
  check(advise(&values, gpu, args->sum, max_ulps, &a));
  if (args->json)
    print_json(advice_json(&a, &values, max_ulps));
  else
    report_advice(stdout, &a, &values, max_ulps, no_gpu);
  free_table(&values);
  return 0;
}
