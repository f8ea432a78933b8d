#include "python/core/analyses.h"

void release_table(held_table *t) {
  free(t->copy);
  close_operand(&t->source);
}

bool hold_table(PyObject *object, held_table *t) {
  if (!open_operand(object, &t->source))
    return false;
  t->values = (table){.type = t->source.array.type, .n = t->source.n, .dims = t->source.array.dims};
  memcpy(t->values.shape, t->source.shape, (size_t)t->values.dims * sizeof *t->values.shape);
  if (host_values(&t->source, (const void **)&t->values.data, &t->copy))
    return true;
  release_table(t);
  return false;
}

PyObject *text_of(const char *text) {
  return PyUnicode_DecodeUTF8(text, (Py_ssize_t)strlen(text), "replace");
}

bool open_report(report *r) {
  return (r->out = open_memstream(&r->text, &r->size)) || succeeded(ULPSUM_NO_MEMORY);
}

PyObject *close_report(report *r) {
  PyObject *text = fclose(r->out) ? PyErr_NoMemory() : text_of(r->text);
  free(r->text);
  return text;
}

void append(PyObject **list, PyObject *item) {
  if (*list && (!item || PyList_Append(*list, item)))
    Py_CLEAR(*list);
  Py_XDECREF(item);
}
