// SPDX-License-Identifier: GPL-2.0-only
/* Frees a profile, whether it was opened for a report or only to gather its user code. */
#include "output/source.h"
#include "profile/profile.h"
#include "profile/record.h"

void profile_close(struct profile *profile)
{
	struct item_table *tables[] = { &profile->texts,  &profile->bins,
					&profile->causes, &profile->functions,
					&profile->sites,  &profile->stacks };

	for (size_t i = 0; i < ARRAY_SIZE(tables); i++)
		table_free(tables[i]);
	vec_for_each(warning, &profile->warnings)
		free(*warning);
	vec_free(&profile->warnings);
	vec_free(&profile->changes);
	vec_free(&profile->moment_times);
	vec_free(&profile->unseen);
	patches_close(&profile->patches);
	user_code_free(&profile->user);
	recorded_events_free(&profile->events);
	sources_free(profile->sources);
	verification_free(&profile->run);
	code_close(&profile->code);
	tasks_free(&profile->tasks);
	perf_file_close(&profile->file);
	if (profile->scratch)
		remove_tree(profile->scratch);
	free(profile->scratch);
	free(profile->path);
}
