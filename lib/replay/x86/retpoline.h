/* SPDX-License-Identifier: GPL-2.0-only */
/* The table of indirect branches. Each also ends a CFI check, if there are any. */
#ifndef REPLAY_X86_RETPOLINE_H
#define REPLAY_X86_RETPOLINE_H

#include "replay/site_table.h"

extern const struct table_kind x86_retpoline_sites;

/* Writes the branch at @site as paranoid FineIBT aims it at an ITS thunk. */
void x86_make_paranoid_its_branch(struct check *check,
				  const struct object *object, u64 site,
				  u8 *code, struct cause *cause);

#endif
