/* SPDX-License-Identifier: GPL-2.0-only */
/* The entries of .parainstructions, which kernels had up to Linux 6.7. */
#ifndef REPLAY_X86_PARAVIRT_TABLE_H
#define REPLAY_X86_PARAVIRT_TABLE_H

#include "replay/site_table.h"

struct paravirt_site {
	u64 site;
	u64 slot; /* the address of a pointer in pv_ops */
	u8 size;
};

extern const struct table_kind x86_paravirt_sites;

struct paravirt_site paravirt_site_at(const struct check *check,
				      const struct object *object,
				      const struct site_table *table,
				      size_t index);

#endif
