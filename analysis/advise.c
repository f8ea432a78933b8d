#include "analysis/advise.h"

#include "analysis/clock.h"
#include "analysis/explain/facts.h"
#include "analysis/timer.h"

static ulpsum_status run_trials(const course *track, const sum_facts *facts, ulpsum_options options,
                                double copy_seconds, advice *out) {
  contender all[METHOD_COUNT];
  ulpsum_status status = ULPSUM_OK;
  for (options.method = 0; ulpsum_method_name(options.method) && !status; options.method++) {
    all[options.method] = (contender){.name = ulpsum_method_name(options.method), .options = options};
    status = first_call(track, &all[options.method]);
  }
  if (!status)
    status = race(track, BATCH, all, METHOD_COUNT);
  for (int m = 0; m < METHOD_COUNT && !status; m++)
    out->trials[out->count++] = (trial){track->on->name,
                                        all[m].name,
                                        m != METHOD_atomic,
                                        all[m].answer,
                                        fabs(ulps_of(facts, all[m].answer, out->type)),
                                        all[m].seconds,
                                        copy_seconds};
  return status;
}

static ulpsum_status run_gpu_trials(const table *values, device *gpu, const sum_facts *facts,
                                    ulpsum_options options, advice *out) {
  const size_t bytes = values->n * type_bytes(values->type);
  void *x = gpu->allocate(bytes), *result = gpu->allocate(sizeof(double));
  ulpsum_status status = x && result ? ULPSUM_OK : ULPSUM_NO_MEMORY;
  double copy_seconds = INFINITY;
  for (int k = 0; k < 3 && !status; k++) {
    const double started = wall_seconds();
    status = gpu->copy(gpu, x, values->data, bytes);
    copy_seconds = fmin(copy_seconds, wall_seconds() - started);
  }
  const task work = {.x = x, .n = values->n, .type = values->type, .result = result};
  if (!status)
    status =
        run_trials(&(course){.on = gpu, .work = work, .held = values->n}, facts, options, copy_seconds, out);
  gpu->release(x);
  gpu->release(result);
  return status;
}

// `atomic` may miss the limit on its next run, so it is never advised. A method must beat an earlier one,
// and so exact, by more than timing noise.
static int fastest(const advice *a, double max_ulps, bool gpu_only) {
  int best = -1;
  double least = INFINITY;
  for (size_t i = gpu_only ? METHOD_COUNT : 0; i < a->count; i++) {
    const trial *t = &a->trials[i];
    const double seconds = t->seconds + (gpu_only ? 0 : t->copy_seconds);
    if (t->reproducible && (t->ulps <= max_ulps || t->sum == a->trials[0].sum) && seconds < 0.97 * least) {
      best = (int)i;
      least = seconds;
    }
  }
  return best;
}

ulpsum_status advise(const table *values, device *gpu, ulpsum_options options, double max_ulps, advice *out) {
  *out = (advice){.type = ulpsum_result_type(values->type, &options)};
  const sum_facts facts = find_facts(values);
  uint64_t result;
  const task work = {.x = values->data, .n = values->n, .type = values->type, .result = &result};
  ulpsum_status status =
      run_trials(&(course){.on = cpu_device(), .work = work, .held = values->n}, &facts, options, 0, out);
  if (gpu && !status)
    status = run_gpu_trials(values, gpu, &facts, options, out);
  out->best = fastest(out, max_ulps, false);
  out->best_on_gpu = fastest(out, max_ulps, true);
  return status;
}
