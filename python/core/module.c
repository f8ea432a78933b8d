#include "python/core/core.h"

#include "analysis/diff/model.h"
#include "analysis/names.h"
#include "python/core/stacks/stacks.h"

#define FUNCTION(name, function)                                                                             \
  { name, (PyCFunction)(void (*)(void))(function), METH_FASTCALL, NULL }
static PyMethodDef functions[] = {FUNCTION("reduce", core_reduce),
                                  FUNCTION("quick", core_quick),
                                  FUNCTION("read_dlpack", core_read_dlpack),
                                  FUNCTION("locate", core_locate),
                                  FUNCTION("stack", core_stack),
                                  FUNCTION("merge_stacks", core_merge_stacks),
                                  FUNCTION("round_stacks", core_round_stacks),
                                  FUNCTION("pack", core_pack),
                                  FUNCTION("unpack", core_unpack),
                                  FUNCTION("merge", core_merge),
                                  FUNCTION("rounded", core_round),
                                  FUNCTION("to_vector", core_export),
                                  FUNCTION("from_vector", core_import),
                                  FUNCTION("explain", core_explain),
                                  FUNCTION("audit", core_audit),
                                  FUNCTION("diff", core_diff),
                                  FUNCTION("diff_model", core_diff_model),
                                  FUNCTION("enter_default_modes", core_enter_modes),
                                  FUNCTION("restore_modes", core_restore_modes),
                                  {NULL, NULL, 0, NULL}};

static struct PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "ulpsum._core", .m_size = -1,
                                        .m_methods = functions};

#ifdef ULPSUM_CUDA
enum { HAS_CUDA = 1 };
#else
enum { HAS_CUDA = 0 };
#endif
enum { ACCUMULATOR_BYTES = sizeof(ulpsum_accumulator), MOMENTS_BYTES = sizeof(ulpsum_moments) };
enum { KEYS = ULPSUM_KEYS, SEGMENTS = ULPSUM_SEGMENTS, PREFIXES = ULPSUM_PREFIXES, WINDOWS = ULPSUM_WINDOWS };
enum { F16 = ULPSUM_F16, BF16 = ULPSUM_BF16, F32 = ULPSUM_F32, F64 = ULPSUM_F64 };

static bool add_statistics(PyObject *module) {
  PyObject *codes = PyDict_New();
  bool failed = !codes;
  for (ulpsum_statistic s = 0; ulpsum_statistic_name(s) && !failed; s++) {
    PyObject *code = PyLong_FromLong(s);
    failed = !code || PyDict_SetItemString(codes, ulpsum_statistic_name(s), code);
    Py_XDECREF(code);
  }
  failed = failed || PyModule_AddObjectRef(module, "STATISTICS", codes);
  Py_XDECREF(codes);
  return !failed;
}

PyMODINIT_FUNC PyInit__core(void) { // NOLINT(bugprone-reserved-identifier)
#define CONSTANT(name)                                                                                       \
  { #name, name }
  static const struct {
    const char *name;
    long value;
  } constants[] = {CONSTANT(F16),           CONSTANT(BF16),
                   CONSTANT(F32),           CONSTANT(F64),
                   CONSTANT(SUM),           CONSTANT(ADD),
                   CONSTANT(ADD_MOMENTS),   CONSTANT(REDUCE),
                   CONSTANT(PAIRED),        CONSTANT(ONLY_IN_A),
                   CONSTANT(ONLY_IN_B),     CONSTANT(CONTENTS_DIFFER),
                   CONSTANT(HAS_CUDA),      CONSTANT(ACCUMULATOR_BYTES),
                   CONSTANT(MOMENTS_BYTES), CONSTANT(KEYS),
                   CONSTANT(PREFIXES),      CONSTANT(WINDOWS),
                   CONSTANT(SEGMENTS),      CONSTANT(SUM_TOTAL),
                   CONSTANT(COUNT_TOTAL)};
  PyObject *module = PyModule_Create(&definition);
  bool failed = !module || PyModule_AddStringConstant(module, "VERSION", ULPSUM_VERSION) ||
                PyModule_AddStringConstant(module, "METHODS", method_names());
  for (size_t c = 0; c < LENGTH(constants) && !failed; c++)
    failed = PyModule_AddIntConstant(module, constants[c].name, constants[c].value);
  failed = failed || !add_statistics(module);
  if (failed)
    Py_CLEAR(module);
  return module;
}
