// audit, from the benchmark's own code.
#include "python/core/analyses.h"

#include "report/audit.h"

typedef struct {
  PyObject *callable;
  ulpsum_type type;
  PyObject *answer; // the last: a float, or why the call failed
} caller;

// An exception, such as KeyboardInterrupt, stays set and ends the audit.
static const char *call_python(void *context, void *x, size_t n, double *result) {
  caller *c = context;
  if (PyErr_Occurred())
    return "interrupted";
  const size_t bytes = type_bytes(c->type);
  PyObject *values = PyByteArray_FromStringAndSize((char *)x - MARGIN_BEFORE * bytes,
                                                   (Py_ssize_t)((MARGIN_BEFORE + n + MARGIN_AFTER) * bytes));
  PyObject *answer = PyObject_CallFunction(c->callable, "Nnn", values, (Py_ssize_t)MARGIN_BEFORE,
                                           (Py_ssize_t)(MARGIN_BEFORE + n));
  if (!answer)
    return "interrupted";
  Py_XDECREF(c->answer);
  c->answer = answer;
  if (!PyFloat_Check(answer))
    return PyUnicode_AsUTF8AndSize(answer, NULL);
  *result = PyFloat_AsDouble(answer);
  return NULL;
}

static PyObject *audit_tuple(const audit *a, const char *name) {
  report r;
  if (!open_report(&r))
    return NULL;
  report_audit(r.out, a, name);
  const findings found = list_findings(a);
  PyObject *list = PyList_New(0);
  for (size_t k = 0; k < found.count; k++)
    append(&list, text_of(found.all[k].text));
  PyObject *length = a->wrong.is_found ? PyLong_FromSize_t(a->wrong.n) : Py_NewRef(Py_None);
  return Py_BuildValue("NNNN", PyBool_FromLong(passes(a)), list, length, close_report(&r));
}

PyObject *core_audit(PyObject *module, PyObject *const *arguments, Py_ssize_t count) {
  (void)module;
  caller c = {0};
  const char *name;
  if (!has_arguments(count, 2) || !PyArg_ParseTuple(arguments[1], "is", &c.type, &name))
    return NULL;
  c.callable = arguments[0];
  audit a;
  const ulpsum_status status = run_audit(&(subject){c.type, call_python, &c}, &a);
  Py_XDECREF(c.answer);
  return !PyErr_Occurred() && succeeded(status) ? audit_tuple(&a, name) : NULL;
}
