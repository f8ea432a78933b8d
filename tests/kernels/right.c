// A right sum, with a main() of its own as people's files have.
#include <stddef.h>

float sum_f32(const float *x, size_t n) {
  double sum = 0;
  for (size_t i = 0; i < n; i++)
    sum += x[i];
  return (float)sum;
}

int main(void) { return sum_f32(NULL, 0) != 0; }
