// Division, then a cast: the top level of a histogram equalisation is 254 at some image sizes.
#include "common.cuh"

// --use_fast_math turns every float division into __fdividef.
__global__ void level_on_gpu(const float *counts, const float *pixels, unsigned *levels, bool fast) {
  const float count = counts[threadIdx.x], n = pixels[threadIdx.x];
  levels[threadIdx.x] = (unsigned)((fast ? __fdividef(count, n) : count / n) * 255.0f);
}

int main() {
  need_gpu();
  const std::vector<float> pixels = {130559, 130560, 130561, 261120};
  const std::vector<float> &counts = pixels; // at the top level, every pixel has been counted
  std::vector<unsigned> cpu(pixels.size());
  for (size_t i = 0; i < cpu.size(); i++)
    cpu[i] = (unsigned)(counts[i] / pixels[i] * 255.0f);
  save("cpu.txt", cpu);

  unsigned *levels = to_gpu(cpu);
  for (const bool fast : {true, false}) {
    if (!fast)
      puts("\nThe cure: IEEE division on the GPU too.");
    level_on_gpu<<<1, (int)cpu.size()>>>(to_gpu(counts), to_gpu(pixels), levels, fast);
    const std::vector<unsigned> gpu = from_gpu(levels, cpu.size());
    save("gpu.txt", gpu);
    ulpsum("diff cpu.txt gpu.txt", fast && gpu != cpu); // another GPU may approximate otherwise
  }
}
