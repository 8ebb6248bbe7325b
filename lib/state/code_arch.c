// SPDX-License-Identifier: GPL-2.0-only
#include "state/code_search.h"

const struct code_arch *code_arch_for(u16 machine)
{
	static const struct code_arch *const all[] = { &x86_code, &arm64_code };

	for (size_t i = 0; i < ARRAY_SIZE(all); i++)
		if (all[i]->paging->machine == machine)
			return all[i];
	return NULL;
}
