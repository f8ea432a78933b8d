# Compilers and flags. Override any of the first group on the command line; NVCC=, MPICC= or FORTRAN=
# leaves that part out.

BUILD = build
PREFIX = /usr/local
CFLAGS ?= -O3 -g1
NVCC := $(shell command -v nvcc || command -v /usr/local/cuda/bin/nvcc)
MPICC := $(shell command -v mpicc)
FORTRAN := $(shell command -v gfortran)
PYTHON = python3
# Machine code for each of these, and PTX for the last, which newer cards compile on first use.
CUDA_ARCHS = 75 80 90
# Runs the tests of a cross build, for example EMULATOR=qemu-aarch64.
EMULATOR =

VERSION := $(shell sed -n 's/.*ULPSUM_VERSION "\(.*\)"/\1/p' include/ulpsum.h)
ABI := 0
VENV := $(BUILD)/venv

# clang would warn where the same & and | serve numbers and vectors, and where fields are left to be zero.
WARNINGS := -Wall -Wextra -Wshadow -Wconversion -Wno-sign-conversion -Wno-bitwise-instead-of-logical \
  -Wno-missing-field-initializers $(if $(WERROR),-Werror)
INCLUDES := -I. -Iinclude -I$(BUILD)/include
# Contraction would fuse a*b + c on some machines and not on others.
BASE_CFLAGS := -std=gnu11 -D_GNU_SOURCE -ffp-contract=off -fno-math-errno -fopenmp $(WARNINGS) $(INCLUDES)
COMPILE = $(CC) $(CPPFLAGS) $(CFLAGS) $(BASE_CFLAGS) -fPIC -fvisibility=hidden $(EXTRA) -MMD -MP -c $< -o $@
LINK = $(CC) $(CFLAGS) $(LDFLAGS) -fopenmp -o $@ $(filter %.o,$^) $(filter %.a,$^)

ISAS := baseline $(if $(filter x86_64%,$(shell $(CC) -dumpmachine 2>/dev/null)),avx2 avx512)
VECTOR_FLAGS := -DVECTOR_HEADER='"kernels/cpu/simd/real.h"'
ISA_FLAGS_avx2 := -mavx2 -mfma -mf16c -mbmi2
ISA_FLAGS_avx512 := $(ISA_FLAGS_avx2) -mavx512f -mavx512bw -mavx512dq -mavx512vl

ifneq ($(NVCC),)
CUDA_ROOT := $(abspath $(dir $(realpath $(shell command -v $(NVCC))))..)
CUDA_VERSION := $(shell $(NVCC) --version 2>/dev/null | sed -n 's/.*, V//p')
ifeq ($(filter-out 7 8 9 10 11,$(firstword $(subst ., ,$(CUDA_VERSION)))),)
$(error ulpsum needs CUDA 12.0 or later, and $(NVCC) $(if $(CUDA_VERSION),is $(CUDA_VERSION),does not run). \
  Name another with NVCC=PATH, or leave the GPU out with NVCC=)
endif
# Toolkits are laid out in several ways, so nvcc is asked where its own files are.
NVCC_PATHS := $(shell $(NVCC) --dryrun -c any.cu 2>&1 | sed -n 's/^.. \(INCLUDES\|LIBRARIES\)=//p' | tr -d '"')
nvcc_folders = $(filter-out /usr/include %/stubs,$(realpath $(patsubst $(1)%,%,$(filter $(1)%,$(NVCC_PATHS)))))
CUDA_LIBRARY_FOLDERS := $(call nvcc_folders,-L) $(realpath $(CUDA_ROOT)/lib64 $(CUDA_ROOT)/lib)
CUDA_CFLAGS := -DULPSUM_CUDA $(addprefix -isystem ,$(call nvcc_folders,-I))
# The static runtime finds the driver at run time, so a CUDA build also runs where there is none.
cuda_folder_of = $(dir $(firstword $(wildcard $(addsuffix /$(1),$(CUDA_LIBRARY_FOLDERS)))))
CUDA_LIBS := $(addprefix -L,$(call cuda_folder_of,libcudart_static.a)) -lcudart_static -lstdc++ -ldl -lrt -lpthread
CUDA_TARGETS := $(foreach a,$(CUDA_ARCHS),-gencode arch=compute_$(a),code=sm_$(a)) \
  -gencode arch=compute_$(lastword $(CUDA_ARCHS)),code=compute_$(lastword $(CUDA_ARCHS))
NVCC_FLAGS := -O3 -std=c++17 --fmad=false -Xcompiler -fPIC,-fvisibility=hidden,-ffp-contract=off \
  $(if $(WERROR),-Werror all-warnings) $(INCLUDES) $(CUDA_TARGETS)
endif
COMPILE_CUDA = $(NVCC) $(NVCC_FLAGS) $(EXTRA) -MMD -MP -c $< -o $@

# One short line a step, or the whole command with V=1.
SAY = $(if $(V),,@echo '  $(1) $(patsubst $(BUILD)/%,%,$@)';) mkdir -p $(@D);
objects = $(patsubst %,$(BUILD)/obj/%.o,$(basename $(1)))

# Objects are rebuilt when the settings change. The list of methods is the folder itself.
SETTINGS := $(BUILD)/settings $(BUILD)/include/every_method.h
update = @mkdir -p $(@D); printf '%s\n' $(1) | cmp -s - $@ || printf '%s\n' $(1) > $@
.PHONY: always
$(BUILD)/settings: always
	$(call update,'$(CC) $(CPPFLAGS) $(CFLAGS) $(NVCC) $(CUDA_ARCHS) $(MPICC) $(FORTRAN)')
$(BUILD)/include/every_method.h: always
	$(call update,$(patsubst %,'#include "%"',$(sort $(wildcard algorithms/methods/*.h))))

$(BUILD)/obj/%.o: %.c $(SETTINGS) | $(BUILD)/have/gcc
	$(call SAY,cc) $(COMPILE)
$(BUILD)/obj/%.o: %.cpp $(SETTINGS)
	$(call SAY,c++) $(CXX) $(CPPFLAGS) $(CFLAGS) -std=c++17 $(WARNINGS) $(INCLUDES) -fno-exceptions -MMD -MP -c $< -o $@
$(BUILD)/obj/%.o: %.cu $(SETTINGS)
	$(call SAY,nvcc) $(COMPILE_CUDA)

# name.ISA.BITS.o is name.c for one instruction set and accumulator; name.cuda.BITS.o likewise.
define variant_rules
$(BUILD)/obj/%.$(1).$(2).o: %.c $(SETTINGS) | $(BUILD)/have/gcc
	$$(call SAY,cc) $$(COMPILE) $(ISA_FLAGS_$(1)) -DISA=$(1) $(if $(filter scalar,$(1)),,$(VECTOR_FLAGS)) -DACCUMULATOR_BITS=$(2)
endef
$(foreach isa,scalar $(ISAS),$(foreach bits,32 64,$(eval $(call variant_rules,$(isa),$(bits)))))
$(BUILD)/obj/%.cuda.32.o: %.cu $(SETTINGS)
	$(call SAY,nvcc) $(COMPILE_CUDA) -DACCUMULATOR_BITS=32
$(BUILD)/obj/%.cuda.64.o: %.cu $(SETTINGS)
	$(call SAY,nvcc) $(COMPILE_CUDA) -DACCUMULATOR_BITS=64
variants = $(foreach s,$(basename $(1)),$(foreach t,$(2),$(foreach b,$(3),$(BUILD)/obj/$(s).$(t).$(b).o)))
