# make test. Each tests/test_*.c is a cmocka program; pytest drives everything that is a whole program.

C_TESTS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/test_*.c))
TEST_SUPPORT := $(call objects,$(wildcard tests/support/*.c) bench/reference.c)
TEST_OBJECTS := $(call objects,$(wildcard tests/*.c tests/support/*.c))

$(TEST_OBJECTS): private EXTRA = $(CUDA_CFLAGS)
$(TEST_OBJECTS): | $(call need,libcmocka-dev libmpfr-dev librandom123-dev)

$(BUILD)/tests/test_%: $(BUILD)/obj/tests/test_%.o $(TEST_SUPPORT) $(ANALYSIS)
	$(call SAY,link) $(LINK) -lcmocka -lmpfr $(ANALYSIS_LIBS)

ifneq ($(NVCC),)
$(call objects,tests/kernels/device_header.cu): private EXTRA = --use_fast_math
$(BUILD)/tests/test_device_header: $(call objects,tests/kernels/device_header.cu)
endif

$(call objects,tests/mpi_ranks.c): private override CC = $(MPICC)
$(BUILD)/tests/mpi_ranks: private override CC = $(MPICC)
$(BUILD)/tests/mpi_ranks: $(call objects,tests/mpi_ranks.c tests/support/hostile.c bench/reference.c) \
    $(BUILD)/libulpsum_mpi.a $(BUILD)/libulpsum.a
	$(call SAY,link) $(LINK) -Wl,--wrap=malloc -lmpfr -lm

$(VENV)/ready: | $(call need,python3-venv)
	$(call SAY,venv) $(PYTHON) -m venv $(VENV) && touch $@
$(VENV)/%.installed: %/requirements.txt $(VENV)/ready
	$(call SAY,pip) $(VENV)/bin/pip install --quiet -r $< && touch $@

# Large libraries, whose tests are skipped without them.
.PHONY: test-libraries
test-libraries: $(VENV)/tests/libraries.installed

TEST_PROGRAMS = all python $(C_TESTS) $(BUILD)/ulpsum-bench $(if $(MPICC),$(BUILD)/tests/mpi_ranks) $(if $(NVCC),$(GPU_EXAMPLES))

.PHONY: test test-c test-python test-programs sanitize
test: $(TEST_PROGRAMS) $(VENV)/tests.installed
	@$(MAKE) test-c
	@$(MAKE) test-python

test-programs: $(TEST_PROGRAMS)

test-python: $(TEST_PROGRAMS) $(VENV)/tests.installed | $(call need,cmake pkg-config gnuplot-nox)
	+@ULPSUM_BUILD=$(BUILD) $(VENV)/bin/pytest -q $(PYTEST_FLAGS)

# The tests use more threads than most machines have cores, where spinning would crawl.
test-c: $(C_TESTS)
	@failed=0; for t in $^; do OMP_WAIT_POLICY=passive $(EMULATOR) $$t || failed=1; done; exit $$failed

# -w: gcc warns that it cannot unroll the instrumented loops.
sanitize:
	@SKIP='*2_to_the_32*' $(MAKE) BUILD=$(BUILD)/sanitize NVCC= MPICC= FORTRAN= test-c \
	  CFLAGS='-O1 -g1 -fsanitize=address,undefined -fno-sanitize-recover=all -DULPSUM_CHECKS -w' WERROR=

# Needs clang. The first byte of each input chooses the options.
FUZZ_SECONDS = 60
FUZZED := tests/fuzz_files.c $(filter-out files/messages.c,$(wildcard files/*.c files/*/*.c)) analysis/printing.c analysis/names.c
$(BUILD)/fuzz/files: $(FUZZED) $(wildcard files/*.h files/*/*.h) $(call objects,files/decimal.cpp) $(BUILD)/libulpsum.a
	$(call SAY,clang) clang -O1 -g -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all -D_GNU_SOURCE \
	  $(INCLUDES) -o $@ $(FUZZED) $(filter %.o %.a,$^) $(FILES_LIBS)

.PHONY: fuzz
fuzz: $(BUILD)/fuzz/files
	@mkdir -p $(<D)/corpus && cd $(<D) && \
	  printf '\0name;x\n"a";1,5\nb;-2D+1 # c\n' > corpus/text && \
	  printf "\0\223NUMPY\1\0\67\0{'descr':'>f2','fortran_order':True,'shape':(2,2)}    \n12345678" > corpus/npy && \
	  printf '\0tensor([[1., 2], [null, 4e1]], dtype=torch.float16)' > corpus/pasted && \
	  printf '\0,0,1\n0,"1,234",NA\n#1,2 345.5,3\n' > corpus/frame && \
	  { printf '\0'; echo 1 2 | gzip; } > corpus/gzip && \
	  printf '\0\66\0\0\0\0\0\0\0{"x":{"dtype":"F16","shape":[2],"data_offsets":[0,4]}}1234' > corpus/tensors && \
	  tail -c +2 corpus/npy > x.npy && $(PYTHON) -m zipfile -c x.npz x.npy && { printf '\0'; cat x.npz; } > corpus/npz && \
	  ./files -max_total_time=$(FUZZ_SECONDS) -timeout=10 corpus 2>&1 | tail -n 30 | tee log && grep -q '^Done' log
