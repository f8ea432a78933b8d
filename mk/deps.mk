# Packages. A target that needs one has $(call need,PACKAGE) as an order-only prerequisite, which
# stops with the package's name if its probe fails.

has_header = echo '\#include <$(1)>' | $(CC) $(CPPFLAGS) $(2) -E -x c - >/dev/null
PROBE_gcc = $(CC) --version >/dev/null
PROBE_libmpfr-dev = $(call has_header,mpfr.h)
PROBE_librandom123-dev = $(call has_header,Random123/philox.h)
PROBE_libopenblas-openmp-dev = $(call has_header,cblas.h,$(OPENBLAS_CFLAGS))
PROBE_libcmocka-dev = $(call has_header,cmocka.h)
PROBE_libdlpack-dev = $(call has_header,dlpack/dlpack.h,$(DLPACK_CFLAGS))
PROBE_libcsv-dev = $(call has_header,csv.h)
PROBE_libzip-dev = $(call has_header,zip.h)
PROBE_zlib1g-dev = $(call has_header,zlib.h)
PROBE_libjansson-dev = $(call has_header,jansson.h)
PROBE_libfast-float-dev = echo '\#include <fast_float/fast_float.h>' | $(CXX) $(CPPFLAGS) -E -x c++ - >/dev/null
PROBE_g++ = $(CXX) --version >/dev/null
PROBE_gnuplot-nox = command -v gnuplot >/dev/null
PROBE_python3-venv = $(PYTHON) -c 'import ensurepip'
PROBE_python3-dev = test -f $(PYTHON_INCLUDE)/Python.h
PROBE_cmake = command -v cmake >/dev/null
PROBE_pkg-config = command -v pkg-config >/dev/null

# An MPI that is already there, Open MPI or MPICH, is left alone.
PACKAGES = $(sort $(patsubst PROBE_%,%,$(filter PROBE_%,$(.VARIABLES)))) libc6-dev gfortran \
  $(if $(MPICC),,libopenmpi-dev openmpi-bin)

need = $(addprefix $(BUILD)/have/,$(1))
$(BUILD)/have/%:
	@{ $(PROBE_$*); } 2>/dev/null || { echo "The package $* is missing. 'make deps' installs it." >&2; exit 1; }
	@mkdir -p $(@D) && touch $@

APT = $(if $(filter 0,$(shell id -u)),,sudo) env DEBIAN_FRONTEND=noninteractive apt-get -qq
define install_packages
@command -v apt-get >/dev/null || { echo "Without apt, install the equivalents of: $(1)" >&2; exit 1; }
@missing=$$(for p in $(1); do dpkg-query -W -f '$${Status}' $$p 2>/dev/null | grep -q 'ok installed' || echo $$p; done); \
  [ -z "$$missing" ] || { echo Installing $$missing; $(APT) update && $(APT) install -y --no-install-recommends $$missing; }
endef

# Formatting differs between versions: clang-format 14 is the judge. clang-tidy must be new enough to parse
# the CUDA toolkit.
CLANG_FORMAT = clang-format-14
CLANG_TIDY = clang-tidy-22

.PHONY: deps lint-deps
lint-deps:
	$(call install_packages,$(CLANG_FORMAT) $(CLANG_TIDY))
deps:
	$(call install_packages,$(PACKAGES))
