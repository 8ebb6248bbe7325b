/* SPDX-License-Identifier: GPL-2.0-only */
/* Variables that the kernel writes into instructions once, at boot. */
#ifndef REPLAY_RUNTIME_CONST_H
#define REPLAY_RUNTIME_CONST_H

#include "replay/check.h"

#define RUNTIME_CONST_MAX_SITE 16

/* How an architecture's instructions hold one kind of value. */
struct runtime_const_kind {
	const char *name; /* NULL ends a list */
	u32 variable_size;
	u32 site_size;
	u64 (*get)(const u8 *site, u32 size);
	void (*put)(u8 *site, u64 value, u32 size);
};

int replay_runtime_consts(struct check *check, struct object *object,
			  const struct runtime_const_kind *kinds);

#endif
