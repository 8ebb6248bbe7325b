/* SPDX-License-Identifier: GPL-2.0-only */
/* Holds a verdict's hooks and foreign modules against an allow-list. */
#ifndef CHECK_POLICY_H
#define CHECK_POLICY_H

#include "check/allow_list.h"
#include "replay/verdict.h"

/* A hook or a module that is not allowed. */
struct refusal {
	const struct attachment *hook; /* one of these two is NULL */
	const struct taint *module;
	const struct owner *owner; /* of a hook: the first that is not allowed */
	VEC(char *) rules; /* the lines that would allow it; at least one */
};

typedef VEC(struct refusal) refusal_list;

/* Why the verdict cannot be held against any list, or NULL. */
const char *policy_obstacle(const struct verdict *verdict);
refusal_list find_refusals(const struct verdict *verdict,
			   const struct allow_list *list);
void refusals_free(refusal_list *refusals);

/* Out of tree or unsigned: "in tree" is only the module's own word. */
bool is_foreign(const struct taint *module);

#endif
