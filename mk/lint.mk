# make lint checks, make format mends.

CODE_FOLDERS := $(wildcard algorithms analysis bench cli examples files include kernels python report tests)
CODE := $(shell find $(CODE_FOLDERS) -name '*.[ch]' -o -name '*.cu' -o -name '*.cuh' -o -name '*.cpp')
TIDY_UNITS := $(filter-out $(if $(NVCC),,%.cu python/core/cuda/%) $(if $(FORTRAN),,kernels/fortran/%),$(filter %.c %.cpp %.cu,$(CODE)))

TIDY_FLAGS = -Wcomma $(INCLUDES) -D_GNU_SOURCE -DISA=avx2 -DACCUMULATOR_BITS=64 $(CUDA_CFLAGS) \
  -isystem $(PYTHON_INCLUDE) $(patsubst -I%,-isystem %,$(OPENBLAS_CFLAGS) $(filter -I%,$(shell $(MPICC) -show 2>/dev/null)))
TIDY_FLAGS.c = -std=gnu11 $(ISA_FLAGS_avx2) -idirafter $(shell $(CC) -print-file-name=include) \
  '-D__malloc__(...)=__malloc__'
tidy/kernels/cpu/methods/% tidy/%_kernel.c tidy/%_isa.c: TIDY_FLAGS += $(VECTOR_FLAGS)
tidy/kernels/fortran/%: TIDY_FLAGS += $(FORTRAN_CFLAGS)
TIDY_FLAGS.cpp = -std=c++17
# The analyzer would follow the calls into fast_float, and report on that.
tidy/files/decimal.cpp: TIDY_OPTIONS = --checks=-clang-analyzer-security.ArrayBound
TIDY_FLAGS.cu = -std=c++17 -x cuda --cuda-host-only --cuda-path=$(CUDA_ROOT) -nocudalib \
  -Wno-unknown-cuda-version -isystem $(CUDA_ROOT)/include/cccl

.PHONY: lint format $(TIDY_UNITS:%=tidy/%)

$(TIDY_UNITS:%=tidy/%): tidy/%: $(SETTINGS) $(BUILD)/include/provenance.h
	@out=$$($(CLANG_TIDY) --quiet $(TIDY_OPTIONS) $* -- $(TIDY_FLAGS) $(TIDY_FLAGS$(suffix $*)) 2>&1) || { echo "$$out"; exit 1; }

lint: $(TIDY_UNITS:%=tidy/%) $(VENV)/.ci.installed $(VENV)/tests.installed
	@$(CLANG_FORMAT) --dry-run --Werror $(CODE)
	@$(VENV)/bin/ruff format --check --quiet && $(VENV)/bin/ruff check --quiet
	@$(VENV)/bin/mypy --no-error-summary

format: $(VENV)/.ci.installed
	@$(CLANG_FORMAT) -i $(CODE)
	@$(VENV)/bin/ruff check --fix-only --quiet && $(VENV)/bin/ruff format --quiet
