// The sum that a CPU programmer writes first. Compiled once for each instruction set.
#include "bench/peers.h"
#include "kernels/cpu/simd/vectors.h"

// The values and their count are plain arguments, or gcc would not vectorise the loop over floats.
static float sum_floats(const float *x, size_t n) {
  float sum = 0;
#pragma omp parallel for simd reduction(+ : sum)
  for (size_t i = 0; i < n; i++)
    sum += x[i];
  return sum;
}

static double sum_doubles(const double *x, size_t n) {
  double sum = 0;
#pragma omp parallel for simd reduction(+ : sum)
  for (size_t i = 0; i < n; i++)
    sum += x[i];
  return sum;
}

peer_run FOR_ISA(openmp_sum);

ulpsum_status FOR_ISA(openmp_sum)(device *cpu, const task *t) {
  (void)cpu;
  if (t->type == ULPSUM_F64)
    *(double *)t->result = sum_doubles(t->x, t->n);
  else
    *(float *)t->result = sum_floats(t->x, t->n);
  return ULPSUM_OK;
}
