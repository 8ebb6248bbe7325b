# SPDX-License-Identifier: GPL-2.0-only
# The module's own rules are in Kbuild, the programs' in tools/Makefile.

KDIR ?= /lib/modules/$(shell uname -r)/build
VERSION := $(file < VERSION)
PROGRAMS := $(basename $(notdir $(wildcard tools/*.c)))

PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
DATADIR ?= $(PREFIX)/share
MANDIR ?= $(DATADIR)/man
COMPLETIONDIR ?= $(DATADIR)/bash-completion/completions
# Either of the next two can be empty, to leave that part out. gdb has one such
# folder, which a private PREFIX must not touch.
UNITDIR ?= $(PREFIX)/lib/systemd/system
GDBINITDIR ?= $(if $(filter /usr /usr/local,$(PREFIX)),$(shell \
	gdb --configuration 2>/dev/null | sed -n 's/.*system-gdbinit-dir=\([^ ]*\).*/\1/p'))
# modprobe looks nowhere else, whatever PREFIX is.
MODULEDIR ?= /lib/modules
DKMSDIR ?= /usr/src/vmlinux-proc-$(VERSION)

MODULE_SOURCES := Makefile Kbuild VERSION dkms.conf $(filter-out %.mod.c, \
	$(wildcard *.[ch] common/*.[ch] module/*.[ch] module/*.sh module/Kbuild*))
SOURCES := $(MODULE_SOURCES) $(wildcard *.md) LICENSE debian docs lib packaging tools
UNITS := $(notdir $(wildcard tools/systemd/vmlinux-*))
EXTENSION := $(DATADIR)/vmlinux-proc/vmlinux-proc.py
export PATH := $(PATH):/usr/sbin:/sbin

# The test kernel for `demo` and `shell`: a name in selftests/vm/kernels.list.
KERNEL ?= 6.12
# For each target of `fuzz`.
FUZZ_SECONDS ?= 60

# The kernel's configuration names its compiler, unless the command line does. DKMS
# adds CC=clang or LLVM=1 by itself, and those leave the version open.
OWN_COMPILER := $(filter-out 1,$(LLVM)) \
	$(if $(filter command,$(origin CC)),$(filter-out clang,$(CC)))

all: module tools

define HELP
Building
  make                the module and the programs; KDIR= names the kernel's headers
  make module         the module alone
  make tools          the programs alone
  make clean          removes all that was built
Installing (docs/install.md has PREFIX, DESTDIR and the other variables)
  make install        both; or install-module, install-tools
  make uninstall      both; or uninstall-module, uninstall-tools
  make install-dkms   the module's source, for DKMS
  make deb            Debian packages, in build/deb/
  make rpm            RPM packages, in build/rpm/
  make portable       an archive of the programs that needs nothing installed, in build/
Trying it in QEMU (KERNEL= names one of selftests/vm/kernels.list)
  make demo           a short tour
  make shell          a prompt in a guest
Testing (docs/testing.md)
  make check-unit     the tests that need no kernel
  make check          the quick tests
  make check-all      all tests on all kernels; it resumes where it stopped
  make check-kernel   the guest tests on your kernel in FROM=; TESTS= picks some
  make lint           the linters and type checks
  make fuzz           each fuzzer, for FUZZ_SECONDS=
  make bench          the benchmark
  make packages       installs what the quick tests need; packages-all, what all do
endef

help:
	@:$(info $(HELP))

module:
	@test -e '$(KDIR)/Makefile' || { \
		echo 'No kernel headers in $(KDIR): install them, or set KDIR=.' >&2; \
		exit 1; }
	$(if $(strip $(OWN_COMPILER)),,toolchain=$$(sh module/toolchain.sh '$(KDIR)') &&) \
	$(MAKE) -C '$(KDIR)' M='$(CURDIR)' $$toolchain modules

tools:
	$(MAKE) -f tools/Makefile programs

install: install-module install-tools

# The module itself says which kernel it is for, which need not be running.
install-module: module
	set -e; release=$$(modinfo -F vermagic vmlinux_proc.ko); release=$${release%% *}; \
	install -Dm644 -t '$(DESTDIR)$(MODULEDIR)'/"$$release/updates" vmlinux_proc.ko; \
	$(if $(DESTDIR),,depmod "$$release")

install-tools: tools
	install -Dm755 -t '$(DESTDIR)$(BINDIR)' $(PROGRAMS:%=tools/%)
	install -Dm644 -t '$(DESTDIR)$(MANDIR)/man1' $(PROGRAMS:%=docs/man/%.1)
	install -Dm644 -t '$(DESTDIR)$(COMPLETIONDIR)' $(PROGRAMS:%=tools/completion/%)
	install -Dm644 tools/gdb/vmlinux-proc.py '$(DESTDIR)$(EXTENSION)'
	install -Dm644 -t '$(DESTDIR)$(DATADIR)/vmlinux-proc/vmlinux_proc_gdb' tools/gdb/*/*.py
	install -Dm644 -t '$(DESTDIR)$(DATADIR)/vmlinux-proc' tools/prometheus/vmlinux-alerts.yml
	install -Dm755 -t '$(DESTDIR)$(DATADIR)/vmlinux-proc' tools/systemd/run-check
	$(if $(GDBINITDIR),install -d '$(DESTDIR)$(GDBINITDIR)')
	$(if $(GDBINITDIR),ln -sf '$(EXTENSION)' '$(DESTDIR)$(GDBINITDIR)')
	$(if $(UNITDIR),install -Dm644 -t '$(DESTDIR)$(UNITDIR)' $(UNITS:%=tools/systemd/%))
	$(if $(UNITDIR),sed -i -e 's|/usr/bin/\([a-z-]*\)|"$(BINDIR)/\1"|' \
		-e 's|=/usr/share/\([a-z/-]*\)|="$(DATADIR)/\1"|' \
		$(foreach unit,$(UNITS),'$(DESTDIR)$(UNITDIR)/$(unit)'))

install-dkms:
	set -e; for file in $(MODULE_SOURCES); do \
		install -Dm644 $$file '$(DESTDIR)$(DKMSDIR)'/$$file; \
	done

uninstall: uninstall-module uninstall-tools

# From every kernel that it was installed for.
uninstall-module:
	set -e; for tree in '$(DESTDIR)$(MODULEDIR)'/*; do \
		test -e "$$tree/updates/vmlinux_proc.ko" || continue; \
		rm "$$tree/updates/vmlinux_proc.ko"; \
		rmdir --ignore-fail-on-non-empty "$$tree/updates"; \
		$(if $(DESTDIR),,depmod "$${tree##*/}";) \
	done

uninstall-tools:
	rm -f $(foreach name,$(PROGRAMS),'$(DESTDIR)$(BINDIR)/$(name)' \
		'$(DESTDIR)$(MANDIR)/man1/$(name).1' '$(DESTDIR)$(COMPLETIONDIR)/$(name)')
	$(if $(GDBINITDIR),rm -f '$(DESTDIR)$(GDBINITDIR)/vmlinux-proc.py')
	$(if $(UNITDIR),rm -f $(foreach unit,$(UNITS),'$(DESTDIR)$(UNITDIR)/$(unit)'))
	rm -rf '$(DESTDIR)$(DATADIR)/vmlinux-proc'

# dpkg-buildpackage cleans its tree and writes beside it, so it gets a copy.
DEBDIR ?= build/deb
deb:
	rm -rf '$(DEBDIR)/source'
	mkdir -p '$(DEBDIR)/source'
	tar -c $(SOURCES) | tar -x -C '$(DEBDIR)/source'
	cd '$(DEBDIR)/source' && MAKEFLAGS= dpkg-buildpackage --build=binary --no-sign
	@ls '$(DEBDIR)'/*_$(VERSION)_*.deb

RPMDIR ?= build/rpm
rpm:
	mkdir -p '$(RPMDIR)/SOURCES'
	tar -czf '$(RPMDIR)/SOURCES/vmlinux-proc-$(VERSION).tar.gz' $(PROGRAMS:%=--exclude=tools/%) \
		--transform 's,^,vmlinux-proc-$(VERSION)/,S' $(SOURCES)
	MAKEFLAGS= rpmbuild -ba --define "_topdir $$(realpath '$(RPMDIR)')" $(RPMFLAGS) \
		packaging/vmlinux-proc.spec
	@ls '$(RPMDIR)'/RPMS/*/*-$(VERSION)-*.rpm

PORTABLEDIR ?= build
PORTABLE = vmlinux-proc-$(VERSION)-$(shell uname -m)
portable: tools
	rm -rf '$(PORTABLEDIR)/$(PORTABLE)'
	$(MAKE) -o tools install-tools DESTDIR='$(PORTABLEDIR)/$(PORTABLE)' PREFIX= UNITDIR= GDBINITDIR=
	packaging/portable '$(PORTABLEDIR)/$(PORTABLE)'
	tar -C '$(PORTABLEDIR)' --owner=0 --group=0 --mode=go=rX --remove-files \
		-czf '$(PORTABLEDIR)/$(PORTABLE).tar.gz' $(PORTABLE)
	@ls '$(PORTABLEDIR)/$(PORTABLE).tar.gz'

INSTALL_PACKAGES := selftests/vm/install-packages vm

packages:
	@$(INSTALL_PACKAGES) check

packages-all:
	@$(INSTALL_PACKAGES) check all

demo:
	@$(INSTALL_PACKAGES)
	@selftests/vm/boot --kernel $(KERNEL) -- selftests/vm/demo

shell:
	@$(INSTALL_PACKAGES)
	@selftests/vm/boot --kernel $(KERNEL) --interactive

check-unit: packages
	@selftests/run unit

check: packages
	@selftests/run quick

check-all: packages-all
	@selftests/run all

check-kernel: packages-all
	@selftests/run own '$(patsubst ~/%,$(HOME)/%,$(FROM))' '$(value TESTS)'

fuzz: packages
	@FUZZ_SECONDS=$(FUZZ_SECONDS) selftests/run quick '^fuzz@'

bench:
	@$(INSTALL_PACKAGES) check bench
	@selftests/bench/run

lint:
	@$(INSTALL_PACKAGES) check lint
	@.ci/lint

clean:
	rm -rf build $(PROGRAMS:%=tools/%)
	rm -f *.o *.ko *.mod *.mod.c .*.o .*.cmd Module.symvers modules.order
	rm -f $(foreach folder,module common,$(folder)/*.o $(folder)/.*.cmd)

.PHONY: all help module tools install install-module install-tools install-dkms \
	uninstall uninstall-module uninstall-tools deb rpm portable packages packages-all \
	demo shell check check-unit check-all check-kernel fuzz bench lint clean
