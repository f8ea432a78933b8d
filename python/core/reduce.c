// Sums, means and dot products.
#include "python/core/core.h"

// Letting go of the GIL costs more than summing this many values.
enum { FEW_VALUES = 4096 };

typedef struct {
  operation operation; // SUM is by options.method, over the whole array
  operand x, y;
  uint64_t axes;
  ulpsum_options options;
  const void *row_major; // x's values, for SUM
} job;

static ulpsum_status work_on_cpu(const job *j, void *result) {
  const ulpsum_array *x = &j->x.array;
  switch (j->operation) {
  case SUM: return ulpsum_sum(j->row_major, j->x.n, x->type, &j->options, result);
  case ADD: return ulpsum_add_array(result, x, NULL);
  case DOT:
    return ulpsum_dot_strided(x->data, j->x.strides[0], j->y.array.data, j->y.strides[0], j->x.n, x->type,
                              &j->options, result);
  case SUM_AXES: return ulpsum_sum_axes(x, j->axes, &j->options, result);
  default: return ulpsum_mean_axes(x, j->axes, &j->options, result);
  }
}

#ifdef ULPSUM_CUDA
static ulpsum_status work_on_gpu(void *context, void *result, ulpsum_workspace *w, ulpsum_stream s) {
  const job *j = context;
  const ulpsum_array *x = &j->x.array;
  switch (j->operation) {
  case SUM: return ulpsum_cuda_sum(x->data, j->x.n, x->type, &j->options, result, w, s);
  case ADD: return ulpsum_cuda_add_array(result, x, w, s);
  case DOT:
    return ulpsum_cuda_dot_strided(x->data, j->x.strides[0], j->y.array.data, j->y.strides[0], j->x.n,
                                   x->type, &j->options, result, w, s);
  case SUM_AXES: return ulpsum_cuda_sum_axes(x, j->axes, &j->options, result, w, s);
  default: return ulpsum_cuda_mean_axes(x, j->axes, &j->options, result, w, s);
  }
}
#else
#define work_on_gpu NULL
#endif

static bool run_job(job *j, void *result, size_t host_bytes) {
  if (j->x.gpu >= 0 && j->operation == SUM && !is_row_major(&j->x)) {
    PyErr_SetString(PyExc_ValueError, "on a GPU this method needs a contiguous array");
    return false;
  }
  if (j->x.gpu >= 0)
    return run_on_gpu(&j->x, work_on_gpu, j, result, host_bytes);
  void *copy = NULL;
  j->row_major = j->x.array.data;
  if (j->operation == SUM && !is_row_major(&j->x) && !host_values(&j->x, &j->row_major, &copy))
    return false;
  PyThreadState *state = j->x.n > FEW_VALUES ? PyEval_SaveThread() : NULL;
  const ulpsum_status status = work_on_cpu(j, result);
  if (state)
    PyEval_RestoreThread(state);
  free(copy);
  return succeeded(status);
}

static PyObject *run_to_float(job *j) {
  const ulpsum_type type = ulpsum_result_type(j->x.array.type, &j->options);
  uint64_t bits = 0;
  return run_job(j, &bits, sizeof bits) ? PyFloat_FromDouble(load_value(&bits, 0, type)) : NULL;
}

static PyObject *run_into(job *j, PyObject *out) {
  if (PyLong_Check(out))
    return run_job(j, PyLong_AsVoidPtr(out), 0) ? Py_NewRef(Py_None) : NULL;
  Py_buffer view;
  if (PyObject_GetBuffer(out, &view, PyBUF_CONTIG))
    return NULL;
  const bool done = !view.len || run_job(j, view.buf, (size_t)view.len);
  PyBuffer_Release(&view);
  return done ? Py_NewRef(Py_None) : NULL;
}

PyObject *core_reduce(PyObject *module, PyObject *const *arguments, Py_ssize_t count) {
  (void)module;
  if (!has_arguments(count, 7))
    return NULL;
  job j;
  j.operation = (operation)PyLong_AsLong(arguments[0]);
  j.axes = PyLong_AsUnsignedLongLongMask(arguments[3]);
  j.options = (ulpsum_options){.method = (ulpsum_method)PyLong_AsLong(arguments[4]),
                               .result = (ulpsum_type)PyLong_AsLong(arguments[5])};
  if (PyErr_Occurred() || !open_operand(arguments[1], &j.x))
    return NULL;
  PyObject *result = NULL;
  j.y.buffer.obj = NULL;
  if (j.operation != DOT || open_operand(arguments[2], &j.y))
    result = arguments[6] == Py_None ? run_to_float(&j) : run_into(&j, arguments[6]);
  close_operand(&j.x), close_operand(&j.y);
  return result;
}

PyObject *core_quick_sum(PyObject *module, PyObject *const *arguments, Py_ssize_t count) {
  (void)module;
  job j;
  if (!has_arguments(count, 3))
    return NULL;
  if (!open_operand(arguments[2], &j.x)) {
    PyErr_Clear();
    Py_RETURN_NONE;
  }
  j.operation = is_row_major(&j.x) ? SUM : SUM_AXES, j.axes = ULPSUM_ALL_AXES,
  j.options = (ulpsum_options){0};
  PyObject *sum = run_to_float(&j);
  close_operand(&j.x);
  if (!sum)
    return NULL;
  const double size = fabs(PyFloat_AsDouble(sum));
  if (size > 0 && size < 0x1p-126 && j.x.array.type != ULPSUM_F64) {
    Py_DECREF(sum);
    Py_RETURN_NONE;
  }
  PyObject *scalar = PyObject_CallFunctionObjArgs(arguments[j.x.array.type == ULPSUM_F64], sum, NULL);
  Py_DECREF(sum);
  return scalar;
}
