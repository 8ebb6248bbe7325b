/* SPDX-License-Identifier: GPL-2.0-only */
/* What a module can link to. Other symbols will not do: their names repeat. */
#ifndef REPLAY_EXPORTS_H
#define REPLAY_EXPORTS_H

#include "replay/check.h"

/* Add them all, the kernel's after its relocation, before any look-up. */
int add_kernel_exports(struct check *check);
void add_export(struct check *check, const char *name, u64 address);
bool find_export(struct check *check, const char *name, u64 *address);
void free_exports(struct check *check);

#endif
