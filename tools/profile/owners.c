// SPDX-License-Identifier: GPL-2.0-only
/* A cause of tracing has an owner if all the hooks that can lead to it are one owner's. */
#include "profile/profile.h"

#define PROGRAM "bpf_prog_"
#define TAG_DIGITS 16
/* The kernel cuts a program's own name, but not its symbol. */
#define LONGEST_PROGRAM_NAME 15

static bool leads_to(const struct patches *patches,
		     const struct digest_hook *hook,
		     const struct sample_cause *cause)
{
	const char *name = cause->key.name;

	if (!starts_with(name, PROGRAM))
		return matches_any(cause->rule->hooks,
				   patches_text(patches, hook->kind));
	name += strnlen(name, strlen(PROGRAM) + TAG_DIGITS + 1);
	return hook->program &&
	       !strncmp(name, patches_text(patches, hook->handler),
			LONGEST_PROGRAM_NAME);
}

static const char *only_owner(const struct profile *profile,
			      const struct sample_cause *cause)
{
	const struct patches *patches = &profile->patches;
	u32 only = 0;

	vec_for_each(hook, &patches->hooks) {
		if (!leads_to(patches, hook, cause))
			continue;
		if (!hook->owner || (only && only != hook->owner))
			return NULL;
		only = hook->owner;
	}
	return packet_text(&patches->packet, only);
}

void find_owners(struct profile *profile)
{
	table_for_each(struct sample_cause, cause, &profile->causes)
		if (cause->key.group == GROUP_TRACING)
			cause->owner = only_owner(profile, cause);
}
