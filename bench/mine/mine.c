#include "bench/mine/mine.h"

#include <dlfcn.h>

#include "algorithms/formats.h"
#include "bench/mine/watch.h"
#include "files/messages.h"

typedef float cpu_f32(const float *, size_t);
typedef double cpu_f64(const double *, size_t);
typedef void gpu_function(const void *, size_t, void *, ulpsum_stream);

static void *functions[ULPSUM_F64 + 1];
static const char *(*take_cuda_error)(void); // from errors.cu, which is linked with a .cu file
static const char *last_error;
static peer mine;

static ulpsum_status run_mine(device *on, const task *t) {
  watch_call(t->n, t->type);
  if (on->is_gpu) {
    ((gpu_function *)functions[t->type])(t->x, t->n, t->result, on->stream);
    last_error = take_cuda_error();
  } else if (t->type == ULPSUM_F64) {
    *(double *)t->result = ((cpu_f64 *)functions[t->type])(t->x, t->n);
  } else {
    *(float *)t->result = ((cpu_f32 *)functions[t->type])(t->x, t->n);
  }
  return last_error ? ULPSUM_CUDA_FAILED : ULPSUM_OK;
}

const char *mine_error(void) { return last_error; }

static void finish(ulpsum_status status) {
  if (status)
    end_with_fault(last_error ? last_error : "its kernel failed on the GPU");
  watch_return();
}

// Under its name in C, or as C++ mangles it.
static void *find_function(void *library, ulpsum_type type, bool on_gpu) {
  static const char *const names[][3] = {{"sum_f32", "_Z7sum_f32PKfm", "_Z7sum_f32PKfmPfP11CUstream_st"},
                                         {"sum_f64", "_Z7sum_f64PKdm", "_Z7sum_f64PKdmPdP11CUstream_st"}};
  void *plain = dlsym(library, names[type == ULPSUM_F64][0]);
  return plain ? plain : dlsym(library, names[type == ULPSUM_F64][1 + on_gpu]);
}

void load_mine(const char *path, bool types[ULPSUM_F64 + 1]) {
  void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
  if (!library)
    give_up("cannot load %s", dlerror());
  take_cuda_error = (const char *(*)(void))dlsym(library, "ulpsum_take_cuda_error");
  mine = (peer){"mine", run_mine, .on_gpu = take_cuda_error, .is_mine = true, .finished = finish};
  for (ulpsum_type t = ULPSUM_F32; t <= ULPSUM_F64; t++) {
    functions[t] = find_function(library, t, mine.on_gpu);
    types[t] = functions[t];
  }
  if (!types[ULPSUM_F32] && !types[ULPSUM_F64])
    give_up("your file must define `%s`, or the like for sum_f64 and double",
            mine.on_gpu ? "void sum_f32(const float *x, size_t n, float *result, cudaStream_t stream)"
                        : "float sum_f32(const float *x, size_t n)");
}

peer *mine_as_peer(void) { return mine.run ? &mine : NULL; }
