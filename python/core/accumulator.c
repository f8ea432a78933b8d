// Accumulators, which Python keeps as bytes. These run under the GIL, so each is atomic.
#include "python/core/core.h"

static bool read_bytes(PyObject *bytes, void *to, size_t size) {
  const Py_ssize_t length = PyByteArray_Check(bytes) ? PyByteArray_Size(bytes) : -1;
  if (length == (Py_ssize_t)size)
    return memcpy(to, PyByteArray_AsString(bytes), size);
  PyErr_Format(PyExc_ValueError, "expected a bytearray of %zu bytes", size);
  return false;
}

PyObject *core_merge(PyObject *module, PyObject *const *arguments, Py_ssize_t count) {
  (void)module;
  ulpsum_accumulator total, other;
  if (!has_arguments(count, 2) || !read_bytes(arguments[0], &total, sizeof total) ||
      !read_bytes(arguments[1], &other, sizeof other))
    return NULL;
  ulpsum_merge(&total, &other);
  memcpy(PyByteArray_AsString(arguments[0]), &total, sizeof total);
  return Py_NewRef(Py_None);
}

PyObject *core_round(PyObject *module, PyObject *const *arguments, Py_ssize_t count) {
  (void)module;
  ulpsum_accumulator total;
  if (!has_arguments(count, 2) || !read_bytes(arguments[0], &total, sizeof total))
    return NULL;
  const ulpsum_type type = (ulpsum_type)PyLong_AsLong(arguments[1]);
  uint64_t sum = 0, mean = 0;
  if (!succeeded(ulpsum_round(&total, type, &sum)) || !succeeded(ulpsum_round_mean(&total, type, &mean)))
    return NULL;
  return Py_BuildValue("ddK", load_value(&sum, 0, type), load_value(&mean, 0, type),
                       (unsigned long long)ulpsum_count(&total));
}

PyObject *core_export(PyObject *module, PyObject *const *arguments, Py_ssize_t count) {
  (void)module;
  ulpsum_accumulator total;
  int64_t vector[ULPSUM_VECTOR_LENGTH];
  if (!has_arguments(count, 1) || !read_bytes(arguments[0], &total, sizeof total))
    return NULL;
  ulpsum_export(&total, vector);
  return PyBytes_FromStringAndSize((const char *)vector, sizeof vector);
}

PyObject *core_import(PyObject *module, PyObject *const *arguments, Py_ssize_t count) {
  (void)module;
  ulpsum_accumulator total;
  int64_t vector[ULPSUM_VECTOR_LENGTH];
  if (!has_arguments(count, 1) || !read_bytes(arguments[0], vector, sizeof vector) ||
      !succeeded(ulpsum_import(&total, vector)))
    return NULL;
  return PyByteArray_FromStringAndSize((const char *)&total, sizeof total);
}
