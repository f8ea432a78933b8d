// Accumulators and moments, which Python keeps as bytes. These run under the GIL, so each is atomic.
#include "python/core/core.h"

// Plain sums are the moments' first field, and the size of the bytes tells which is meant.
typedef struct {
  ulpsum_moments all;
  bool has_moments;
} state;

static size_t size_of(const state *s) { return s->has_moments ? sizeof s->all : sizeof s->all.sum; }

static bool read_state(PyObject *bytes, state *s) {
  const Py_ssize_t length = PyByteArray_Check(bytes) ? PyByteArray_Size(bytes) : -1;
  s->has_moments = length == sizeof s->all;
  if (length != (Py_ssize_t)size_of(s))
    return fail(PyExc_ValueError, "expected an accumulator's bytes");
  memcpy(&s->all, PyByteArray_AsString(bytes), size_of(s));
  return true;
}

PyObject *core_merge(PyObject *module, PyObject *const *arguments, Py_ssize_t count) {
  (void)module;
  state total, other;
  if (!has_arguments(count, 2) || !read_state(arguments[0], &total) || !read_state(arguments[1], &other))
    return NULL;
  ulpsum_status status = ULPSUM_OK;
  if (total.has_moments && other.has_moments)
    status = ulpsum_moments_merge(&total.all, &other.all);
  else if (!total.has_moments && !other.has_moments)
    ulpsum_merge(&total.all.sum, &other.all.sum);
  else if (other.has_moments && !ulpsum_count(&total.all.sum))
    total = other;
  else if (ulpsum_count(&other.all.sum))
    status = ULPSUM_OTHER_TERMS;
  if (!succeeded(status) || PyByteArray_Resize(arguments[0], (Py_ssize_t)size_of(&total)))
    return NULL;
  memcpy(PyByteArray_AsString(arguments[0]), &total.all, size_of(&total));
  return Py_NewRef(Py_None);
}

PyObject *core_round(PyObject *module, PyObject *const *arguments, Py_ssize_t count) {
  (void)module;
  state s;
  ulpsum_statistic wanted;
  ulpsum_type type;
  int ddof;
  if (!has_arguments(count, 2) || !read_state(arguments[0], &s) ||
      !PyArg_ParseTuple(arguments[1], "iii", &wanted, &ddof, &type))
    return NULL;
  if (!s.has_moments && wanted > ULPSUM_MEAN)
    return PyErr_Format(PyExc_ValueError, "%s needs an Accumulator(squares=True)",
                        ulpsum_statistic_name(wanted));
  uint64_t bits = 0;
  const ulpsum_status status =
      s.has_moments ? ulpsum_moments_round(&s.all, wanted, ddof, type, &bits)
                    : (wanted == ULPSUM_MEAN ? ulpsum_round_mean : ulpsum_round)(&s.all.sum, type, &bits);
  if (!succeeded(status))
    return NULL;
  return Py_BuildValue("dK", load_value(&bits, 0, type), (unsigned long long)ulpsum_count(&s.all.sum));
}

PyObject *core_export(PyObject *module, PyObject *const *arguments, Py_ssize_t count) {
  (void)module;
  state s;
  int64_t vector[ULPSUM_MOMENTS_LENGTH];
  if (!has_arguments(count, 1) || !read_state(arguments[0], &s))
    return NULL;
  if (s.has_moments)
    ulpsum_moments_export(&s.all, vector);
  else
    ulpsum_export(&s.all.sum, vector);
  return PyBytes_FromStringAndSize((const char *)vector,
                                   (s.has_moments ? ULPSUM_MOMENTS_LENGTH : ULPSUM_VECTOR_LENGTH) *
                                       (Py_ssize_t)sizeof *vector);
}

PyObject *core_import(PyObject *module, PyObject *const *arguments, Py_ssize_t count) {
  (void)module;
  int64_t vector[ULPSUM_MOMENTS_LENGTH];
  const Py_ssize_t bytes = has_arguments(count, 1) ? PyBytes_Size(arguments[0]) : -1;
  if (bytes < 0)
    return NULL;
  state s = {.has_moments = bytes == sizeof vector};
  if (!s.has_moments && bytes != ULPSUM_VECTOR_LENGTH * sizeof *vector)
    return PyErr_Format(PyExc_ValueError,
                        "an exported vector has %d values, or %d with squares or weights, not %zd",
                        ULPSUM_VECTOR_LENGTH, ULPSUM_MOMENTS_LENGTH, bytes / (Py_ssize_t)sizeof *vector);
  memcpy(vector, PyBytes_AsString(arguments[0]), (size_t)bytes);
  if (!succeeded(s.has_moments ? ulpsum_moments_import(&s.all, vector) : ulpsum_import(&s.all.sum, vector)))
    return NULL;
  return PyByteArray_FromStringAndSize((const char *)&s.all, (Py_ssize_t)size_of(&s));
}
