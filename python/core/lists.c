// Lists of numbers, to and from bytes.
#include "python/core/core.h"

// Anything but a float must convert without rounding, or the sum would not be of what was given.
static bool to_double(PyObject *item, Py_ssize_t index, double *value) {
  *value = PyFloat_AsDouble(item);
  if (*value == -1 && PyErr_Occurred())
    return false;
  if (PyFloat_CheckExact(item))
    return true;
  // NumPy would compare its integers as floats. Float scalars may offer __index__ too, and then fail.
  PyObject *whole = PyIndex_Check(item) ? PyNumber_Index(item) : NULL;
  PyErr_Clear();
  PyObject *number = PyFloat_FromDouble(*value);
  PyObject *verdict = number ? PyObject_RichCompare(whole ? whole : item, isnan(*value) ? item : number,
                                                    isnan(*value) ? Py_NE : Py_EQ)
                             : NULL;
  const int same = verdict ? PyObject_IsTrue(verdict) : -1;
  Py_XDECREF(whole);
  Py_XDECREF(number);
  Py_XDECREF(verdict);
  if (!same)
    PyErr_Format(PyExc_ValueError, "item %zd, %.60R, is not exactly a float: round it with float() first",
                 index, item);
  return same > 0;
}

static bool passes(PyObject *check, PyObject *item) {
  if (PyFloat_Check(item) || PyLong_Check(item))
    return true;
  PyObject *returned = PyObject_CallFunctionObjArgs(check, item, NULL);
  Py_XDECREF(returned);
  return returned;
}

PyObject *core_pack(PyObject *module, PyObject *const *arguments, Py_ssize_t count) {
  (void)module;
  const Py_ssize_t n = has_arguments(count, 2) ? PyList_Size(arguments[0]) : -1;
  PyObject *packed = n < 0 ? NULL : PyBytes_FromStringAndSize(NULL, n * (Py_ssize_t)sizeof(double));
  char *values = packed ? PyBytes_AsString(packed) : NULL;
  for (Py_ssize_t i = 0; values && i < n; i++) {
    PyObject *item = Py_XNewRef(PyList_GetItem(arguments[0], i));
    double value;
    const bool converted = item && passes(arguments[1], item) && to_double(item, i, &value);
    Py_XDECREF(item);
    if (!converted) {
      Py_DECREF(packed);
      return NULL;
    }
    store_bits(values, (size_t)i, ULPSUM_F64, double_bits(value));
  }
  return packed;
}

// Hardware would flush subnormals if the caller has asked for that.
PyObject *core_unpack(PyObject *module, PyObject *const *arguments, Py_ssize_t count) {
  (void)module;
  if (!has_arguments(count, 2) ||
      !(PyByteArray_Check(arguments[0]) || fail(PyExc_TypeError, "expected a bytearray")))
    return NULL;
  const ulpsum_type type = (ulpsum_type)PyLong_AsLong(arguments[1]);
  const Py_ssize_t n = PyByteArray_Size(arguments[0]) / (Py_ssize_t)type_bytes(type);
  PyObject *list = PyList_New(n);
  for (Py_ssize_t i = 0; list && i < n; i++) {
    PyObject *value = PyFloat_FromDouble(load_value(PyByteArray_AsString(arguments[0]), (size_t)i, type));
    if (!value || PyList_SetItem(list, i, value))
      Py_CLEAR(list);
  }
  return list;
}
