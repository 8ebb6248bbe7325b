/* SPDX-License-Identifier: GPL-2.0-only */
/* What the kernel found its CPUs to have. The numbers differ from build to build. */
#ifndef REPLAY_ARM64_CAPABILITIES_H
#define REPLAY_ARM64_CAPABILITIES_H

#include "replay/check.h"

#define MAX_CAPABILITIES 512

struct capability {
	const char *name;
	bool decided;
	bool present;
	enum checked checked;
};

/* All zero is a set of which nothing is known, with no kernel to ask. */
struct capabilities {
	struct state *state;
	u64 system_bits; /* the address of the bitmap of those that all CPUs have */
	u64 boot_bits; /* and of those that the first CPU decided alone */
	bool before_6_1; /* none stands for "always", and a callback needs none */
	struct capability all[MAX_CAPABILITIES];
};

/* Finds the bitmaps, and the names that the kernel has for them. */
void arm64_find_capabilities(struct check *check,
			     struct capabilities *capabilities);
/* @bits is one of the two bitmaps. */
bool arm64_read_capability(const struct capabilities *capabilities, u64 bits,
			   u32 number, bool *present);
/* Whether erratum 843419 is worked around. Call it once the capabilities are decided. */
bool arm64_avoids_adrp(const struct capabilities *capabilities);

#endif
