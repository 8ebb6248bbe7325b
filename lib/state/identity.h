/* SPDX-License-Identifier: GPL-2.0-only */
/* Which machine and which boot a kernel is, and how its modules have tainted it. */
#ifndef STATE_IDENTITY_H
#define STATE_IDENTITY_H

#include "state/state.h"

/* Each returns a string to free(), or NULL if the source does not tell. */
char *read_host_name(struct state *state);
char *read_boot_id(struct state *state);
/* Letters, as in /proc/modules; empty for a module that taints nothing. */
char *read_module_taint(struct state *state, const char *module);

#endif
