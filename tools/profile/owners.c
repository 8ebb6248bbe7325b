// SPDX-License-Identifier: GPL-2.0-only
/* A cause of tracing has an owner if all the hooks that can lead to it are one owner's. */
#include "profile/profile.h"

#define PROGRAM "bpf_prog_"
#define TAG_DIGITS 16
/* The kernel cuts a program's own name, but not its symbol. */
#define LONGEST_PROGRAM_NAME 15

static bool leads_to(const struct hook *hook, const struct sample_cause *cause)
{
	const char *name = cause->key.name;

	if (!starts_with(name, PROGRAM))
		return matches_any(cause->rule->hooks, hook->kind);
	name += strnlen(name, strlen(PROGRAM) + TAG_DIGITS + 1);
	return hook->program &&
	       !strncmp(name, hook->handler, LONGEST_PROGRAM_NAME);
}

/* The kernel's own hooks only serve the others. */
static const char *only_owner(struct profile *profile,
			      const struct sample_cause *cause)
{
	const char *only = NULL;

	vec_for_each(hook, &profile->run.verdict.hooks) {
		const struct owner *owner = first_owner(hook);
		const char *name;
		char *text;

		if (owner->kind == OWNER_KERNEL || !leads_to(hook, cause))
			continue;
		text = describe_owner(owner);
		name = table_text(&profile->texts, text);
		free(text);
		if (owner->kind == OWNER_UNKNOWN || (only && only != name))
			return NULL;
		only = name;
	}
	return only;
}

void find_owners(struct profile *profile)
{
	table_for_each(struct sample_cause, cause, &profile->causes)
		if (profile->has_verdict && cause->key.group == GROUP_TRACING)
			cause->owner = only_owner(profile, cause);
}
