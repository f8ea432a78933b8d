# make install, with PREFIX and DESTDIR.

LIBDIR = $(PREFIX)/lib

# OpenMP's runtime by name, as nvcc rejects -fopenmp.
OPENMP_LIBS = $(if $(findstring clang,$(shell $(CC) --version)),-L$(shell $(CC) -print-resource-dir)/../.. -lomp,-lgomp)
PC_ulpsum = 'Description: Exact and reproducible floating-point sums' 'Libs.private: $(OPENMP_LIBS) -lm -ldl -lpthread'
PC_ulpsum_cuda = 'Description: ulpsum on NVIDIA GPUs' 'Requires: ulpsum' 'Libs.private: $(CUDA_LIBS)'
PC_ulpsum_mpi = 'Description: ulpsum over MPI; compile with mpicc' 'Requires: ulpsum'
PC_ulpsum_fortran = 'Description: ulpsum for gfortran' 'Requires: ulpsum' $(if $(MPICC), \
  'Requires.private: ulpsum_mpi' 'Libs.private: $(MPI_LIBS)')
# The module has a folder of its own, since gfortran does not search the system's, which pkg-config leaves out.
SUBFOLDER_ulpsum_fortran = /ulpsum_fortran
INTERFACE_ulpsum_fortran = $(BUILD)/include/ulpsum.mod

define install_library
install -D -m 644 -t '$(DESTDIR)$(PREFIX)/include$(SUBFOLDER_$(1))' $(or $(INTERFACE_$(1)),include/$(1).h)
install -m 644 $(BUILD)/lib$(1).a '$(DESTDIR)$(LIBDIR)'
install -m 755 $(BUILD)/lib$(1).so.$(VERSION) '$(DESTDIR)$(LIBDIR)'
ln -sf lib$(1).so.$(VERSION) '$(DESTDIR)$(LIBDIR)/lib$(1).so.$(ABI)'
ln -sf lib$(1).so.$(ABI) '$(DESTDIR)$(LIBDIR)/lib$(1).so'
printf '%s\n' 'prefix=$(PREFIX)' 'libdir=$(patsubst $(PREFIX)/%,$${prefix}/%,$(LIBDIR))' '' 'Name: $(1)' \
  'Version: $(VERSION)' $(PC_$(1)) 'Cflags: -I$${prefix}/include$(SUBFOLDER_$(1))' 'Libs: -L$${libdir} -l$(1)' \
  > '$(DESTDIR)$(LIBDIR)/pkgconfig/$(1).pc'

endef

.PHONY: install
install: all
	install -D -m 755 $(BUILD)/ulpsum '$(DESTDIR)$(PREFIX)/bin/ulpsum'
	install -D -m 644 docs/ulpsum.1 '$(DESTDIR)$(PREFIX)/share/man/man1/ulpsum.1'
	install -d '$(DESTDIR)$(PREFIX)/include' '$(DESTDIR)$(LIBDIR)/pkgconfig'
	install -m 644 include/ulpsum_device.cuh '$(DESTDIR)$(PREFIX)/include'
	$(foreach l,$(LIBRARIES),$(call install_library,$(l)))
	install -d '$(DESTDIR)$(LIBDIR)/cmake/ulpsum'
	for file in ulpsum-config ulpsum-config-version; do \
	  sed -e 's/@VERSION@/$(VERSION)/; s/@ABI@/$(ABI)/' -e "s|@INCLUDE@|$$(realpath -ms --relative-to='$(LIBDIR)' '$(PREFIX)/include')|" \
	    mk/$$file.cmake.in > '$(DESTDIR)$(LIBDIR)/cmake/ulpsum/'$$file.cmake || exit; done
	$(if $(DESTDIR),,@[ "$$(id -u)" != 0 ] || ldconfig)
