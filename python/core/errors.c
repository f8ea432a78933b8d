// Raising exceptions.
#include "python/core/core.h"

bool has_arguments(Py_ssize_t given, Py_ssize_t wanted) {
  return given == wanted || fail(PyExc_TypeError, "wrong number of arguments");
}

bool succeeded(ulpsum_status status) {
  PyObject *kind = status == ULPSUM_NO_MEMORY                                   ? PyExc_MemoryError
                   : status == ULPSUM_NO_DEVICE || status == ULPSUM_CUDA_FAILED ? PyExc_RuntimeError
                                                                                : PyExc_ValueError;
  return !status || fail(kind, ulpsum_status_message(status));
}
