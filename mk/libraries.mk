# libulpsum, and libulpsum_cuda and libulpsum_mpi where their compilers are found.

CPU_EXACT := $(wildcard kernels/cpu/exact/*_kernel.c)
OBJECTS_ulpsum := $(call variants,kernels/cpu/methods/ordered.c,$(ISAS),32 64) $(call variants,$(CPU_EXACT),$(ISAS),64) \
  $(call objects,$(filter-out $(CPU_EXACT),$(wildcard kernels/api/*.c kernels/cpu/*.c kernels/cpu/exact/*.c)))
OBJECTS_ulpsum_cuda := $(call objects,$(wildcard $(addprefix kernels/cuda/,exact/*.cu groups/*.cu prefixes/*.cu *.cu))) \
  $(call variants,kernels/cuda/methods/ordered.cu,cuda,32 64)
OBJECTS_ulpsum_mpi := $(call objects,$(wildcard kernels/mpi/*.c))

LIBRARIES := ulpsum $(if $(NVCC),ulpsum_cuda) $(if $(MPICC),ulpsum_mpi)
STATIC_LIBRARIES := $(if $(NVCC),$(BUILD)/libulpsum_cuda.a) $(BUILD)/libulpsum.a

.PHONY: libraries
libraries: $(foreach l,$(LIBRARIES),$(BUILD)/lib$(l).a $(BUILD)/lib$(l).so)

LINKER_ulpsum = $(CC) -fopenmp
LIBS_ulpsum = -lm
LINKER_ulpsum_cuda = $(CC)
LIBS_ulpsum_cuda = $(CUDA_LIBS)
LINKER_ulpsum_mpi = $(MPICC)
LIBS_ulpsum_mpi = -L$(BUILD) -lulpsum -Wl,-rpath,'$$ORIGIN'
$(BUILD)/libulpsum_mpi.so.$(VERSION): $(BUILD)/libulpsum.so
$(OBJECTS_ulpsum_mpi): private override CC = $(MPICC)

.SECONDEXPANSION:
$(BUILD)/lib%.a: $$(OBJECTS_$$*)
	$(call SAY,ar) rm -f $@; $(AR) rcs $@ $^

$(BUILD)/lib%.so.$(VERSION): $$(OBJECTS_$$*) mk/exports.map
	$(call SAY,link) $(LINKER_$*) $(CFLAGS) $(LDFLAGS) -shared -o $@ $(filter %.o,$^) $(LIBS_$*) \
	  -Wl,-soname,lib$*.so.$(ABI) -Wl,--version-script=mk/exports.map

$(BUILD)/lib%.so: $(BUILD)/lib%.so.$(VERSION)
	@ln -sf $(<F) $@.$(ABI) && ln -sf $(<F) $@
