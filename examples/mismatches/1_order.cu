// Order: a loop on the CPU against the classic tree on the GPU. The "reference" is the worse of the two.
#include "common.cuh"

int main() {
  need_gpu();
  std::vector<float> x(1 << 20);
  for (float &value : x)
    value = (float)drand48();

  float cpu = 0;
  for (const float value : x)
    cpu += value;
  ulpsum_options reduce6 = {};
  reduce6.method = ULPSUM_TREE;
  reduce6.tree_blocks = 512;
  reduce6.tree_threads = 1024;
  const float gpu = sum_on_gpu(x, reduce6);

  save("values.txt", x);
  ulpsum("explain values.txt --type f32 " + text_of(cpu) + " " + text_of(gpu));

  puts("\nThe cure: the exact sum on both.");
  ulpsum("diff --type f32 --max-ulps 0 " + text_of(ulpsum_f32(x.data(), x.size())) + " " +
         text_of(sum_on_gpu(x)));
}
