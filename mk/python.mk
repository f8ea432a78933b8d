# The Python package, in $(BUILD)/python/. setup.py asks this file for the extension.

PYTHON_INCLUDE = $(shell $(PYTHON) -c 'import sysconfig; print(sysconfig.get_path("include"))')
EXTENSION := $(BUILD)/python/ulpsum/_core.abi3.so
CORE_SOURCES := $(wildcard python/core/*.c python/core/stacks/*.c $(if $(NVCC),python/core/cuda/*.c))
CORE_OBJECTS := $(call objects,$(filter-out %_isa.c,$(CORE_SOURCES))) \
  $(call variants,$(filter %_isa.c,$(CORE_SOURCES)),$(ISAS),64)
# The folder that holds dlpack/dlpack.h, if the compiler does not find it.
DLPACK =
DLPACK_CFLAGS = $(if $(DLPACK),-isystem '$(DLPACK)')
# The analyses that need no package, so that pip needs only a compiler and make.
CORE_ANALYSES := $(filter-out $(call objects,$(addprefix analysis/,advise datasets device gpu timer)),$(ANALYSIS_OBJECTS))

$(CORE_OBJECTS): private EXTRA = $(CUDA_CFLAGS) $(DLPACK_CFLAGS) -isystem $(PYTHON_INCLUDE)
$(CORE_OBJECTS): | $(call need,libdlpack-dev python3-dev) usable-python

.PHONY: usable-python
usable-python:
	@$(PYTHON) python/check_version.py

$(EXTENSION): $(CORE_OBJECTS) $(CORE_ANALYSES) $(REPORT_OBJECTS) $(STATIC_LIBRARIES)
	$(call SAY,link) $(LINK) -shared -Wl,--exclude-libs,ALL $(ANALYSIS_LIBS)

$(BUILD)/python/%: python/%
	@mkdir -p $(@D) && cp $< $@

.PHONY: python python-extension
python-extension: $(EXTENSION)
python: $(EXTENSION) $(addprefix $(BUILD)/,$(wildcard python/ulpsum/*.py* python/ulpsum/*/*.py))

# A manylinux wheel in WHEELS, for this machine's glibc and later ones. It is built from a fresh sdist.
WHEELS = dist
.PHONY: wheel
wheel: $(VENV)/python.installed
	@rm -rf $(BUILD)/unrepaired
	MAKELEVEL=0 MAKEFLAGS='$(MAKEOVERRIDES)' $(VENV)/bin/python -m build --outdir $(BUILD)/unrepaired
	PATH="$(abspath $(VENV))/bin:$$PATH" auditwheel repair --wheel-dir '$(WHEELS)' $(BUILD)/unrepaired/*.whl
