// The floating-point environment. Python's own conversions and C's printf follow it too, so the package
// sets it around whole steps.
#include "python/core/core.h"

#include <fenv.h>

PyObject *core_enter_modes(PyObject *module, PyObject *const *arguments, Py_ssize_t count) {
  (void)module;
  (void)arguments;
  fenv_t saved;
  fegetenv(&saved);
  PyObject *bytes = has_arguments(count, 0) ? PyBytes_FromStringAndSize((char *)&saved, sizeof saved) : NULL;
  if (bytes)
    fesetenv(FE_DFL_ENV);
  return bytes;
}

PyObject *core_restore_modes(PyObject *module, PyObject *const *arguments, Py_ssize_t count) {
  (void)module;
  fenv_t saved;
  if (!has_arguments(count, 1))
    return NULL;
  if (PyBytes_Size(arguments[0]) != sizeof saved)
    return PyErr_Format(PyExc_ValueError, "expected what enter_default_modes() returned");
  memcpy(&saved, PyBytes_AsString(arguments[0]), sizeof saved);
  fesetenv(&saved);
  return Py_NewRef(Py_None);
}
