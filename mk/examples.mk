# make examples. They are built with nvcc's own defaults, as their users' programs would be.

MISMATCHES := $(patsubst examples/mismatches/%.cu,$(BUILD)/examples/%,$(wildcard examples/mismatches/*.cu))
GPU_EXAMPLES := $(MISMATCHES) $(BUILD)/examples/assemble

$(BUILD)/examples/assemble: examples/assemble.cu include/ulpsum_device.cuh
	$(call SAY,nvcc) $(NVCC) -O2 -arch=sm_$(firstword $(CUDA_ARCHS)) -Iinclude -o $@ $<

$(BUILD)/examples/%: examples/mismatches/%.cu examples/mismatches/common.cuh $(STATIC_LIBRARIES)
	$(call SAY,nvcc) $(NVCC) -O2 -std=c++17 -arch=sm_$(firstword $(CUDA_ARCHS)) -Iinclude \
	  -Xcompiler -fopenmp,-ffp-contract=off -o $@ $< $(STATIC_LIBRARIES)

.PHONY: examples
ifeq ($(NVCC),)
examples:
	@echo 'Skipped: the examples compare a CPU with a GPU, and nvcc was not found.'
else
examples: $(GPU_EXAMPLES) $(BUILD)/ulpsum
	@cd $(BUILD)/examples && for example in $(sort $(notdir $(GPU_EXAMPLES))); do \
	  printf '\n==== %s\n' $$example; PATH="$$PWD/..:$$PATH" ./$$example || [ $$? = 77 ] || exit 1; done
endif
