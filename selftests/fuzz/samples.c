// SPDX-License-Identifier: GPL-2.0-only
/* perf's records behind a sound header, and all that is made of their samples and pokes. */
#include "../unit/made_profile.h"
#include "fuzz.h"
#include "profile/annotation.h"
#include "profile/reports.h"
#include "profile/words.h"

static void use(struct profile *profile)
{
	annotation_list listings = {};
	struct stack_list stacks = stacks_of(profile, NULL, true);
	u64 samples = 0, stacked = 0;

	table_for_each(struct sample_cause, cause, &profile->causes)
		samples += cause->count.samples;
	vec_for_each(line, &stacks.lines)
		stacked += line->counts->samples;
	if (samples != profile->event->count.samples || samples != stacked)
		abort();
	stack_list_free(&stacks);
	vec_for_each(change, &profile->changes)
		describe_change(profile, change);
	annotate(profile, "work", &listings);
	annotations_free(&listings);
}

int LLVMFuzzerTestOneInput(const u8 *bytes, size_t size)
{
	struct profile profile;

	start_profile(&profile);
	start_recording();
	put_bytes(bytes, size);
	if (!read_profile(&profile, made_recording(),
			  (struct profile_options){}))
		use(&profile);
	profile_close(&profile);
	return 0;
}
