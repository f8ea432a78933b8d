# What the benchmark, the command and the tests share.

ANALYSIS_SOURCES := $(wildcard analysis/*.c analysis/*/*.c)
ANALYSIS_OBJECTS := $(call objects,$(filter-out %_typed.c %_isa.c,$(ANALYSIS_SOURCES))) \
  $(call variants,$(filter %_typed.c,$(ANALYSIS_SOURCES)),scalar,32 64) \
  $(call variants,$(filter %_isa.c,$(ANALYSIS_SOURCES)),$(ISAS),64)
$(ANALYSIS_OBJECTS): private EXTRA = $(CUDA_CFLAGS)
$(call objects,analysis/datasets.c): | $(call need,librandom123-dev)

$(BUILD)/obj/analysis.a: $(ANALYSIS_OBJECTS)
	$(call SAY,ar) rm -f $@; $(AR) rcs $@ $^

ANALYSIS := $(BUILD)/obj/analysis.a $(STATIC_LIBRARIES)
ANALYSIS_LIBS := $(CUDA_LIBS) -lm

FILES_OBJECTS := $(call objects,$(wildcard files/*.c files/*/*.c files/*.cpp))
REPORT_OBJECTS := $(call objects,$(wildcard report/*.c))
CLI_OBJECTS := $(call objects,$(wildcard cli/*.c cli/*/*.c))
$(FILES_OBJECTS): | $(call need,g++ libcsv-dev libfast-float-dev libjansson-dev libzip-dev zlib1g-dev)
$(CLI_OBJECTS): | $(call need,libjansson-dev)
FILES_LIBS := -lcsv -ljansson -lzip -lz

$(BUILD)/ulpsum: $(CLI_OBJECTS) $(FILES_OBJECTS) $(REPORT_OBJECTS) $(ANALYSIS)
	$(call SAY,link) $(LINK) $(FILES_LIBS) $(ANALYSIS_LIBS)
