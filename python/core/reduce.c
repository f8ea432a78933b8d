// Reductions. _core.pyi describes the arguments.
#include "python/core/core.h"

// Letting go of the GIL costs more than summing this many values.
enum { FEW_VALUES = 4096 };

typedef struct {
  task work; // all but its values and its result
  operand x, weights, mask, keys;
  PyObject *allocate; // borrowed
} job;

static void begin_job(job *j) {
  j->work = (task){.axes = ULPSUM_ALL_AXES};
  j->x.buffer.obj = j->weights.buffer.obj = j->mask.buffer.obj = j->keys.buffer.obj = NULL;
  j->allocate = NULL;
}

static void end_job(job *j) {
  close_operand(&j->x);
  close_operand(&j->weights);
  close_operand(&j->mask);
  close_operand(&j->keys);
}

// Gives the operand that many more axes of length 1, at its end.
static bool add_axes(operand *o, long count, ulpsum_array *described) {
  if (count < 0 || o->array.dims + count > ULPSUM_MAX_DIMS)
    return succeeded(ULPSUM_BAD_AXES);
  for (; count; count--) {
    o->shape[o->array.dims] = 1;
    o->strides[o->array.dims++] = 0;
  }
  *described = o->array;
  described->data = o->n ? o->array.data : o; // an empty array may have no address
  return true;
}

// Precondition: the operand's shape broadcasts to that one.
static bool broadcast(operand *o, PyObject *shape) {
  const int dims = (int)PyTuple_Size(shape), added = dims - o->array.dims;
  if (added < 0 || dims > ULPSUM_MAX_DIMS)
    return succeeded(ULPSUM_BAD_AXES);
  o->n = 1;
  for (int d = dims - 1; d >= 0; d--) {
    o->strides[d] = d >= added && o->shape[d - added] > 1 ? o->strides[d - added] : 0;
    o->shape[d] = PyLong_AsSize_t(PyTuple_GetItem(shape, d));
    o->n *= o->shape[d];
  }
  o->array.dims = dims;
  return !PyErr_Occurred();
}

static bool read_grouping(PyObject *fields, job *j) {
  ulpsum_grouping *g = &j->work.grouping;
  PyObject *keys;
  if (!PyArg_ParseTuple(fields, "inOipnnO", &g->kind, &g->groups, &keys, &g->keys.bytes, &g->adds_to_results,
                        &g->window, &g->may_lack, &j->allocate))
    return false;
  if (keys == Py_None)
    return true;
  if (!open_items(keys, &j->keys, (size_t)g->keys.bytes))
    return false;
  g->keys.data = j->keys.array.data;
  return true;
}

static bool read_details(PyObject *details, job *j) {
  enum { STATISTIC, SKIPNA, DDOF, WEIGHTS, WEIGHT_AXES, MASK, MASK_AXES, SHAPE, GROUPING, FIELDS };
  if (details == Py_None)
    return true;
  if (PyTuple_Size(details) != FIELDS)
    return fail(PyExc_TypeError, "expected a reduction's details");
#define FIELD(name) PyTuple_GetItem(details, name)
  j->work.statistic = (ulpsum_statistic)PyLong_AsLong(FIELD(STATISTIC));
  j->work.skip_nan = FIELD(SKIPNA) == Py_True;
  j->work.ddof = (int)PyLong_AsLong(FIELD(DDOF));
  if (FIELD(WEIGHTS) != Py_None &&
      !(open_operand(FIELD(WEIGHTS), &j->weights) &&
        add_axes(&j->weights, PyLong_AsLong(FIELD(WEIGHT_AXES)), &j->work.weights)))
    return false;
  if (FIELD(MASK) != Py_None && !(open_items(FIELD(MASK), &j->mask, 1) &&
                                  add_axes(&j->mask, PyLong_AsLong(FIELD(MASK_AXES)), &j->work.mask)))
    return false;
  if (FIELD(GROUPING) != Py_None && !read_grouping(FIELD(GROUPING), j))
    return false;
  return FIELD(SHAPE) == Py_None ? !PyErr_Occurred() : broadcast(&j->x, FIELD(SHAPE));
}

static bool run_job(const job *j, void *result, size_t host_bytes) {
  const operand *x = &j->x;
  task work = j->work;
  const bool needs_copy = work.operation == SUM && !is_row_major(x);
  work.x = x->array.data;
  work.n = x->n;
  work.type = x->array.type;
  work.layout = x->array;
  work.result = result;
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
  const operand *x = &j->x, *y = &j->weights;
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
