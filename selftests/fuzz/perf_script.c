// SPDX-License-Identifier: GPL-2.0-only
/* The reader of perf's output, and all that is made of the samples and pokes in it. */
#include "../unit/made_profile.h"
#include "fuzz.h"
#include "profile/annotation.h"
#include "profile/reports.h"
#include "profile/words.h"

static void use(struct profile *profile)
{
	annotation_list listings = {};
	struct stack_tree tree;
	u64 samples = 0;

	table_for_each(struct sample_cause, cause, &profile->causes)
		samples += cause->count.samples;
	stack_tree_of(profile, &tree);
	if (samples != profile->event->count.samples ||
	    samples != tree.root->total.samples)
		abort();
	stack_tree_free(&tree);
	vec_for_each(change, &profile->changes)
		describe_change(profile, change);
	annotate(profile, "work", &listings);
	annotations_free(&listings);
}

int LLVMFuzzerTestOneInput(const u8 *bytes, size_t size)
{
	char *text = as_text(bytes, size);
	struct recorded_events events = {};
	struct profile profile;
	FILE *evlist = as_stream(text);

	read_events(evlist, &events);
	recorded_events_free(&events);
	fclose(evlist);
	if (!make_profile(&profile, text) && profile.event)
		use(&profile);
	profile_close(&profile);
	free(text);
	return 0;
}
