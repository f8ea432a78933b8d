// Chooses the loop that sweeps a stretch. Compiled once per instruction set.
#include "kernels/cpu/exact/chains.h"
#include "kernels/cpu/paths.h"

// Runs `call`, in which KNOWN is *in with a constant kind and type.
#define WITH_KIND_CASE_(constant, in, call)                                                                  \
  case constant:                                                                                             \
    WITH_TYPE((in)->type, const stretch KNOWN = known_to_be(*(in), constant, TYPE, NULL); call);             \
    break;
#define WITH_KIND_AND_TYPE(in, call)                                                                         \
  if ((in)->skipped)                                                                                         \
    WITH_TYPE((in)->type, const stretch KNOWN = known_to_be(*(in), VALUES, TYPE, (in)->skipped); call)       \
  else                                                                                                       \
    switch ((in)->kind) {                                                                                    \
      WITH_KIND_CASE_(VALUES, in, call)                                                                      \
      WITH_KIND_CASE_(SQUARES, in, call)                                                                     \
      WITH_KIND_CASE_(MOMENTS, in, call)                                                                     \
      WITH_KIND_CASE_(PRODUCTS, in, call)                                                                    \
    default: WITH_KIND_CASE_(WEIGHTED, in, call)                                                             \
    }

static __attribute__((noinline)) void sweep_plainly(const stretch *in, running *all) {
  WITH_KIND_AND_TYPE(in, *all = plain_sweep(KNOWN));
}

static __attribute__((noinline)) bool sweep_anchored(const stretch *in, reach far, enclosed_totals *found) {
  WITH_KIND_AND_TYPE(in, return anchored_sweep(KNOWN, far, found));
}

// Whether every term is a zero, and not by underflow, which only doubles can do.
static __attribute__((noinline)) bool are_zeros(const stretch *given) {
  const stretch in = known_to_be(*given, given->kind, ULPSUM_F64, given->skipped);
  for (size_t i = 0; i < in.n && given->type == ULPSUM_F64; i += WIDTH) {
    const factors f = i + WIDTH < in.n ? terms_at(in, i) : last_terms(in);
    if (!all_of((f.a == 0) | (has_sum(in.kind) ? (truth){0} : f.b == 0)))
      return false;
  }
  return true;
}

static reach guess_reach(const stretch *in) {
  const stretch first = first_terms(*in);
  running sample;
  sweep_plainly(&first, &sample);
  return reach_from(sample, in->n);
}

// All the terms show it for certain.
static __attribute__((noinline)) void size_up_and_sweep(const stretch *in, reach *far,
                                                        enclosed_totals *found) {
  running all;
  sweep_plainly(in, &all);
  *far = (reach){all.sum.size[0], all.products.size[0]};
  *found = enclose_plainly(all, *in);
  if (far->sum + far->products == 0 && are_zeros(in))
    note_path(PATH_ZEROS);
  else if (is_lost(*far) || !sweep_anchored(in, *far, found)) // there is a NaN, an infinity or a huge value
    found->sum.error = found->products.error = splat(INFINITY);
}

void FOR_ISA(ulps_sweep_stretch)(const stretch *in, bool precise, reach *far, enclosed_totals *found) {
  REQUIRE(in->n > 0 && in->n <= MAX_STRETCH);
  note_path(PATH_SWEEP);
  if (in->type != ULPSUM_F64 && !precise) {
    running all;
    sweep_plainly(in, &all);
    *found = enclose_plainly(all, *in);
    return;
  }
  *found = no_totals();
  if (!is_usable(*far))
    *far = guess_reach(in);
  if (!is_usable(*far) || !sweep_anchored(in, *far, found))
    size_up_and_sweep(in, far, found);
}
