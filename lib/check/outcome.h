/* SPDX-License-Identifier: GPL-2.0-only */
/* What each site and gap makes of a check. Every verdict is the worst of these. */
#ifndef CHECK_OUTCOME_H
#define CHECK_OUTCOME_H

#include "replay/verdict.h"
#include "vmlinux.h"

static inline enum vmlinux_verdict outcome_of_site(const struct site *site)
{
	if (site->checked == UNCONFIRMED)
		return VMLINUX_INCOMPLETE;
	return site->mechanism == MECH_UNEXPLAINED ? VMLINUX_UNEXPLAINED :
						     VMLINUX_EXPLAINED;
}

/* No reader could close the other kinds. */
static inline enum vmlinux_verdict outcome_of_gap(const struct gap *gap)
{
	return gap->kind == GAP_FAILED || gap->kind == GAP_NO_FILE ?
		       VMLINUX_INCOMPLETE :
		       VMLINUX_EXPLAINED;
}

/* A finding wins over all that could not be checked, and that over the allow-list. */
static inline enum vmlinux_verdict worse_of(enum vmlinux_verdict a,
					    enum vmlinux_verdict b)
{
	return a && (!b || a < b) ? a : b;
}

#endif
