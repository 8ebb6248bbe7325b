/* SPDX-License-Identifier: GPL-2.0-only */
/* Alternatives whose replacement a function of the kernel, a callback, computes. */
#ifndef REPLAY_ARM64_CALLBACK_H
#define REPLAY_ARM64_CALLBACK_H

#include "replay/check.h"

/* Our model of a callback. It computes from one value, which all its sites share. */
struct callback {
	const char *name;
	u32 words; /* the length of a site; 0: any */
	/* Gets the value from the kernel's variables. NULL if none holds it. */
	bool (*read)(struct check *check, u64 *value);
	/* Gets the value from one live site. NULL if the callback needs no value. */
	u64 (*guess)(const u32 *live, const u32 *old);
	/* Rewrites the original instructions in @code. */
	void (*make)(u32 *code, u32 words, u64 value);
	/* The bits of a site's own address that are added to a value other than 0. */
	u64 site_bits;
};

/* NULL if we have no model of that function. */
const struct callback *arm64_callback_at(const struct check *check,
					 u64 function, u32 size);

#endif
