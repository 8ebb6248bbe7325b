/* SPDX-License-Identifier: GPL-2.0-only */
/* Finds the kernel that was running among those whose pages are in a dump. */
#ifndef SOURCE_DUMP_KERNEL_H
#define SOURCE_DUMP_KERNEL_H

#include "source/dump_memory.h"
#include "source/paging.h"

struct dump_kernel {
	char *vmcoreinfo; /* to free() */
	struct paging paging;
	bool on_a_cpu; /* the registers show that a CPU runs it */
	bool not_on_a_cpu; /* they show that one runs another kernel */
};

int dump_find_kernel(struct dump_memory *memory, struct dump_kernel *kernel);

#endif
