#include "report/report.h"

static word duration(double seconds) {
  word w;
  const int unit = seconds < 1e-3 ? 2 : seconds < 1;
  snprintf(w.text, sizeof w.text, "%.3g %s", seconds * pow(1000, unit),
           (const char *[]){"s", "ms", "us"}[unit]);
  return w;
}

void report_advice(FILE *out, const advice *a, const table *values, double max_ulps, const char *no_gpu) {
  const trial *best = &a->trials[a->best];
  say(out, 0, "Use %s on the %s: it is the fastest within %g ulp%s on these %zu %s values%s.", best->method,
      a->best < METHOD_COUNT ? "CPU" : "GPU", max_ulps, plural(max_ulps), values->n,
      ulpsum_type_name(values->type), a->best_on_gpu < 0 ? "" : ", counting the copy to the GPU");
  if (a->best_on_gpu >= 0)
    say(out, 0, "If the values are on the GPU already, use %s there.", a->trials[a->best_on_gpu].method);
  fprintf(out, "\n  %-8s%-12s%-15s%-11s%-15s%s\n", "device", "method", "error in ulps", "time",
          "with the copy", "same bits every time");
  for (const trial *t = a->trials; t < a->trials + a->count; t++)
    fprintf(out, "  %-8s%-12s%-15s%-11s%-15s%s\n", t->device, t->method, roughly(t->ulps).text,
            duration(t->seconds).text,
            t->copy_seconds > 0 ? duration(t->seconds + t->copy_seconds).text : "-",
            t->reproducible ? "yes" : "no");
  fputc('\n', out);
  if (no_gpu)
    say(out, 0, "The GPU was not tried: %s.", no_gpu);
  const trial *exact = best - a->best % METHOD_COUNT;
  if (best == exact)
    say(out, 0, "It is also correctly rounded on any other data.");
  else
    say(out, 0,
        "These errors are for this data. Only exact is correctly rounded on any; it takes %.2f times as long "
        "here.",
        exact->seconds / best->seconds);
}
