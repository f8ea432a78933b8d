# make bench and make plots. docs/benchmark.md lists the options.

NAME = local
# A newer CCCL than the toolkit's, for cub-reproducible: the folder that holds cub/.
CCCL =
OPENBLAS_CFLAGS = $(shell pkg-config --cflags openblas 2>/dev/null)
OPENBLAS_LIBS = -lopenblas

BENCH_PER_ISA := bench/openmp.c bench/read.c
BENCH_OBJECTS := $(call objects,$(filter-out $(BENCH_PER_ISA),$(wildcard bench/*.c bench/mine/*.c))) \
  $(call variants,$(BENCH_PER_ISA),$(ISAS),64) $(if $(NVCC),$(call objects,$(wildcard bench/*.cu)))
$(BENCH_OBJECTS): | $(call need,libmpfr-dev libopenblas-openmp-dev)
$(call objects,bench/groupings.c): private EXTRA = $(CUDA_CFLAGS)
$(call objects,bench/peers.c): private EXTRA = $(CUDA_CFLAGS) $(patsubst -I%,-isystem %,$(OPENBLAS_CFLAGS))
$(call objects,bench/peers_cuda.cu): private EXTRA = $(if $(CCCL),-I$(CCCL))
$(call objects,bench/peers_cuda.cu): $(BUILD)/cccl
$(call objects,bench/results.c): $(BUILD)/include/provenance.h

$(BUILD)/cccl: always
	$(call update,'$(CCCL)')
$(BUILD)/include/provenance.h: always
	$(call update,'#define COMMIT "$(or $(shell git describe --always --dirty 2>/dev/null),unknown)"' \
	  '#define COMPILERS "$(shell $(CC) --version 2>/dev/null | head -n 1)$(if $(NVCC),; nvcc $(CUDA_VERSION))"')

PEER_OBJECTS := $(foreach o,$(BENCH_OBJECTS),$(if $(filter peers% openmp.% read.% reference.o mine.o watch.o,$(notdir $(o))),$(o)))
CUBLAS_LIBS = $(foreach folder,$(call cuda_folder_of,libcublas.so),-L$(folder) -Xlinker -rpath=$(folder)) -lcublas
BENCH_LIBS = -ldl -lmpfr $(OPENBLAS_LIBS) $(ANALYSIS_LIBS) $(if $(NVCC),$(CUBLAS_LIBS))

$(BUILD)/ulpsum-bench: $(BENCH_OBJECTS) $(FILES_OBJECTS) $(REPORT_OBJECTS) $(ANALYSIS)
	$(call SAY,link) $(LINK) $(FILES_LIBS) $(BENCH_LIBS)

# $(call option,VARIABLE,--flag) passes the variable's text on as it is, if it is set.
quoted = '$(subst ','\'',$(value $(1)))'
option = $(if $(value $(1)),$(2)=$(call quoted,$(1)))
switch = $(if $(filter-out 0 no false,$($(1))),$(2))
RESULTS = results/$(call quoted,NAME)

# The user's own sum, built as its own program might be. It may have a main(), and is built afresh each time.
MINE_LIBRARY := $(BUILD)/mine.so
MINE_FLAGS =
mine_ends_in = $(filter $(addprefix %,$(1)),$(lastword $(value MINE)))
MINE_CPU_FLAGS = -O3 -march=native -fopenmp -fPIC -Wl,-Bsymbolic,--no-undefined
MINE_GPU_FLAGS = -O3 -std=c++17 -lineinfo $(CUDA_TARGETS) -Xcompiler -fPIC -Xlinker -Bsymbolic,--no-undefined
MINE_COMPILER = $(if $(call mine_ends_in,.c),$(CC) $(MINE_CPU_FLAGS), \
  $(if $(call mine_ends_in,.cpp .cc .cxx),$(CXX) -std=c++17 $(MINE_CPU_FLAGS), \
  $(if $(call mine_ends_in,.cu),$(or $(NVCC),$(error MINE is CUDA, and nvcc was not found)) \
    $(MINE_GPU_FLAGS) bench/mine/errors.cu, \
  $(error MINE must name a file that ends in .c, .cpp or .cu))))
$(MINE_LIBRARY): always
	@mkdir -p $(@D) && $(MINE_COMPILER) -shared -Iinclude -o $@ $(call quoted,MINE) $(MINE_FLAGS) -lm
WITH_MINE = $(if $(value MINE),$(MINE_LIBRARY))

.PHONY: audit bench bench-corners plots
audit: $(BUILD)/ulpsum-bench $(WITH_MINE)
	@$< --only-audit $(addprefix --mine=,$(WITH_MINE)) $(call option,TYPES,--types)

bench: $(BUILD)/ulpsum-bench $(WITH_MINE)
	@$< --out=$(RESULTS) $(addprefix --mine=,$(WITH_MINE)) $(call switch,QUICK,--quick) $(call switch,FULL,--full) \
	  $(call option,METHODS,--methods) $(call option,TYPES,--types) $(call option,DATA,--data) \
	  $(call option,ACCUMULATORS,--accumulators) $(call option,SIZES,--sizes) \
	  $(call option,THREADS,--threads) $(call option,DEVICE,--device) \
	  $(call option,COLUMN,--column) $(call option,SKIP,--skip) $(call option,SEPARATOR,--separator) \
	  $(call option,DECIMAL,--decimal) $(call option,THOUSANDS,--thousands) $(call option,HEADER,--header) \
	  $(call option,INDEX,--index) $(call option,COMMENTS,--comments) --no-table
	@plots/draw $(RESULTS) || [ $$? = 3 ]
	@sed -n '/^## Which method/,/^## /{/^## /!p}' $(RESULTS)/README.md

plots:
	@plots/draw $(RESULTS)

CORNERS := $(addprefix $(BUILD)/corners/,library loops $(if $(MPICC),mpi) $(if $(FORTRAN),fortran))
$(BUILD)/corners/loops: $(call objects,bench/corners/loops.c) $(BUILD)/libulpsum.a
	$(call SAY,link) $(LINK) -lm
$(BUILD)/corners/fortran: bench/corners/fortran.f90 $(BUILD)/libulpsum_fortran.so
	$(call SAY,fortran) $(FORTRAN) -O3 -I$(BUILD)/include -o $@ $< -L$(BUILD) -lulpsum_fortran -Wl,-rpath,'$$ORIGIN/..'
$(call objects,bench/corners/library.c): | $(call need,libmpfr-dev)
$(BUILD)/corners/library: $(call objects,bench/corners/library.c bench/corners/inputs.c files/messages.c) $(PEER_OBJECTS) $(ANALYSIS)
	$(call SAY,link) $(LINK) $(BENCH_LIBS)
$(call objects,bench/corners/mpi.c) $(BUILD)/corners/mpi: private override CC = $(MPICC)
$(BUILD)/corners/mpi: $(call objects,bench/corners/mpi.c) $(BUILD)/libulpsum_mpi.a $(BUILD)/libulpsum.a
	$(call SAY,link) $(LINK) -lm

# With the user's own Python if it has NumPy, so that it also finds their PyTorch, and otherwise the tests'.
bench-corners: $(CORNERS) $(BUILD)/ulpsum python
	@mkdir -p $(RESULTS); python=$(PYTHON); $$python -c 'import numpy' 2>/dev/null || \
	  { python=$(VENV)/bin/python; $(MAKE) $(VENV)/tests.installed; } && \
	  PYTHON=$$python bench/corners/run $(BUILD) > $(RESULTS)/corners.new
	@mv $(RESULTS)/corners.new $(RESULTS)/corners.csv
	@echo 'The lowest ratios in corners.csv:' && sed 1d $(RESULTS)/corners.csv | sort -t, -k8,8g | head -n 20

.PHONY: bench-verdicts
bench-verdicts: python $(VENV)/tests.installed
	@mkdir -p $(RESULTS) && export PYTHONPATH=$(BUILD)/python && \
	  $(VENV)/bin/python bench/verdicts/count.py > $(RESULTS)/verdicts.csv && \
	  if $(VENV)/bin/python -c 'import torch' 2>/dev/null; then \
	    $(VENV)/bin/python bench/verdicts/pytorch.py > $(RESULTS)/pytorch.csv; fi

.PHONY: figures
figures:
	@$(PYTHON) bench/figures.py
