// Reading arrays out of Python objects.
#include "python/core/core.h"

static bool has_few_dims(Py_ssize_t dims) {
  return (dims >= 0 && dims <= ULPSUM_MAX_DIMS) ||
         fail(PyExc_ValueError, "an array may have at most 32 dimensions");
}

static bool from_buffer(PyObject *object, given_array *o, size_t item_bytes) {
  if (PyObject_GetBuffer(object, &o->buffer, PyBUF_RECORDS_RO))
    return false;
  const char *format = o->buffer.format ? o->buffer.format : "B";
  const char *code = format + (*format == '@' || *format == '=' || *format == '<');
  const ulpsum_type type = !*code || code[1] ? 0
                           : *code == 'd'    ? ULPSUM_F64
                           : *code == 'f'    ? ULPSUM_F32
                           : *code == 'e'    ? ULPSUM_F16
                                             : 0;
  if (item_bytes ? (size_t)o->buffer.itemsize != item_bytes : !type) {
    PyErr_Format(PyExc_TypeError, "the buffer's format is '%s', not a native float: 'e', 'f' or 'd'", format);
    return false;
  }
  if (!has_few_dims(o->buffer.ndim))
    return false;
  o->array =
      (ulpsum_array){o->buffer.buf, type, o->buffer.ndim, o->shape, o->buffer.strides ? o->strides : NULL};
  for (int d = 0; d < o->array.dims; d++) {
    o->shape[d] = (size_t)o->buffer.shape[d];
    o->strides[d] = o->buffer.strides ? o->buffer.strides[d] : 0;
  }
  return true;
}

// PyArg_ParseTuple would take as long as a short sum.
static bool from_tuple(PyObject *tuple, given_array *o) {
  enum { ADDRESS, CODE, SHAPE, STRIDES, STRIDE_BYTES, GPU, STREAM, FIELDS };
  if (PyTuple_Size(tuple) != FIELDS || !PyTuple_Check(PyTuple_GetItem(tuple, SHAPE)))
    return fail(PyExc_TypeError, "expected an operand");
  PyObject *shape = PyTuple_GetItem(tuple, SHAPE), *strides = PyTuple_GetItem(tuple, STRIDES);
  const Py_ssize_t unit = PyLong_AsSsize_t(PyTuple_GetItem(tuple, STRIDE_BYTES));
  const Py_ssize_t dims = PyTuple_Size(shape);
  if (!has_few_dims(dims))
    return false;
  o->gpu = (int)PyLong_AsLong(PyTuple_GetItem(tuple, GPU));
  o->stream = PyLong_AsVoidPtr(PyTuple_GetItem(tuple, STREAM));
  o->array = (ulpsum_array){PyLong_AsVoidPtr(PyTuple_GetItem(tuple, ADDRESS)),
                            (ulpsum_type)PyLong_AsLong(PyTuple_GetItem(tuple, CODE)), (int)dims, o->shape,
                            strides == Py_None ? NULL : o->strides};
  for (int d = 0; d < o->array.dims; d++) {
    o->shape[d] = PyLong_AsSize_t(PyTuple_GetItem(shape, d));
    o->strides[d] = o->array.strides ? unit * PyLong_AsSsize_t(PyTuple_GetItem(strides, d)) : 0;
  }
  return !PyErr_Occurred();
}

bool open_items(PyObject *object, given_array *o, size_t item_bytes) {
  o->buffer.obj = NULL;
  o->gpu = -1;
  o->stream = NULL;
  o->n = 1;
  if (!(PyTuple_Check(object) ? from_tuple(object, o) : from_buffer(object, o, item_bytes))) {
    close_operand(o);
    return false;
  }
  for (int d = o->array.dims - 1; d >= 0; o->n *= o->shape[d--])
    if (!o->array.strides)
      o->strides[d] = (ptrdiff_t)(o->n * (item_bytes ? item_bytes : type_bytes(o->array.type)));
  o->array.strides = o->strides;
  return true;
}

bool open_operand(PyObject *object, given_array *o) { return open_items(object, o, 0); }

void close_operand(given_array *o) {
  if (o->buffer.obj)
    PyBuffer_Release(&o->buffer);
}

bool is_row_major(const given_array *o) {
  size_t stride = type_bytes(o->array.type);
  for (int d = o->array.dims - 1; d >= 0 && o->n; stride *= o->shape[d--])
    if (o->shape[d] > 1 && o->strides[d] != (ptrdiff_t)stride)
      return false;
  return true;
}

static void gather(const given_array *o, const char *first, void *to) {
  size_t at[ULPSUM_MAX_DIMS] = {0};
  for (size_t i = 0; i < o->n; i++) {
    store_bits(to, i, o->array.type, load_bits(first, 0, o->array.type));
    for (int d = o->array.dims - 1; d >= 0; d--) {
      const bool wraps = ++at[d] == o->shape[d];
      first += wraps ? -o->strides[d] * (ptrdiff_t)(o->shape[d] - 1) : o->strides[d];
      if (!wraps)
        break;
      at[d] = 0;
    }
  }
}

bool host_values(const given_array *o, const void **values, void **copy) {
  const size_t bytes = type_bytes(o->array.type);
  const char *first = o->array.data;
  *values = first;
  *copy = NULL;
  if (!o->n || (o->gpu < 0 && is_row_major(o) && (uintptr_t)first % bytes == 0))
    return true;
  if (!(*values = *copy = reallocarray(NULL, o->n, bytes)))
    return succeeded(ULPSUM_NO_MEMORY);
  if (o->gpu < 0) {
    gather(o, first, *copy);
    return true;
  }
  if (is_row_major(o))
    return copy_from_gpu(o, *copy, first, o->n * bytes);
  size_t before = 0, span = bytes; // what the array reaches over
  for (int d = 0; d < o->array.dims; d++) {
    const size_t reach = (size_t)llabs(o->strides[d]) * (o->shape[d] - 1);
    span += reach;
    before += o->strides[d] < 0 ? reach : 0;
  }
  char *mirror = malloc(span);
  const bool copied = mirror ? copy_from_gpu(o, mirror, first - before, span) : succeeded(ULPSUM_NO_MEMORY);
  if (copied && mirror)
    gather(o, mirror + before, *copy);
  free(mirror);
  return copied;
}
