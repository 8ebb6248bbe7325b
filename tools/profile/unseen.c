// SPDX-License-Identifier: GPL-2.0-only
/* Only an NMI samples with interrupts off, which is where the mitigations on entry and exit run. */
#include "profile/profile.h"

static bool any_is_on(const struct profile *profile, const char *globs)
{
	const char *last = NULL;

	vec_for_each(choice, &profile->run.verdict.objects.items[0]->choices) {
		if (!choice->value || choice->kind == CONTROL_CALL ||
		    choice->name == last)
			continue;
		if (matches_any(globs, last = choice->name))
			return true;
	}
	return false;
}

static bool is_blind(const struct profile *profile)
{
	const char *nmi = profile->arch->nmi_feature;

	return profile->event->by_timer ||
	       (profile->event->by_pmu && nmi && !any_is_on(profile, nmi));
}

void find_unseen(struct profile *profile)
{
	if (!profile->has_verdict || !is_blind(profile))
		return;
	for (const struct rule *rule = profile->arch->rules; rule->name; rule++)
		if (rule->masked && any_is_on(profile, rule->masked))
			vec_push(&profile->unseen, rule);
}
