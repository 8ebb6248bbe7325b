# SPDX-License-Identifier: GPL-2.0-only
# The module's own rules are in Kbuild, the programs' in tools/Makefile.

KDIR ?= /lib/modules/$(shell uname -r)/build
# The test kernel for `demo` and `shell`: a name in selftests/vm/kernels.list.
KERNEL ?= 6.12

all: module tools

module:
	@test -e '$(KDIR)/Makefile' || { \
		echo 'No kernel headers in $(KDIR): install them, or set KDIR=.' >&2; \
		exit 1; }
	$(MAKE) -C '$(KDIR)' M='$(CURDIR)' modules

tools:
	$(MAKE) -f tools/Makefile programs

packages:
	@selftests/vm/install-packages $(wildcard selftests/packages/*.list)

packages-all: packages
	@selftests/vm/install-packages $(wildcard selftests/packages/all/*.list)

demo: packages
	@selftests/vm/boot --kernel $(KERNEL) -- selftests/vm/demo

shell: packages
	@selftests/vm/boot --kernel $(KERNEL) --interactive

check: packages
	@selftests/run quick

check-all: packages-all
	@selftests/run all

fuzz: packages
	@selftests/fuzz/run

bench: packages
	@selftests/bench/run

lint: packages
	@.ci/lint

clean:
	rm -rf build $(basename $(wildcard tools/*.c))
	rm -f *.o *.ko *.mod *.mod.c .*.o .*.cmd Module.symvers modules.order

.PHONY: all module tools packages packages-all demo shell check check-all \
	fuzz bench lint clean
