# SPDX-License-Identifier: GPL-2.0-only
# The x86-64 programs that guest/process.sh inspects. Run from the top directory.

HERE := selftests/process
O := build/tools/process
COMPILE = mkdir -p $(O) && $(CC) -O1 -D_GNU_SOURCE -pthread -o $@

all: $(addprefix $(O)/,target static 32-bit library.so upgraded.so text-relocations.so)

$(O)/target: $(HERE)/target.c $(O)/library.so
	$(COMPILE) $< -L$(O) -l:library.so -Wl,-rpath,'$$ORIGIN'

$(O)/static: $(HERE)/target.c $(HERE)/library.c
	$(COMPILE) -static $^

$(O)/32-bit: $(HERE)/32-bit.S
	$(COMPILE) -m32 -static -nostdlib $<

$(O)/library.so: $(HERE)/library.c
	$(COMPILE) -shared -fPIC $<

$(O)/upgraded.so: $(HERE)/library.c
	$(COMPILE) -shared -fPIC -DFACTOR=1001 $<

$(O)/text-relocations.so: $(HERE)/library.c
	$(COMPILE) -shared -fno-pic -mcmodel=large -Wl,-z,notext $<

.PHONY: all
