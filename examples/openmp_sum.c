// A parallel loop with the same bits for any number of threads. The comments show the inexact loop.
#include <stdio.h>
#include <ulpsum.h>

int main(void) {
  ulpsum_adder sum = {0};                        // double sum = 0;
#pragma omp parallel for reduction(ulpsum : sum) // reduction(+ : sum)
  for (int i = 1; i <= 1000000; i++)
    ulpsum_push(&sum, 1.0 / i); // sum += 1.0 / i;
  printf("%.17g\n", ulpsum_adder_f64(&sum));
}
