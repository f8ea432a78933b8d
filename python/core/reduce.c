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

// Indexing an array is the quickest way to one of its scalars, and flushes no subnormal.
static PyObject *run_to_scalar(const job *j, PyObject *const *cells) {
  uint64_t bits = 0;
  Py_buffer view;
  PyObject *cell = cells[j->x.array.type == ULPSUM_F64];
  if (!run_job(j, &bits, sizeof bits) || PyObject_GetBuffer(cell, &view, PyBUF_WRITABLE))
    return NULL;
  memcpy(view.buf, &bits, MIN((size_t)view.len, sizeof bits));
  PyBuffer_Release(&view);
  return PySequence_GetItem(cell, 0);
}

static bool are_like_vectors(const operand *x, const operand *y) {
  return x->array.dims == 1 && y->array.dims == 1 && x->n == y->n && x->array.type == y->array.type;
}

PyObject *core_quick(PyObject *module, PyObject *const *arguments, Py_ssize_t count) {
  (void)module;
  const bool is_dot = count == 4;
  if (!is_dot && !has_arguments(count, 3))
    return NULL;
  job j;
  j.y.buffer.obj = NULL, j.axes = ULPSUM_ALL_AXES, j.options = (ulpsum_options){0};
  PyObject *result;
  if (open_operand(arguments[2], &j.x) &&
      (!is_dot || (open_operand(arguments[3], &j.y) && are_like_vectors(&j.x, &j.y)))) {
    j.operation = is_dot ? DOT : is_row_major(&j.x) ? SUM : SUM_AXES;
    result = run_to_scalar(&j, arguments);
  } else {
    PyErr_Clear();
    result = Py_NewRef(Py_None);
  }
  close_operand(&j.x), close_operand(&j.y);
  return result;
}
