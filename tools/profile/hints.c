// SPDX-License-Identifier: GPL-2.0-only
/* These say what an option would do. Whether that is wise depends on who shares the machine. */
#include "profile/rules.h"

static const struct {
	const char *cause; /* NULL: any that has the option */
	const char *option; /* how the rule's begins */
	const char *hint;
} hints[] = {
	{ NULL, "retbleed=,",
	  "off with retbleed=off and spec_rstack_overflow=off; loses the guard against Retbleed and SRSO" },
	{ NULL, "retbleed=",
	  "off with retbleed=off; loses the guard against Retbleed" },
	{ NULL, "spec_rstack_overflow=",
	  "off with spec_rstack_overflow=off; loses the guard against SRSO" },
	{ NULL, "spectre_v2=",
	  "off with spectre_v2=off; loses the guard against Spectre v2" },
	{ "IBPB", "spectre_v2_user=",
	  "off with spectre_v2_user=off, retbleed=off and vmscape=off; loses the barrier between tasks" },
	{ NULL, "spectre_v2_user=",
	  "off with spectre_v2_user=off and spec_store_bypass_disable=off; loses Spectre guards between tasks" },
	{ NULL, "spectre_bhi=",
	  "off with spectre_bhi=off; loses the guard against BHI" },
	{ NULL, "indirect_target_selection=",
	  "off with indirect_target_selection=off; loses the guard against ITS" },
	{ NULL, "pti=", "off with pti=off; loses the guard against Meltdown" },
	{ NULL, "kpti=",
	  "off with kpti=0; loses the guard against Meltdown, and KASLR's cover" },
	{ NULL, "mds=",
	  "off with mds=, tsx_async_abort=, mmio_stale_data=, reg_file_data_sampling= and tsa= all off; CPU buffers then leak" },
	{ NULL, "l1tf=",
	  "off with l1tf=off and without l1d_flush=on; guests can then read the L1 cache" },
	{ NULL, "nospectre_v1",
	  "off with nospectre_v1; loses the guard against Spectre v1 on entry" },
	{ NULL, "nospectre_v2",
	  "off with nospectre_v2; loses the guard against Spectre v2" },
	{ NULL, "nospectre_bhb",
	  "off with nospectre_bhb; loses the guard against Spectre-BHB" },
	{ NULL, "ssbd=",
	  "off with ssbd=force-off; loses the guard against Spectre v4" },
	{ NULL, "clearcpuid=smap",
	  "off with clearcpuid=smap; the kernel can then touch user memory by mistake" },
	{ NULL,
	  "cfi=", "off with cfi=off; loses the checks of indirect calls" },
	{ NULL, "arm64.nopauth",
	  "off with arm64.nopauth; loses signed return addresses" },
	{ NULL, "hardened_usercopy=",
	  "off with hardened_usercopy=off; loses the bounds checks of user copies" },
	{ NULL, "randomize_kstack_offset=",
	  "off with randomize_kstack_offset=off; stacks become predictable" },
	{ NULL, "init_on_alloc=",
	  "off with init_on_alloc=0; new memory can then hold old secrets" },
	{ NULL, "init_on_free=",
	  "off with init_on_free=0; freed memory then keeps its secrets" },
	{ NULL, "nopvspin",
	  "off with nopvspin; a CPU may then spin on one that is descheduled" },
};

const char *hint_for(const char *name, const char *option)
{
	for (size_t i = 0; option && i < ARRAY_SIZE(hints); i++)
		if (starts_with(option, hints[i].option) &&
		    (!hints[i].cause || !strcmp(hints[i].cause, name)))
			return hints[i].hint;
	return NULL;
}
