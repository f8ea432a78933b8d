// diff, from the command's own code. _core.pyi describes the arguments and the results.
#include "python/core/analyses.h"

enum { SIDE_A, SIDE_B, REFERENCE, SIDES };

typedef struct {
  held_table held[SIDES];
  printing printed[SIDES];
  int count;
} sides;

static void release_sides(sides *s) {
  while (s->count)
    release_table(&s->held[--s->count]);
}

// An f32 may hide in a long print. A short one, such as 1.25, is meant exactly, and a full one has lost
// nothing.
static bool hold_side(PyObject *side, held_table *held, printing *printed) {
  enum { LONG_PRINT = 12, FULL_PRINT = 16 };
  PyObject *array;
  int is_complex;
  const char *text;
  if (!PyArg_ParseTuple(side, "Ops", &array, &is_complex, &text) || !hold_table(array, held))
    return false;
  table *t = &held->values;
  t->is_complex = is_complex && t->dims && t->shape[t->dims - 1] == 2;
  t->dims -= t->is_complex;
  t->n /= t->is_complex ? 2 : 1;
  *printed = printing_of(text, strlen(text));
  t->printed = t->n == 1 && printed->digits >= LONG_PRINT && printed->digits < FULL_PRINT ? printed : NULL;
  t->type_is_guess = *text;
  return true;
}

static bool hold_sides(PyObject *list, sides *s) {
  const Py_ssize_t count = PyList_Size(list);
  s->count = 0;
  if (count != REFERENCE && count != SIDES)
    return fail(PyExc_TypeError, "expected two sides, or three");
  for (; s->count < count; s->count++)
    if (!hold_side(PyList_GetItem(list, s->count), &s->held[s->count], &s->printed[s->count]))
      return false;
  return true;
}

static const table *values_of(const sides *s, int side) { return &s->held[side].values; }

static bool need_same_shape(const sides *s, int side) {
  if (side >= s->count || same_shape(values_of(s, SIDE_A), values_of(s, side)))
    return true;
  PyErr_Format(PyExc_ValueError, "the shapes%s differ: %s",
               side == REFERENCE ? " of a and the reference" : "",
               both_shapes(values_of(s, SIDE_A), values_of(s, side)).text);
  return false;
}

static bool compare_sides(const sides *s, diff_options options, comparison *c) {
  if (!need_same_shape(s, SIDE_B) || !need_same_shape(s, REFERENCE))
    return false;
  const readable a = {.t = values_of(s, SIDE_A)}, b = {.t = values_of(s, SIDE_B)};
  const readable reference = {.t = values_of(s, REFERENCE)};
  PyThreadState *state = PyEval_SaveThread();
  const ulpsum_status status = compare(&a, &b, s->count > REFERENCE ? &reference : NULL, options, c);
  PyEval_RestoreThread(state);
  return succeeded(status);
}

static PyObject *worst_list(const comparison *c, const table *a) {
  PyObject *worst = PyList_New(0);
  for (size_t w = 0; w < c->worst_count; w++) {
    size_t along[MAX_DIMS];
    unravel(a, c->worst[w].index, along);
    PyObject *index = PyList_New(0);
    for (int axis = 0; axis < a->dims; axis++)
      append(&index, PyLong_FromSize_t(along[axis]));
    append(&worst, index ? PyList_AsTuple(index) : NULL);
    Py_XDECREF(index);
  }
  return worst;
}

// Takes over `worst` and `text`.
static PyObject *summary_tuple(const model_line *line, const char *verdict, PyObject *worst, PyObject *text) {
  PyObject *suspects = PyList_New(0);
  for (size_t k = 0; k < line->decided.suspect_count; k++)
    append(&suspects, PyUnicode_FromString(line->decided.suspects[k]));
  return Py_BuildValue("nndsNNNzN", (Py_ssize_t)line->n, (Py_ssize_t)line->differing, line->max_ulps, verdict,
                       worst, PyBool_FromLong(line->ok), suspects, nearer_name(&line->reference), text);
}

static PyObject *comparison_tuple(const comparison *c, const sides *s, diff_options options) {
  report r;
  if (!open_report(&r))
    return NULL;
  report_comparison(r.out, c, values_of(s, SIDE_A), values_of(s, SIDE_B), (diff_style){options, IN_PYTHON});
  const model_line line = line_for(c);
  return summary_tuple(&line, line_verdict(&line), worst_list(c, values_of(s, SIDE_A)), close_report(&r));
}

