# The Python package, in $(BUILD)/python/. setup.py asks this file for the extension.

PYTHON_INCLUDE = $(shell $(PYTHON) -c 'import sysconfig; print(sysconfig.get_path("include"))')
EXTENSION := $(BUILD)/python/ulpsum/_core.abi3.so
CORE_OBJECTS := $(call objects,$(wildcard python/core/*.c $(if $(NVCC),python/core/cuda/*.c)))
# The analyses that need no package, so that pip needs only a compiler and make.
CORE_ANALYSES := $(filter-out $(call objects,$(addprefix analysis/,advise datasets device gpu timer)),$(ANALYSIS_OBJECTS))

$(CORE_OBJECTS): private EXTRA = $(CUDA_CFLAGS) -isystem $(PYTHON_INCLUDE)
$(CORE_OBJECTS): | $(call need,python3-dev) usable-python

.PHONY: usable-python
usable-python:
	@$(PYTHON) python/check_version.py

$(EXTENSION): $(CORE_OBJECTS) $(CORE_ANALYSES) $(REPORT_OBJECTS) $(STATIC_LIBRARIES)
	$(call SAY,link) $(LINK) -shared -Wl,--exclude-libs,ALL $(ANALYSIS_LIBS)

$(BUILD)/python/%: python/%
	@mkdir -p $(@D) && cp $< $@

.PHONY: python python-extension
python-extension: $(EXTENSION)
python: $(EXTENSION) $(addprefix $(BUILD)/,$(wildcard python/ulpsum/*.py*))
