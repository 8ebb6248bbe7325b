/* SPDX-License-Identifier: GPL-2.0-only */
/* The memory that the kernel's own lists say is code. */
#ifndef STATE_CODE_CLAIMS_H
#define STATE_CODE_CLAIMS_H

#include "state/code_map.h"

/* The unit of a BPF pack. It is a macro, which BTF does not have. */
#define PACK_CHUNK 64

struct claims {
	code_map named;
	code_map stubs; /* within their pages, which are among the named */
	/* The blocks that BPF programs share, and the parts of them that are in use. */
	code_map packs;
	code_map packed;
	bool module_in_transit;
};

struct claims read_claims(struct walk *walk, u64 page_size);
void claims_free(struct claims *claims);

#endif
