# make test. Each tests/test_*.c is a cmocka program; pytest drives everything that is a whole program.

C_TESTS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/test_*.c))
TEST_SUPPORT := $(call objects,$(wildcard tests/support/*.c) bench/reference.c)
TEST_OBJECTS := $(call objects,$(wildcard tests/*.c tests/support/*.c))

$(TEST_OBJECTS): private EXTRA = $(CUDA_CFLAGS) -Wno-missing-field-initializers
$(TEST_OBJECTS): | $(call need,libcmocka-dev libmpfr-dev librandom123-dev)

$(BUILD)/tests/test_%: $(BUILD)/obj/tests/test_%.o $(TEST_SUPPORT) $(ANALYSIS)
	$(call SAY,link) $(LINK) -lcmocka -lmpfr $(ANALYSIS_LIBS)

$(call objects,tests/mpi_ranks.c): private override CC = $(MPICC)
$(BUILD)/tests/mpi_ranks: private override CC = $(MPICC)
$(BUILD)/tests/mpi_ranks: $(call objects,tests/mpi_ranks.c tests/support/hostile.c bench/reference.c) \
    $(BUILD)/libulpsum_mpi.a $(BUILD)/libulpsum.a
	$(call SAY,link) $(LINK) -lmpfr -lm

VENV := $(BUILD)/venv
$(VENV)/ready: | $(call need,python3-venv)
	$(call SAY,venv) $(PYTHON) -m venv $(VENV) && touch $@
$(VENV)/%.installed: %/requirements.txt $(VENV)/ready
	$(call SAY,pip) $(VENV)/bin/pip install --quiet -r $< && touch $@

TEST_PROGRAMS = all $(C_TESTS) $(BUILD)/ulpsum-bench $(if $(MPICC),$(BUILD)/tests/mpi_ranks)

.PHONY: test test-c test-python test-programs sanitize
test: $(TEST_PROGRAMS) $(VENV)/tests.installed
	@$(MAKE) test-c
	@$(MAKE) test-python

test-programs: $(TEST_PROGRAMS)

test-python: $(TEST_PROGRAMS) $(VENV)/tests.installed | $(call need,pkg-config gnuplot-nox)
	+@ULPSUM_BUILD=$(BUILD) $(VENV)/bin/pytest -q $(PYTEST_FLAGS)

# The tests use more threads than most machines have cores, where spinning would crawl.
test-c: $(C_TESTS)
	@failed=0; for t in $^; do OMP_WAIT_POLICY=passive $(EMULATOR) $$t || failed=1; done; exit $$failed

sanitize:
	@SKIP='*2_to_the_32*' $(MAKE) BUILD=$(BUILD)/sanitize NVCC= MPICC= test-c \
	  CFLAGS='-O1 -g1 -fsanitize=address,undefined -fno-sanitize-recover=all'
