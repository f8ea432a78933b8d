// CUDA graphs, and many streams at once.
#include "algorithms/methods.h"
#include "analysis/datasets.h"
#include "tests/support/harness.h"

#ifdef ULPSUM_CUDA
#include <cuda_runtime_api.h>

enum { N = 1000003, STREAMS = 6, ROUNDS = 20 };
static float data[N];

static void queue_every_method(const float *x, size_t n, float *sums, ulpsum_workspace *w, cudaStream_t s) {
  EACH_METHOD(m)
    assert_false(ulpsum_cuda_sum(x, n, ULPSUM_F32, &(ulpsum_options){m}, sums + m, w, s));
}

static void expect_every_method(device *gpu, size_t n, const float *sums) {
  float got[METHOD_COUNT], want;
  assert_false(gpu->copy(gpu, got, sums, sizeof got));
  EACH_METHOD(m) {
    assert_false(ulpsum_sum(data, n, ULPSUM_F32, &(ulpsum_options){m}, &want));
    assert_true(fabsf(got[m] - want) <= (m == ULPSUM_ATOMIC ? 1e-4f * want : 0));
  }
}

static void replay_a_graph(device *gpu) {
  float *x = place(gpu, 0, data, sizeof data), *sums = place(gpu, 1, data, METHOD_COUNT * sizeof *sums);
  cudaGraph_t graph = NULL;
  cudaGraphExec_t replay = NULL;
  assert_false(cudaStreamBeginCapture(gpu->stream, cudaStreamCaptureModeGlobal));
  queue_every_method(x, N, sums, gpu->workspace, gpu->stream);
  assert_false(cudaStreamEndCapture(gpu->stream, &graph) || cudaGraphInstantiateWithFlags(&replay, graph, 0));
  for (uint64_t seed = 1; seed <= 3; seed++) {
    dataset_fill((dataset){UNIFORM, NAN, seed}, ULPSUM_F32, N, 0, N, data);
    assert_false(gpu->copy(gpu, x, data, sizeof data) || cudaGraphLaunch(replay, gpu->stream));
    expect_every_method(gpu, N, sums);
  }
  assert_false(cudaGraphExecDestroy(replay) || cudaGraphDestroy(graph));
}

static void run_many_streams(device *gpu) {
  dataset_fill((dataset){UNIFORM, NAN, 1}, ULPSUM_F32, N, 0, N, data);
  const float *x = place(gpu, 0, data, sizeof data);
  float(*sums)[STREAMS][METHOD_COUNT] = place(gpu, 1, data, ROUNDS * sizeof *sums);
  cudaStream_t streams[STREAMS];
  ulpsum_workspace *workspaces[STREAMS];
  for (int s = 0; s < STREAMS; s++)
    assert_false(cudaStreamCreateWithFlags(&streams[s], cudaStreamNonBlocking) ||
                 ulpsum_cuda_create(&workspaces[s]));
  for (int r = 0; r < ROUNDS; r++)
    for (int s = 0; s < STREAMS; s++)
      queue_every_method(x, N / (1 + r + s), sums[r][s], workspaces[s], streams[s]);
  assert_false(cudaDeviceSynchronize());
  for (int s = 0; s < STREAMS; s++) {
    for (int r = 0; r < ROUNDS; r++)
      expect_every_method(gpu, N / (1 + r + s), sums[r][s]);
    ulpsum_cuda_destroy(workspaces[s]);
    assert_false(cudaStreamDestroy(streams[s]));
  }
}

// Launches overlap, so each must wait for the result that the one before it writes.
static void chain_calls(device *gpu) {
  enum { LINKS = 101, LENGTH = 100000 };
  memset(data, 0, sizeof data);
  data[0] = 1;
  float *x = place(gpu, 0, data, sizeof data);
  for (int k = 0; k < LINKS; k++) { // each result is the last value of the next call's array
    const ulpsum_options options = {k % ULPSUM_ATOMIC};
    assert_false(
        ulpsum_cuda_sum(x + k, LENGTH, ULPSUM_F32, &options, x + k + LENGTH, gpu->workspace, gpu->stream));
    assert_false(ulpsum_sum(data + k, LENGTH, ULPSUM_F32, &options, data + k + LENGTH));
  }
  float last;
  assert_false(gpu->copy(gpu, &last, x + 100 + LENGTH, sizeof last));
  assert_true(last > 0x1p98f && last == data[100 + LENGTH]);
}
#else
#define replay_a_graph(gpu) (void)(gpu)
#define run_many_streams(gpu) (void)(gpu)
#define chain_calls(gpu) (void)(gpu)
#endif

static void a_graph_replays_every_method(void **state) { replay_a_graph(device_under_test(state)); }
static void streams_do_not_disturb_each_other(void **state) { run_many_streams(device_under_test(state)); }
static void a_call_sees_the_result_before_it(void **state) { chain_calls(device_under_test(state)); }

int main(void) {
  const struct CMUnitTest tests[] = {ON_GPU(a_graph_replays_every_method),
                                     ON_GPU(streams_do_not_disturb_each_other),
                                     ON_GPU(a_call_sees_the_result_before_it)};
  return RUN_TESTS(tests);
}
