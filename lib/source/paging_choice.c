// SPDX-License-Identifier: GPL-2.0-only
/* Picks the architecture whose page tables a kernel's note describes. */
#include "source/paging.h"
#include "util/memory.h"

static const struct paging_arch *const architectures[] = {
	&x86_paging,
	&arm64_paging,
};

bool paging_knows_machine(u16 machine)
{
	for (size_t i = 0; i < ARRAY_SIZE(architectures); i++)
		if (architectures[i]->machine == machine)
			return true;
	return false;
}

bool paging_init(struct paging *paging, const char *vmcoreinfo,
		 read_physical_fn *read_physical, void *context)
{
	for (size_t i = 0; i < ARRAY_SIZE(architectures); i++) {
		*paging = (struct paging){ .arch = architectures[i],
					   .read_physical = read_physical,
					   .context = context };
		if (paging->arch->describe(paging, vmcoreinfo))
			return true;
	}
	return false;
}
