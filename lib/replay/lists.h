/* SPDX-License-Identifier: GPL-2.0-only */
/* Looks up, by address, what the kernel says that it has hooked. */
#ifndef REPLAY_LISTS_H
#define REPLAY_LISTS_H

#include "replay/lists_by_name.h"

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
