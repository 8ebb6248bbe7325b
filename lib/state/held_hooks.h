/* SPDX-License-Identifier: GPL-2.0-only */
/* Reads LIST_HOOKS and LIST_HOLDERS so that they fit each other. */
#ifndef STATE_HELD_HOOKS_H
#define STATE_HELD_HOOKS_H

#include "state/state.h"

/* The holders, or NULL if no hook has any use for them. May renew LIST_HOOKS. */
const struct blob *find_holders(struct state *state);

#endif
