// SPDX-License-Identifier: GPL-2.0-only
/* Only an NMI samples with interrupts off, which is where the mitigations on entry and exit run. */
#include "profile/profile.h"

static bool is_blind(const struct profile *profile)
{
	const char *nmi = profile->arch->nmi_feature;

	return profile->event->by_timer || (profile->event->by_pmu && nmi &&
					    !any_is_on(&profile->patches, nmi));
}

void find_unseen(struct profile *profile)
{
	if (!is_blind(profile))
		return;
	for (const struct rule *rule = profile->arch->rules; rule->name; rule++)
		if (rule->masked && any_is_on(&profile->patches, rule->masked))
			vec_push(&profile->unseen, rule);
}
