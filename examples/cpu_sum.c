// The smallest C program.
//   cc cpu_sum.c $(pkg-config --cflags --libs ulpsum) && ./a.out
#include <stdio.h>
#include <ulpsum.h>

int main(void) {
  const double x[] = {1e100, 1, -1e100};
  printf("%g\n", ulpsum_f64(x, 3)); // 1, where a loop gives 0
}
