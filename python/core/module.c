#include "python/core/core.h"

#include "analysis/diff/model.h"
#include "analysis/names.h"

#define FUNCTION(name, function)                                                                             \
  { name, (PyCFunction)(void (*)(void))(function), METH_FASTCALL, NULL }
static PyMethodDef functions[] = {FUNCTION("reduce", core_reduce),
                                  FUNCTION("quick", core_quick),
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
enum { ACCUMULATOR_BYTES = sizeof(ulpsum_accumulator), VECTOR_LENGTH = ULPSUM_VECTOR_LENGTH };
enum { F16 = ULPSUM_F16, BF16 = ULPSUM_BF16, F32 = ULPSUM_F32, F64 = ULPSUM_F64 };

PyMODINIT_FUNC PyInit__core(void) { // NOLINT(bugprone-reserved-identifier)
#define CONSTANT(name)                                                                                       \
  { #name, name }
  static const struct {
    const char *name;
    long value;
  } constants[] = {CONSTANT(F16),
                   CONSTANT(BF16),
                   CONSTANT(F32),
                   CONSTANT(F64),
                   CONSTANT(SUM),
                   CONSTANT(ADD),
                   CONSTANT(DOT),
                   CONSTANT(SUM_AXES),
                   CONSTANT(MEAN_AXES),
                   CONSTANT(PAIRED),
                   CONSTANT(ONLY_IN_A),
                   CONSTANT(ONLY_IN_B),
                   CONSTANT(CONTENTS_DIFFER),
                   CONSTANT(HAS_CUDA),
                   CONSTANT(ACCUMULATOR_BYTES),
                   CONSTANT(VECTOR_LENGTH)};
  PyObject *module = PyModule_Create(&definition);
  bool failed = !module || PyModule_AddStringConstant(module, "VERSION", ULPSUM_VERSION) ||
                PyModule_AddStringConstant(module, "METHODS", method_names());
  for (size_t c = 0; c < LENGTH(constants) && !failed; c++)
    failed = PyModule_AddIntConstant(module, constants[c].name, constants[c].value);
  if (failed)
    Py_CLEAR(module);
  return module;
}
