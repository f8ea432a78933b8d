#include "python/core/job.h"

void begin_job(job *j) {
  j->work = (task){.axes = ULPSUM_ALL_AXES};
  j->x.buffer.obj = j->weights.buffer.obj = j->mask.buffer.obj = j->keys.buffer.obj = NULL;
  j->allocate = NULL;
}

void end_job(job *j) {
  close_operand(&j->x);
  close_operand(&j->weights);
  close_operand(&j->mask);
  close_operand(&j->keys);
}

// Gives the operand that many more axes of length 1, at its end.
static bool add_axes(given_array *o, long count, ulpsum_array *described) {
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
static bool broadcast(given_array *o, PyObject *shape) {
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

bool read_details(PyObject *details, job *j) {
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
