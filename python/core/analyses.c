// explain and diff, from the command's own code.
#include "python/core/core.h"

#include "report/report.h"

typedef struct {
  operand source;
  table values;
  void *copy;
} held_table;

static void release_table(held_table *t) {
  free(t->copy);
  close_operand(&t->source);
}

static bool hold_table(PyObject *object, held_table *t) {
  if (!open_operand(object, &t->source))
    return false;
  t->values = (table){.type = t->source.array.type, .n = t->source.n, .dims = t->source.array.dims};
  memcpy(t->values.shape, t->source.shape, (size_t)t->values.dims * sizeof *t->values.shape);
  return host_values(&t->source, (const void **)&t->values.data, &t->copy) || (release_table(t), false);
}

// Collects a report as a str.
typedef struct {
  char *text;
  size_t size;
  FILE *out;
} report;

static bool open_report(report *r) {
  return (r->out = open_memstream(&r->text, &r->size)) || succeeded(ULPSUM_NO_MEMORY);
}

static PyObject *close_report(report *r) {
  PyObject *text = fclose(r->out) ? PyErr_NoMemory() : PyUnicode_FromString(r->text);
  free(r->text);
  return text;
}

// Takes over `item`. On a failure the list becomes null.
static void append(PyObject **list, PyObject *item) {
  if (*list && (!item || PyList_Append(*list, item)))
    Py_CLEAR(*list);
  Py_XDECREF(item);
}

static PyObject *explanation_tuple(const explanation *e) {
  report r;
  if (!open_report(&r))
    return NULL;
  report_explanation(r.out, e, NULL);
  PyObject *methods = PyList_New(0), *results = PyList_New(0);
  for (ulpsum_method m = 0; ulpsum_method_name(m); m++)
    append(&methods, PyFloat_FromDouble(e->method_sum[m]));
  for (const judgement *j = e->results; j < e->results + e->result_count; j++) {
    PyObject *orders = PyList_New(0);
    for (size_t k = 0; k < j->order_count; k++)
      append(&orders, PyUnicode_FromString(j->orders[k]));
    append(&results, Py_BuildValue("ddsN", j->value, j->ulps, sum_verdict_name(j->verdict), orders));
  }
  return Py_BuildValue("nddNNN", (Py_ssize_t)e->facts.n, e->exact, condition_number(&e->facts), methods,
                       results, close_report(&r));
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

PyObject *core_explain(PyObject *module, PyObject *const *arguments, Py_ssize_t count) {
  (void)module;
  const Py_ssize_t results = has_arguments(count, 2) ? PyList_Size(arguments[1]) : -1;
  held_table t;
  if (results < 0 || !hold_table(arguments[0], &t))
    return NULL;
  PyObject *found = NULL;
  claim *claims = calloc((size_t)results + 1, sizeof *claims);
  if (claims ? read_claims(arguments[1], claims) : succeeded(ULPSUM_NO_MEMORY)) {
    explanation e;
    PyThreadState *state = PyEval_SaveThread();
    const ulpsum_status status = explain(&t.values, claims, (size_t)results, &e);
    PyEval_RestoreThread(state);
    found = succeeded(status) ? explanation_tuple(&e) : NULL;
    free_explanation(&e);
  }
  free(claims);
  release_table(&t);
  return found;
}

static PyObject *compare_tables(const table *a, const table *b) {
  if (!same_shape(a, b))
    return PyErr_Format(PyExc_ValueError, "the shapes differ: %s and %s", shape_of(a).text, shape_of(b).text);
  PyThreadState *state = PyEval_SaveThread();
  const comparison c = compare(a, b);
  PyEval_RestoreThread(state);
  report r;
  if (!open_report(&r))
    return NULL;
  report_comparison(r.out, &c, a, b);
  PyObject *worst = PyList_New(0);
  for (size_t w = 0; w < c.worst_count; w++)
    append(&worst, PyLong_FromSize_t(c.worst[w].index));
  return Py_BuildValue("nndsNN", (Py_ssize_t)c.n, (Py_ssize_t)c.differing, c.largest.ulps,
                       diff_verdict_name(c.decided.verdict), worst, close_report(&r));
}

PyObject *core_diff(PyObject *module, PyObject *const *arguments, Py_ssize_t count) {
  (void)module;
  held_table a, b;
  if (!has_arguments(count, 2) || !hold_table(arguments[0], &a))
    return NULL;
  PyObject *found = NULL;
  if (hold_table(arguments[1], &b)) {
    found = compare_tables(&a.values, &b.values);
    release_table(&b);
  }
  release_table(&a);
  return found;
}
