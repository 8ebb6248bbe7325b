/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A module's stubs, for targets that a branch cannot reach.
 *
 * A Cortex-A53 can get an ADRP wrong in the last two words of a page (erratum
 * 843419). @avoid_adrp says that the kernel works around that.
 */
#ifndef REPLAY_ARM64_PLT_H
#define REPLAY_ARM64_PLT_H

#include "replay/arm64/insn.h"
#include "replay/module_image.h"

#define STUB_SIZE 12

static inline bool is_risky_for_adrp(u64 address)
{
	return address % A64_PAGE >= A64_PAGE - 2 * A64_SIZE;
}

/* Makes the sections for stubs as large as the kernel does. */
void arm64_size_module(struct check *check, struct module_image *image,
		       bool avoid_adrp);
/* These two return the stub's address, or 0 if there is no room. */
u64 arm64_far_branch(struct check *check, struct module_image *image,
		     u64 target, bool avoid_adrp);
u64 arm64_adrp_veneer(struct module_image *image, u64 place, u64 page);
void arm64_write_stub(struct object *object, u64 stub, u64 target,
		      const char *detail);

#endif
