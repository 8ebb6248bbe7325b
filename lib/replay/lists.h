/* SPDX-License-Identifier: GPL-2.0-only */
/* Looks up, by address, what the kernel says that it has hooked. */
#ifndef REPLAY_LISTS_H
#define REPLAY_LISTS_H

#include "replay/check.h"

/*
 * lists_by_name.c
 *
 * Turns the lists that the kernel prints into records with addresses. Names
 * repeat, so the live bytes choose among duplicate symbols: never more than the list has.
 */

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

/* lists.c */

enum list_quality {
	LIST_UNKNOWN,
	LIST_BY_NAME,
	LIST_BY_ADDRESS,
};

enum list_quality tracing_quality(struct check *check,
				  const struct entry_reader *reader);
/* The first site that is on from @address on, or NULL. Ask for the quality first. */
const struct traced_site *next_traced_site(struct check *check, u64 address);

bool probes_are_known(struct check *check);
/* An armed one if there is any. NULL if there is none, or no list. */
const struct probe *probe_at(struct check *check, u64 address);

const struct generated_code *generated_code_at(struct check *check,
					       u64 address);

bool livepatches_are_known(struct check *check);
/* The one behind @after (NULL: the first), or NULL. */
const struct livepatch *next_livepatch(struct check *check,
				       const struct livepatch *after);

/* Call with state_refresh(), and at the end. */
void forget_lists(struct check *check);

#endif
