# SPDX-License-Identifier: GPL-2.0-only
obj-m := vmlinux_proc.o
vmlinux_proc-y := main.o elf_synth.o file_size.o ksyms.o ksyms_elf.o modules.o \
	perm_console.o regions.o view.o vmcoreinfo.o

ccflags-y := -D'pr_fmt(fmt)=KBUILD_MODNAME ": " fmt'
CFLAGS_main.o := -DVERSION='"$(shell cat $(src)/VERSION)"'
