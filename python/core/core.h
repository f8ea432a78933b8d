// ulpsum._core: the thin layer between the Python package and the C libraries, on the stable ABI.
// _core.pyi describes its functions.
#pragma once

#define Py_LIMITED_API 0x030b0000
#include <Python.h>

// From Python 3.12 these take no reference, whatever Py_LIMITED_API says, and 3.11 needs one.
#undef Py_RETURN_NONE
#undef Py_RETURN_TRUE
#undef Py_RETURN_FALSE
#undef Py_RETURN_NOTIMPLEMENTED

#include <stdlib.h>

#include "algorithms/formats.h"
#include "analysis/task.h"

// An array, from a buffer or from an Operand.
typedef struct {
  ulpsum_array array;
  size_t n, shape[ULPSUM_MAX_DIMS];
  ptrdiff_t strides[ULPSUM_MAX_DIMS];
  int gpu; // the device's number, or -1
  ulpsum_stream stream;
  Py_buffer buffer;
} given_array;

// Functions that return bool have set an exception if they return false.
bool open_operand(PyObject *object, given_array *out);
bool open_items(PyObject *object, given_array *out, size_t item_bytes); // of a mask or of keys; 0 for floats
void close_operand(given_array *o);
bool is_row_major(const given_array *o);

// The values, row-major and aligned, in host memory. *copy is what to free afterwards, perhaps null.
bool host_values(const given_array *o, const void **values, void **copy);

// In gpu.c. If host_bytes is not 0, the task's result is that much host memory; the work gets zeros
// on the device, which are then copied to it. Otherwise a grouping's scratch memory comes from `allocate`,
// which takes a size and returns an address, and what owns that.
bool run_on_gpu(const given_array *o, task work, size_t host_bytes, PyObject *allocate);
bool copy_from_gpu(const given_array *o, void *to, const void *from, size_t bytes);

typedef PyObject *core_function(PyObject *module, PyObject *const *arguments, Py_ssize_t count);
core_function core_reduce, core_quick, core_pack, core_unpack, core_merge, core_round, core_export,
    core_import;
core_function core_read_dlpack, core_locate, core_stack, core_merge_stacks, core_round_stacks;
core_function core_audit, core_explain, core_diff, core_diff_model, core_enter_modes, core_restore_modes;

static inline bool fail(PyObject *kind, const char *message) {
  PyErr_SetString(kind, message);
  return false;
}

// In errors.c.
bool succeeded(ulpsum_status status);
bool has_arguments(Py_ssize_t given, Py_ssize_t wanted);
