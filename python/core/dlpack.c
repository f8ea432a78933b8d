// Reading a DLPack capsule. It is only borrowed: it stays unconsumed, and so frees its tensor when it goes.
#include "python/core/core.h"

#include <dlpack/dlpack.h>

// Debian 12 has the header of DLPack 0.6, from before booleans and versions.
#ifndef DLPACK_MAJOR_VERSION
enum { kDLBool = 6 };
typedef struct {
  struct {
    uint32_t major, minor;
  } version;
  void *manager, *deleter;
  uint64_t flags;
  DLTensor dl_tensor;
} DLManagedTensorVersioned;
#endif

static const DLTensor *tensor_in(PyObject *capsule) {
  if (PyCapsule_IsValid(capsule, "dltensor"))
    return &((const DLManagedTensor *)PyCapsule_GetPointer(capsule, "dltensor"))->dl_tensor;
  const DLManagedTensorVersioned *managed = PyCapsule_GetPointer(capsule, "dltensor_versioned");
  if (!managed)
    return NULL;
  if (managed->version.major == 1)
    return &managed->dl_tensor;
  PyErr_Format(PyExc_TypeError, "DLPack %u is not supported", managed->version.major);
  return NULL;
}

// As the first part of NumPy's names.
static const char *kind_of(DLDataType type) {
  switch (type.lanes == 1 ? type.code : -1) {
  case kDLInt: return "int";
  case kDLUInt: return "uint";
  case kDLFloat: return "float";
  case kDLBfloat: return "bfloat";
  case kDLComplex: return "complex";
  case kDLBool: return "bool";
  default: return "other";
  }
}

static PyObject *tuple_of(const int64_t *numbers, int count) {
  PyObject *tuple = PyTuple_New(count);
  for (int i = 0; tuple && i < count; i++) {
    PyObject *number = PyLong_FromLongLong(numbers[i]);
    if (!number || PyTuple_SetItem(tuple, i, number))
      Py_CLEAR(tuple);
  }
  return tuple;
}

PyObject *core_read_dlpack(PyObject *module, PyObject *const *arguments, Py_ssize_t count) {
  (void)module;
  const DLTensor *t = has_arguments(count, 1) ? tensor_in(arguments[0]) : NULL;
  if (!t)
    return NULL;
  return Py_BuildValue("KsiNN", (unsigned long long)(uintptr_t)t->data + t->byte_offset, kind_of(t->dtype),
                       t->dtype.bits, tuple_of(t->shape, t->ndim),
                       t->strides ? tuple_of(t->strides, t->ndim) : Py_NewRef(Py_None));
}
