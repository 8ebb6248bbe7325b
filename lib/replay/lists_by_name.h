/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Turns the lists that the kernel prints into records with addresses. Names
 * repeat, so the live bytes choose among namesakes: never more than the list has.
 */
#ifndef REPLAY_LISTS_BY_NAME_H
#define REPLAY_LISTS_BY_NAME_H

#include "replay/check.h"

/* A function's ftrace site, as it is live. */
struct entry_view {
	u64 site; /* 0 if it has none */
	bool on;
	u64 target;
	u64 ops;
};

typedef VEC(u64) entry_list;

/* Only needed to find the sites, where the list has names for addresses. */
struct entry_reader {
	/* Adds the entry of each function that has a site, to free. */
	int (*list)(const struct check *check, const struct object *object,
		    entry_list *entries);
	struct entry_view (*view)(const struct object *object, u64 entry);
};

/* Each cuts @text up, and returns its records by address. */
struct blob resolve_traced_sites(struct check *check, char *text,
				 const struct entry_reader *reader);
struct blob resolve_probes(struct check *check, char *text);
struct blob resolve_livepatches(struct check *check, char *text);

#endif
