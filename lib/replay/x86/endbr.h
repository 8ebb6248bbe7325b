/* SPDX-License-Identifier: GPL-2.0-only */
/* Functions that nothing calls indirectly lose their ENDBR: they are "sealed". */
#ifndef REPLAY_X86_ENDBR_H
#define REPLAY_X86_ENDBR_H

#include "replay/site_table.h"

extern const struct table_kind x86_sealed_functions;

/* Does nothing unless @site holds an ENDBR. */
void x86_seal_endbr(struct check *check, struct object *object, u64 site);

#endif
