// Stacks, whose levels Python keeps. _core.pyi describes the arguments.
#include "python/core/job.h"

#include "kernels/cpu/modes.h"
#include "python/core/stacks/stacks.h"

// The work runs without the GIL, and takes it back to ask Python for a level.
typedef struct {
  PyObject *make;
  PyThreadState *state;
  uint64_t modes;
} away;

static away go_away(PyObject *make) { return (away){make, PyEval_SaveThread(), enter_default_modes()}; }

static PyObject *come_back(away a, bool is_done) {
  restore_modes(a.modes);
  PyEval_RestoreThread(a.state);
  return is_done ? Py_NewRef(Py_None) : PyErr_Occurred() ? NULL : PyErr_NoMemory();
}

static double *make_level(void *context, int total, int scale) {
  away *a = context;
  PyEval_RestoreThread(a->state);
  PyObject *address = PyObject_CallFunction(a->make, "ii", total, scale);
  double *values = address ? PyLong_AsVoidPtr(address) : NULL;
  Py_XDECREF(address);
  a->state = PyEval_SaveThread();
  return values;
}

static PyObject *stack_job(const job *j, PyObject *make) {
  const task work = task_of(j, NULL);
  const ulpsum_reduction given = describe_task(&work);
  reduction r;
  ulpsum_status status = make_reduction(&given, &(ulpsum_options){.threads = 1}, &r);
  if (!status && r.summed.count >> MAX_TERM_BITS)
    status = ULPSUM_TOO_LONG;
  if (!succeeded(status))
    return NULL;
  away a = go_away(make);
  const bool is_done = stackers_here()->stack(&r, (level_source){make_level, &a});
  return come_back(a, is_done);
}

PyObject *core_stack(PyObject *module, PyObject *const *arguments, Py_ssize_t count) {
  (void)module;
  if (!has_arguments(count, 4))
    return NULL;
  job j;
  begin_job(&j);
  j.work.axes = PyLong_AsUnsignedLongLongMask(arguments[2]);
  const bool is_read =
      !PyErr_Occurred() && open_operand(arguments[0], &j.x) && read_details(arguments[1], &j);
  PyObject *result = is_read ? stack_job(&j, arguments[3]) : NULL;
  end_job(&j);
  return result;
}

static bool read_level(PyObject *fields, stack_level *to) {
  PyObject *address;
  if (!PyArg_ParseTuple(fields, "iiOi", &to->total, &to->scale, &address, &to->type))
    return false;
  to->values = PyLong_AsVoidPtr(address);
  return !PyErr_Occurred();
}

// Free the levels afterwards, even on a failure.
static bool read_levels(PyObject *list, PyObject *results, level_list *to) {
  const Py_ssize_t count = PyList_Size(list);
  stack_level *levels = count < 0 ? NULL : calloc((size_t)count + 1, sizeof *levels);
  *to = (level_list){levels, (size_t)count, PyLong_AsSize_t(results)};
  bool is_read = !PyErr_Occurred() && succeeded(levels ? ULPSUM_OK : ULPSUM_NO_MEMORY);
  for (Py_ssize_t k = 0; levels && is_read && k < count; k++)
    is_read = read_level(PyList_GetItem(list, k), &levels[k]);
  return is_read;
}

PyObject *core_merge_stacks(PyObject *module, PyObject *const *arguments, Py_ssize_t count) {
  (void)module;
  level_list given = {0};
  PyObject *result = NULL;
  if (has_arguments(count, 3) && read_levels(arguments[0], arguments[1], &given)) {
    away a = go_away(arguments[2]);
    const bool is_done = stackers_here()->merge(given, (level_source){make_level, &a});
    result = come_back(a, is_done);
  }
  free((void *)given.levels);
  return result;
}

static bool read_formula(PyObject *wanted, unsigned long long *count, formula *f) {
  ulpsum_statistic statistic;
  int is_weighted, ddof;
  ulpsum_type type;
  return PyArg_ParseTuple(wanted, "ipiiK", &statistic, &is_weighted, &ddof, &type, count) &&
         succeeded(make_formula(statistic, is_weighted, ddof, type, f));
}

PyObject *core_round_stacks(PyObject *module, PyObject *const *arguments, Py_ssize_t count) {
  (void)module;
  level_list given = {0};
  unsigned long long values;
  formula f;
  PyObject *result = NULL;
  if (has_arguments(count, 4) && read_formula(arguments[2], &values, &f) &&
      read_levels(arguments[0], arguments[1], &given)) {
    void *results = PyLong_AsVoidPtr(arguments[3]);
    const away a = go_away(NULL);
    stack_rounders_here()->round(given, values, f, results);
    result = come_back(a, true);
  }
  free((void *)given.levels);
  return result;
}
