// Sums, means and dot products.
#include "python/core/core.h"

// Letting go of the GIL costs more than summing this many values.
enum { FEW_VALUES = 4096 };

typedef struct {
  operation operation; // SUM is by options.method, over the whole array
  operand x, y;
  uint64_t axes;
  ulpsum_options options;
} job;

static bool run_job(const job *j, void *result, size_t host_bytes) {
  const operand *x = &j->x;
  const bool is_dot = j->operation == DOT, needs_copy = j->operation == SUM && !is_row_major(x);
  task work = {.x = x->array.data,
               .n = x->n,
               .type = x->array.type,
               .options = j->options,
               .result = result,
               .operation = j->operation,
               .y = is_dot ? j->y.array.data : NULL,
               .layout = x->array,
               .y_stride = is_dot ? j->y.strides[0] : 0,
               .axes = j->axes};
  if (x->gpu >= 0)
    return needs_copy ? fail(PyExc_ValueError, "on a GPU this method needs a contiguous array")
                      : run_on_gpu(x, work, host_bytes);
  void *copy = NULL;
  if (needs_copy && !host_values(x, &work.x, &copy))
    return false;
  PyThreadState *state = x->n > FEW_VALUES ? PyEval_SaveThread() : NULL;
  const ulpsum_status status = run_on_cpu(&work);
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
