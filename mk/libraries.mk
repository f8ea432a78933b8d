# libulpsum, and libulpsum_cuda, libulpsum_mpi and libulpsum_fortran where their compilers are found.

CPU_EXACT := $(wildcard kernels/cpu/exact/*_kernel.c)
OBJECTS_ulpsum := $(call variants,kernels/cpu/methods/ordered.c,$(ISAS),32 64) $(call variants,$(CPU_EXACT),$(ISAS),64) \
  $(call objects,$(filter-out $(CPU_EXACT),$(wildcard kernels/api/*.c kernels/cpu/*.c kernels/cpu/exact/*.c)))
OBJECTS_ulpsum_cuda := $(call objects,$(wildcard $(addprefix kernels/cuda/,exact/*.cu groups/*.cu prefixes/*.cu *.cu))) \
  $(call variants,kernels/cuda/methods/ordered.cu,cuda,32 64)
OBJECTS_ulpsum_mpi := $(call objects,$(wildcard kernels/mpi/*.c))
OBJECTS_ulpsum_fortran := $(call objects,include/ulpsum.f90 kernels/fortran/sums.c)

LIBRARIES := ulpsum $(if $(NVCC),ulpsum_cuda) $(if $(MPICC),ulpsum_mpi) $(if $(FORTRAN),ulpsum_fortran)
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

LINKER_ulpsum_fortran = $(FORTRAN)
LIBS_ulpsum_fortran = $(if $(MPICC),-L$(BUILD) -lulpsum_mpi $(MPI_LIBS)) $(LIBS_ulpsum_mpi) -lm
MPI_LIBS = $(filter -L% -l% -Wl%,$(shell $(MPICC) -show))
FORTRAN_CFLAGS = $(if $(MPICC),-DULPSUM_MPI) -idirafter $(shell $(FORTRAN) -print-file-name=include)
$(BUILD)/libulpsum_fortran.so.$(VERSION): $(BUILD)/libulpsum.so $(if $(MPICC),$(BUILD)/libulpsum_mpi.so)
$(call objects,kernels/fortran/sums.c): private override CC := $(or $(MPICC),$(CC))
$(call objects,kernels/fortran/sums.c): private EXTRA = $(FORTRAN_CFLAGS)
$(BUILD)/include/ulpsum.f90: mk/each_rank.awk include/ulpsum.f90.in
	$(call SAY,awk) awk -f $^ > $@
# This also writes ulpsum.mod. -frecursive keeps local variables on the stack, as threads need.
$(call objects,include/ulpsum.f90): $(BUILD)/include/ulpsum.f90 $(SETTINGS)
	$(call SAY,fortran) $(FORTRAN) -O1 -std=f2018 -Wall $(if $(WERROR),-Werror) -frecursive -fPIC -J$(BUILD)/include -c $< -o $@

.SECONDEXPANSION:
$(BUILD)/lib%.a: $$(OBJECTS_$$*)
	$(call SAY,ar) rm -f $@; $(AR) rcs $@ $^

$(BUILD)/lib%.so.$(VERSION): $$(OBJECTS_$$*) mk/exports.map
	$(call SAY,link) $(LINKER_$*) $(CFLAGS) $(LDFLAGS) -shared -o $@ $(filter %.o,$^) $(LIBS_$*) \
	  -Wl,-soname,lib$*.so.$(ABI) -Wl,--version-script=mk/exports.map

$(BUILD)/lib%.so: $(BUILD)/lib%.so.$(VERSION)
	@ln -sf $(<F) $@.$(ABI) && ln -sf $(<F) $@
