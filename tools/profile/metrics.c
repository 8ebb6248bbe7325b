// SPDX-License-Identifier: GPL-2.0-only
#include <time.h>

#include "output/printers.h"
#include "profile/reports.h"

struct series {
	struct {
		u64 group;
		const char *cause;
		const char *owner;
	} key;
	struct count count;
};

/* A PID, or the number of a trampoline, would start a new series each time. */
static const char *lasting(struct item_table *texts, const char *name)
{
	const char *const numbered = "bpf_trampoline";
	char *text = xasprintf("%.*s",
			       (int)(starts_with(name, numbered) ?
					     strlen(numbered) :
					     strcspn(name, "[")),
			       name);

	name = table_text(texts, text);
	free(text);
	return name;
}

static void print_shares(FILE *out, const struct profile *profile)
{
	struct item_table all = {}, texts = {};

	table_for_each(struct sample_cause, cause, &profile->causes)
		if (cause->count.samples)
			count_add(
				&table_item(&all, struct series,
					    cause->key.group,
					    lasting(&texts, cause->key.name),
					    lasting(&texts, cause->owner ?: ""))
					 ->count,
				cause->count);
	begin_gauge(out, "profile_share",
		    "The share of the samples, from 0 to 1.");
	table_for_each(struct series, series, &all) {
		print_metric_name(out, "profile_share",
				  (const char *const[]){
					  "group",
					  group_names[series->key.group],
					  "cause", series->key.cause, "owner",
					  series->key.owner, NULL });
		fprintf(out, "%.6f\n", share_of(profile, series->count));
	}
	table_free(&all);
	table_free(&texts);
}

void print_profile_metrics(FILE *out, const struct profile *profile)
{
	print_gauge(out, "profile_timestamp_seconds", time(NULL),
		    "When the profile was reported.");
	print_gauge(out, "profile_samples", profile->event->count.samples,
		    "How many samples the shares rest on.");
	print_shares(out, profile);
	begin_gauge(
		out, "profile_unseen",
		"1 for each mitigation that is on, and that the event cannot sample.");
	vec_for_each(rule, &profile->unseen) {
		print_metric_name(out, "profile_unseen",
				  (const char *const[]){ "cause", (*rule)->name,
							 NULL });
		fputs("1\n", out);
	}
}

int save_profile_metrics(const char *path, const struct profile *profile)
{
	char *text = NULL;
	size_t size;
	FILE *memory = open_memstream(&text, &size);
	int result;

	if (memory)
		print_profile_metrics(memory, profile);
	result = !memory || fclose(memory) ?
			 fail("%m") :
			 write_metrics_file(path, text, size, NULL, 0);
	free(text);
	return result ?
		       fail("cannot write the metrics to %s: %s. Name another file.",
			    path, last_error()) :
		       0;
}
