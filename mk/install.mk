# make install, with PREFIX and DESTDIR.

LIBDIR = $(PREFIX)/lib

# OpenMP's runtime by name, as nvcc rejects -fopenmp.
OPENMP_LIBS = $(if $(findstring clang,$(shell $(CC) --version)),-L$(shell $(CC) -print-resource-dir)/../.. -lomp,-lgomp)
PC_ulpsum = 'Description: Exact and reproducible floating-point sums' 'Libs.private: $(OPENMP_LIBS) -lm -ldl -lpthread'
PC_ulpsum_cuda = 'Description: ulpsum on NVIDIA GPUs' 'Requires: ulpsum' 'Libs.private: $(CUDA_LIBS)'
PC_ulpsum_mpi = 'Description: ulpsum over MPI; compile with mpicc' 'Requires: ulpsum'

define install_library
install -m 644 include/$(1).h '$(DESTDIR)$(PREFIX)/include'
install -m 644 $(BUILD)/lib$(1).a '$(DESTDIR)$(LIBDIR)'
install -m 755 $(BUILD)/lib$(1).so.$(VERSION) '$(DESTDIR)$(LIBDIR)'
ln -sf lib$(1).so.$(VERSION) '$(DESTDIR)$(LIBDIR)/lib$(1).so.$(ABI)'
ln -sf lib$(1).so.$(ABI) '$(DESTDIR)$(LIBDIR)/lib$(1).so'
printf '%s\n' 'prefix=$(PREFIX)' 'libdir=$(patsubst $(PREFIX)/%,$${prefix}/%,$(LIBDIR))' '' 'Name: $(1)' \
  'Version: $(VERSION)' $(PC_$(1)) 'Cflags: -I$${prefix}/include' 'Libs: -L$${libdir} -l$(1)' \
  > '$(DESTDIR)$(LIBDIR)/pkgconfig/$(1).pc'

endef

.PHONY: install
install: all
	install -D -m 755 $(BUILD)/ulpsum '$(DESTDIR)$(PREFIX)/bin/ulpsum'
	install -D -m 644 docs/ulpsum.1 '$(DESTDIR)$(PREFIX)/share/man/man1/ulpsum.1'
	install -d '$(DESTDIR)$(PREFIX)/include' '$(DESTDIR)$(LIBDIR)/pkgconfig'
	install -m 644 include/ulpsum_device.cuh '$(DESTDIR)$(PREFIX)/include'
	$(foreach l,$(LIBRARIES),$(call install_library,$(l)))
	$(if $(DESTDIR),,@[ "$$(id -u)" != 0 ] || ldconfig)
