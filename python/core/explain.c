// explain, from the command's own code.
#include "python/core/analyses.h"

static PyObject *explanation_tuple(const explanation *e) {
  report r;
  if (!open_report(&r))
    return NULL;
  report_explanation(r.out, e, NULL, IN_PYTHON);
  PyObject *methods = PyList_New(0), *results = PyList_New(0);
  for (ulpsum_method m = 0; ulpsum_method_name(m); m++)
    append(&methods, PyFloat_FromDouble(e->by_method[m]));
  for (const judgement *j = e->results; j < e->results + e->result_count; j++) {
    PyObject *orders = PyList_New(0);
    for (size_t k = 0; k < j->order_count; k++)
      append(&orders, PyUnicode_FromString(j->orders[k]));
    append(&results, Py_BuildValue("ddsNsNz", j->value, j->ulps, sum_verdict_name(j->verdict), orders,
                                   statistic_name(j->of), PyBool_FromLong(j->by_chance), sign_name(j)));
  }
  const sum_facts *f = &e->facts[e->of];
  return Py_BuildValue("nddNNNN", (Py_ssize_t)f->n, e->exact, condition_number(f), methods, results,
                       PyBool_FromLong(!finds_fault(e)), close_report(&r));
}

static bool read_claims(PyObject *list, claim *claims) {
  for (Py_ssize_t i = 0; i < PyList_Size(list); i++) {
    claim *c = &claims[i];
    const char *text;
    if (!PyArg_ParseTuple(PyList_GetItem(list, i), "dis", &c->value, &c->type, &text))
      return false;
    c->printed = printing_of(text, strlen(text));
    c->as_f32 = round_to(c->value, ULPSUM_F32);
  }
  return true;
}

static bool read_statistic(PyObject *name, statistic *of) {
  const char *text = PyUnicode_Check(name) ? PyUnicode_AsUTF8AndSize(name, NULL) : NULL;
  *of = text ? parse_statistic(text) : OF_EITHER;
  if (*of || name == Py_None)
    return true;
  PyErr_Format(PyExc_ValueError, "explain does not judge %R: choose from " STATISTIC_NAMES, name);
  return false;
}

PyObject *core_explain(PyObject *module, PyObject *const *arguments, Py_ssize_t count) {
  (void)module;
  const Py_ssize_t results = has_arguments(count, 3) ? PyList_Size(arguments[1]) : -1;
  statistic asked;
  held_table t;
  if (results < 0 || !read_statistic(arguments[2], &asked) || !hold_table(arguments[0], &t))
    return NULL;
  PyObject *found = NULL;
  claim *claims = calloc((size_t)results + 1, sizeof *claims);
  if (claims ? read_claims(arguments[1], claims) : succeeded(ULPSUM_NO_MEMORY)) {
    explanation e;
    PyThreadState *state = PyEval_SaveThread();
    const ulpsum_status status = explain(&t.values, asked, claims, (size_t)results, &e);
    PyEval_RestoreThread(state);
    found = succeeded(status) ? explanation_tuple(&e) : NULL;
    free_explanation(&e);
  }
  free(claims);
  release_table(&t);
  return found;
}
