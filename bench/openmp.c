// The sum that a CPU programmer writes first. Compiled once for each instruction set.
#include "bench/peers.h"
#include "kernels/cpu/simd/vectors.h"

#define SUM_IN(real_type)                                                                                    \
  real_type sum = 0;                                                                                         \
  _Pragma("omp parallel for simd reduction(+ : sum)") for (size_t i = 0; i < t->n; i++) sum +=               \
      ((const real_type *)t->x)[i];                                                                          \
  *(real_type *)t->result = sum

peer_run FOR_ISA(openmp_sum);

ulpsum_status FOR_ISA(openmp_sum)(device *cpu, const task *t) {
  (void)cpu;
  if (t->type == ULPSUM_F64) {
    SUM_IN(double);
  } else {
    SUM_IN(float);
  }
  return ULPSUM_OK;
}
