// Reductions. _core.pyi describes the arguments.
#include "python/core/job.h"

// Letting go of the GIL costs more than summing this many values.
enum { FEW_VALUES = 4096 };

static bool run_job(const job *j, void *result, size_t host_bytes) {
  const given_array *x = &j->x;
  task work = task_of(j, result);
  const bool needs_copy = work.operation == SUM && !is_row_major(x);
  if (x->gpu >= 0)
    return needs_copy ? fail(PyExc_ValueError, "on a GPU this method needs a contiguous array")
                      : run_on_gpu(x, work, host_bytes, j->allocate);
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
  const ulpsum_type type = j->work.options.result;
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
  begin_job(&j);
  j.work.operation = (operation)PyLong_AsLong(arguments[0]);
  j.work.axes = PyLong_AsUnsignedLongLongMask(arguments[3]);
  j.work.options.method = (ulpsum_method)PyLong_AsLong(arguments[4]);
  j.work.options.result = (ulpsum_type)PyLong_AsLong(arguments[5]);
  PyObject *result = NULL;
  if (!PyErr_Occurred() && open_operand(arguments[1], &j.x) && read_details(arguments[2], &j))
    result = arguments[6] == Py_None ? run_to_float(&j) : run_into(&j, arguments[6]);
  end_job(&j);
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

static bool open_second_vector(PyObject *object, job *j) {
  const given_array *x = &j->x, *y = &j->weights;
  if (!open_operand(object, &j->weights) || x->array.dims != 1 || y->array.dims != 1 || x->n != y->n ||
      x->array.type != y->array.type)
    return false;
  j->work.operation = DOT;
  j->work.y = y->array.data;
  j->work.y_stride = y->strides[0];
  return true;
}

PyObject *core_quick(PyObject *module, PyObject *const *arguments, Py_ssize_t count) {
  (void)module;
  if (!has_arguments(count, 4))
    return NULL;
  PyObject *more = arguments[3];
  job j;
  begin_job(&j);
  bool is_open = open_operand(arguments[2], &j.x);
  if (is_open) {
    j.work.operation = more == Py_None && is_row_major(&j.x) ? SUM : REDUCE;
    is_open = more == Py_None || PyTuple_Check(more) ? read_details(more, &j) : open_second_vector(more, &j);
  }
  if (!is_open)
    PyErr_Clear();
  PyObject *result = is_open ? run_to_scalar(&j, arguments) : Py_NewRef(Py_None);
  end_job(&j);
  return result;
}
