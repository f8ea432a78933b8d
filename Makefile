# The whole build. It writes only to build/, and `make bench` to results/. `make help` lists the targets.

MAKEFLAGS += --no-builtin-rules --no-print-directory
ifeq ($(MAKELEVEL),0)
MAKEFLAGS += -j$(shell nproc)
endif
.DEFAULT_GOAL := all
.DELETE_ON_ERROR:
.SECONDARY:

include mk/config.mk
include mk/deps.mk

# What is built depends on what is installed, so goals that follow `deps` or `lint-deps` get a fresh look.
INSTALLING := $(filter deps lint-deps,$(MAKECMDGOALS))
ifneq ($(INSTALLING),)
LATER_GOALS := $(filter-out $(INSTALLING),$(MAKECMDGOALS))
.NOTPARALLEL:
.PHONY: after-deps $(LATER_GOALS)
$(LATER_GOALS): after-deps ; @:
after-deps: $(INSTALLING)
	@$(MAKE) $(LATER_GOALS)
else

include mk/libraries.mk
include mk/programs.mk
include mk/bench.mk
include mk/python.mk
include mk/examples.mk
include mk/tests.mk
include mk/lint.mk
include mk/install.mk

.PHONY: all clean help
all: libraries $(BUILD)/ulpsum

clean:
	rm -rf $(BUILD)

help:
	@echo 'make            the libraries and the ulpsum command, in $(BUILD)/'
	@echo 'make deps       install the Debian or Ubuntu packages that the targets below need'
	@echo 'make bench      measure and plot, into results/local/ (options: docs/benchmark.md)'
	@echo 'make audit MINE=FILE  test your own sum; make bench MINE=FILE also compares it (docs/audit.md)'
	@echo 'make bench-corners  time every interface beside its peers on awkward inputs'
	@echo 'make bench-verdicts count how often diff is wrong on pairs of a known cause'
	@echo 'make plots      redraw the plots from the CSV files'
	@echo 'make test       run the tests; make sanitize runs them under the sanitizers'
	@echo 'make examples   run the examples'
	@echo 'make lint       check format and lint; make format mends the format'
	@echo 'make wheel      a manylinux wheel of the Python package, in dist/'
	@echo 'make install    install under PREFIX ($(PREFIX)), staged in DESTDIR if given'

-include $(shell find $(BUILD)/obj -name '*.d' 2>/dev/null)
endif
