/* SPDX-License-Identifier: GPL-2.0-only */
/* Learns from a kernel's plain memory what the module would have told of it. */
#ifndef SOURCE_RAW_MEMORY_H
#define SOURCE_RAW_MEMORY_H

#include "source/live.h"

enum {
	HYP_TEXT,
	HYP_RODATA,
	HYP_DATA,
	HYP_BSS,
	NR_HYP_PARTS
};

/* Under arm64's protected KVM, a read of these pages crashes the machine. */
struct hypervisor {
	struct vp_range parts[NR_HYP_PARTS];
};

bool touches_hypervisor(const struct hypervisor *hypervisor, u64 address,
			size_t size);

/* Needs @live's ops and VMCOREINFO, and fills in the rest. */
int identify_raw_memory(struct live *live, struct hypervisor *hypervisor);

#endif