static bool read_options(PyObject *const *arguments, Py_ssize_t count, diff_options *options) {
  const char *precision;
  if (!has_arguments(count, 2) || !PyArg_ParseTuple(arguments[1], "zd", &precision, &options->max_ulps))
    return false;
  options->precision = precision ? parse_grade(precision) : 0;
  if (!precision || options->precision)
    return true;
  PyErr_Format(PyExc_ValueError, "'%s' is not a precision: choose from " GRADE_NAMES, precision);
  return false;
}

PyObject *core_diff(PyObject *module, PyObject *const *arguments, Py_ssize_t count) {
  (void)module;
  diff_options options;
  if (!read_options(arguments, count, &options))
    return NULL;
  sides s;
  comparison c;
  const bool compared = hold_sides(arguments[0], &s) && compare_sides(&s, options, &c);
  PyObject *found = compared ? comparison_tuple(&c, &s, options) : NULL;
  release_sides(&s);
  return found;
}

static PyObject *unmatched_tuple(model *m, const char *name, match why, const char *shapes) {
  const bool added = why == PAIRED ? add_compared(m, name, &(comparison){.ok = true}, NULL, NULL)
                                   : add_unmatched(m, name, why, shapes);
  if (!added)
    return PyErr_NoMemory();
  const model_line *line = &m->lines[m->count - 1];
  return summary_tuple(line, line_verdict(line), PyList_New(0),
                       PyUnicode_FromString(line_in_words(line).text));
}

static PyObject *add_sides(model *m, const char *name, const sides *s, diff_options options) {
  const table *a = values_of(s, SIDE_A), *b = values_of(s, SIDE_B);
  if (!same_shape(a, b))
    return unmatched_tuple(m, name, SHAPES_DIFFER, both_shapes(a, b).text);
  comparison c;
  if (!compare_sides(s, options, &c))
    return NULL;
  return add_compared(m, name, &c, a, b) ? comparison_tuple(&c, s, options) : PyErr_NoMemory();
}

static PyObject *add_entry(model *m, PyObject *entry, diff_options options) {
  const char *name;
  int why;
  PyObject *list;
  if (!PyArg_ParseTuple(entry, "siO!", &name, &why, &PyList_Type, &list))
    return NULL;
  if (!PyList_Size(list))
    return Py_BuildValue("sN", name, unmatched_tuple(m, name, (match)why, ""));
  sides s;
  PyObject *found = hold_sides(list, &s) ? add_sides(m, name, &s, options) : NULL;
  release_sides(&s);
  return Py_BuildValue("sN", name, found);
}

// Takes over `lines`.
static PyObject *model_tuple(const model *m, PyObject *lines, diff_options options) {
  report r;
  if (!open_report(&r)) {
    Py_DECREF(lines);
    return NULL;
  }
  report_model(r.out, m, (diff_style){options, IN_PYTHON});
  const model_line whole = {.ok = !m->faults,
                            .n = m->n,
                            .differing = m->differing,
                            .max_ulps = m->max_ulps,
                            .decided = m->first.decided};
  PyObject *worst = worst_list(&m->first, &m->first_sides[0]);
  return Py_BuildValue("NzN", summary_tuple(&whole, model_verdict(m), worst, close_report(&r)), m->first_name,
                       lines);
}

PyObject *core_diff_model(PyObject *module, PyObject *const *arguments, Py_ssize_t count) {
  (void)module;
  diff_options options;
  PyObject *entries = read_options(arguments, count, &options) ? PyObject_GetIter(arguments[0]) : NULL;
  if (!entries)
    return NULL;
  model m = {0};
  PyObject *lines = PyList_New(0);
  for (PyObject *entry; lines && (entry = PyIter_Next(entries)); Py_DECREF(entry))
    append(&lines, add_entry(&m, entry, options));
  if (PyErr_Occurred())
    Py_CLEAR(lines);
  PyObject *found = lines ? model_tuple(&m, lines, options) : NULL;
  Py_DECREF(entries);
  free_model(&m);
  return found;
}
