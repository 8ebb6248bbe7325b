/* SPDX-License-Identifier: GPL-2.0-only */
/* Parses the lists of state_lists.h. Each parser cuts its text up, and points into it. */
#ifndef STATE_PRINTED_LISTS_H
#define STATE_PRINTED_LISTS_H

#include "util/memory.h"

/* A place as the kernel prints it. Names repeat, so this may mean several. */
struct printed_place {
	const char *name; /* NULL: just @offset, which is then an address, or 0 */
	const char *module; /* NULL: the kernel, or generated code */
	u64 offset;
};

struct printed_site {
	const char *name; /* of the function */
	const char *module;
	u32 users;
	bool saves_registers;
	bool by_jump;
	struct printed_place trampoline, direct, ops, callback;
};

struct printed_probe {
	u64 address; /* 0 under kptr_restrict=2 */
	struct printed_place place;
	u64 flags; /* PROBE_* */
};

struct printed_patch {
	const char *patch;
	const char *object;
	const char *function;
	unsigned long
		position; /* among its namesakes, from 1; 0 if it has none */
};

typedef VEC(struct printed_site) printed_sites;
typedef VEC(struct printed_probe) printed_probes;
typedef VEC(struct printed_patch) printed_patches;

/* Lines that they do not understand are left out. */
printed_sites parse_enabled_functions(char *text);
printed_probes parse_kprobes(char *text);
printed_patches parse_livepatches(char *text);

static inline bool is_printed(const struct printed_place *place)
{
	return place->name || place->offset;
}

#endif
