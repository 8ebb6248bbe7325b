# SPDX-License-Identifier: GPL-2.0-only
# Run from the top directory. Each tools/*.c is a program; lib/ and the folders
# below tools/ make up the archive that the programs and the tests link.

# For the unit tests and the fuzzers, which share their objects.
ifdef SANITIZE
override CC := clang
override CFLAGS := -O1 -g -fsanitize=address,undefined,fuzzer-no-link -fno-sanitize-recover=all
O := build/sanitized
endif

# Where objects go, and where programs do.
O ?= build/tools
BIN ?= tools

PKG_CONFIG ?= pkg-config
PACKAGES := $(filter-out %.h,$(shell awk '!/^\043/ { print $$1 }' tools/libraries.list))

CFLAGS ?= -O2 -g
ALL_CFLAGS := -std=gnu11 -Wall -Wextra -D_GNU_SOURCE -I. -Ilib -Itools -pthread \
	-DVERSION='"$(file < VERSION)"' \
	$(patsubst -I%,-isystem %,$(shell $(PKG_CONFIG) --cflags $(PACKAGES) 2>/dev/null)) \
	$(CPPFLAGS) $(CFLAGS)
LIBS := -Wl,--as-needed $(shell $(PKG_CONFIG) --libs $(PACKAGES) 2>/dev/null) \
	-lZydis -lbz2 -lsnappy -ldl -lm

LIB_SOURCES := $(wildcard elf_synth.c common/*.c lib/*.c \
	$(addsuffix /*.c,lib/* lib/*/* tools/* tools/*/*))
LIBRARY := $(O)/libvmlinux.a
PROGRAMS := $(patsubst tools/%.c,$(BIN)/%,$(wildcard tools/*.c))
GUEST_PROGRAMS := $(patsubst selftests/guest/programs/%.c,$(O)/bin/%, \
	$(wildcard selftests/guest/programs/*.c))
UNIT_TESTS := $(patsubst selftests/unit/%.c,$(O)/unit/%, \
	$(wildcard selftests/unit/*_test.c))
FUZZERS := $(patsubst selftests/%.c,$(O)/%,$(wildcard selftests/fuzz/*.c))

programs: $(PROGRAMS)
guest-programs: $(GUEST_PROGRAMS)
unit-tests: $(UNIT_TESTS)
fuzzers: $(FUZZERS)

print-cflags:
	$(info $(ALL_CFLAGS))

print-libs:
	$(info $(LIBS))

libraries:
	@PKG_CONFIG='$(PKG_CONFIG)' tools/check-libraries $(CC) $(CPPFLAGS) $(CFLAGS)

$(O)/%.o: %.c VERSION | libraries
	@mkdir -p $(@D)
	$(CC) $(ALL_CFLAGS) -MMD -MP -c -o $@ $<

$(O)/selftests/guest/programs/small-jit.o: ALL_CFLAGS += -g
$(O)/selftests/guest/programs/deep-stacks.o: ALL_CFLAGS += -fno-omit-frame-pointer

$(LIBRARY): $(LIB_SOURCES:%.c=$(O)/%.o)
	@rm -f $@
	$(AR) rcs $@ $^

define link
	@mkdir -p $(@D)
	$(CC) $(ALL_CFLAGS) $(LDFLAGS) -o $@ $^ $(LIBS)
endef

$(PROGRAMS): $(BIN)/%: $(O)/tools/%.o $(LIBRARY)
	$(link)

$(GUEST_PROGRAMS): $(O)/bin/%: $(O)/selftests/guest/programs/%.o $(LIBRARY)
	$(link)

$(UNIT_TESTS): $(O)/unit/%: $(O)/selftests/unit/%.o $(LIBRARY)
	$(link)

$(FUZZERS): $(O)/%: $(O)/selftests/%.o $(LIBRARY)
	$(link) -fsanitize=fuzzer

-include $(shell find $(O) -name '*.d' 2>/dev/null)

.PHONY: programs guest-programs unit-tests fuzzers print-cflags print-libs libraries
