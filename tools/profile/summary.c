// SPDX-License-Identifier: GPL-2.0-only
#include <inttypes.h>

#include "profile/reports.h"
#include "util/util.h"

#define SHOWN_SITES 8
#define SHOWN_FUNCTIONS 12
#define SHOWN_CHANGES 10
#define SHOWN_CAUSES 16
#define NAME_WIDTH 28
#define SHARE_WIDTH 25
#define LONGEST_RUN_LIST 200

static bool is_overhead(const struct sample_cause *cause)
{
	return cause->key.group < GROUP_PARAVIRT && cause->count.samples;
}

static const char *list_unseen(struct profile *profile)
{
	const char *list = "";

	vec_for_each(rule, &profile->unseen)
		list = profile_text(profile, "%s%s%s", list, *list ? ", " : "",
				    (*rule)->name);
	return list;
}

static void print_answer(FILE *out, struct profile *profile)
{
	const struct sample_cause *largest = NULL;
	struct doubts doubts = {};
	struct count sum = {};
	const char *share;

	for (int group = 0; group < GROUP_PARAVIRT; group++) {
		count_add(&sum, profile->groups[group]);
		doubts.own += profile->group_doubts[group].own;
		doubts.others += profile->group_doubts[group].others;
	}
	table_for_each(struct sample_cause, cause, &profile->causes)
		if (!largest && is_overhead(cause))
			largest = cause;
	share = share_text(profile, sum, doubts);
	say(out, BOLD, "Mitigations, hardening and tracing take %s%s%s%s%s.",
	    share + strspn(share, " "), largest ? ", led by " : "",
	    largest ? largest->owner ?: largest->key.name : "",
	    profile->unseen.count ? ", plus what this event cannot see: " : "",
	    list_unseen(profile));
}

static void print_row(FILE *out, int indent, const char *name,
		      const char *share, const char *hint)
{
	say(out, indent ? PLAIN : BOLD, "%*s%-*s %-*s%s", indent, "",
	    NAME_WIDTH - indent, name, hint ? SHARE_WIDTH : 0, share,
	    hint ?: "");
}

/* Those of the group that have that owner, or none. */
static void print_causes(FILE *out, struct profile *profile,
			 enum cause_group group, const char *owner)
{
	size_t count = 0;

	table_for_each(struct sample_cause, cause, &profile->causes)
		if (cause->key.group == group && cause->owner == owner &&
		    cause->count.samples &&
		    strcmp(cause->key.name, group_names[group]) != 0 &&
		    count++ < SHOWN_CAUSES)
			print_row(out, owner ? 4 : 2, cause->key.name,
				  share_text(profile, cause->count,
					     cause->doubts),
				  hint_for(cause->key.name, cause->option));
	if (count > SHOWN_CAUSES)
		say(out, FAINT, "  and %zu smaller; --json lists all",
		    count - SHOWN_CAUSES);
}

struct owner_count {
	struct {
		const char *name;
	} key;
	struct count count;
};

static int compare_owners(const void *left, const void *right)
{
	return compare_u64((*(struct owner_count *const *)right)->count.weight,
			   (*(struct owner_count *const *)left)->count.weight);
}

static void print_owners(FILE *out, struct profile *profile)
{
	struct item_table owners = {};

	table_for_each(struct sample_cause, cause, &profile->causes)
		if (cause->owner && cause->count.samples)
			count_add(&table_item(&owners, struct owner_count,
					      cause->owner)
					   ->count,
				  cause->count);
	vec_sort(&owners.all, compare_owners);
	table_for_each(struct owner_count, owner, &owners) {
		print_row(out, 2, owner->key.name,
			  share_text(profile, owner->count, (struct doubts){}),
			  NULL);
		print_causes(out, profile, GROUP_TRACING, owner->key.name);
	}
	table_free(&owners);
}

/* That mitigations or tracing cost nothing is an answer too. */
static void print_group(FILE *out, struct profile *profile,
			enum cause_group group)
{
	if (!profile->groups[group].samples && group != GROUP_MITIGATION &&
	    group != GROUP_TRACING)
		return;
	print_row(out, 0, group_names[group],
		  share_text(profile, profile->groups[group],
			     profile->group_doubts[group]),
		  NULL);
	if (group == GROUP_TRACING)
		print_owners(out, profile);
	print_causes(out, profile, group, NULL);
	vec_for_each(rule, &profile->unseen)
		if ((*rule)->group == group)
			print_row(out, 2, (*rule)->name, "on, but unseen",
				  hint_for((*rule)->name, (*rule)->option));
}

static void print_functions(FILE *out, struct profile *profile)
{
	size_t shown = 0;

	fputc('\n', out);
	say(out, BOLD, "Hottest functions");
	table_for_each(struct function_count, function, &profile->functions)
		if (shown++ < SHOWN_FUNCTIONS)
			say(out, PLAIN, "%-*s%s%s", SHARE_WIDTH,
			    share_text(profile, function->count,
				       (struct doubts){}),
			    function->key.name,
			    function->key.module && *function->key.name != '[' ?
				    profile_text(profile, " [%s]",
						 function->key.module) :
				    "");
}

static void print_site(FILE *out, struct profile *profile,
		       const struct site_count *site)
{
	struct source_line line;

	say(out, PLAIN, "%5.1f%%  %-38s %s: %s",
	    percent_of(profile, site->count),
	    place_name(profile, site->key.routine, site->key.address),
	    site->key.mechanism, site->key.detail);
	if (find_profile_source(profile, site->key.routine, site->key.address,
				&line))
		say(out, FAINT, "%10s%s:%d%s%s", "", line.file, line.line,
		    *line.text ? ": " : "", line.text);
}

static void print_sites(FILE *out, struct profile *profile)
{
	size_t shown = 0;

	table_for_each(struct site_count, site, &profile->sites) {
		if (site->key.cause->key.group >= GROUP_KERNEL)
			continue;
		if (!shown) {
			fputc('\n', out);
			say(out, BOLD, "Hottest sites of those causes");
		}
		print_site(out, profile, site);
		if (++shown == SHOWN_SITES)
			return;
	}
}

static void print_changes(FILE *out, struct profile *profile)
{
	if (!profile->changes.count)
		return;
	fputc('\n', out);
	say(out, BOLD,
	    "Changes during the recording; each sample is judged by the code of its own time");
	for (size_t i = 0; i < min_u64(profile->changes.count, SHOWN_CHANGES);
	     i++) {
		const struct code_change *change = &profile->changes.items[i];
		char *sites = count_of(change->pokes, "site");
		/* perf writes ":TID" for a task that it was not following. */
		const char *comm = *change->comm == ':' ? "task" : change->comm;

		say(out, PLAIN, "%12.6f s  %s (%d) patched %s, %s %s",
		    seconds_of(change->time), comm, change->tid, sites,
		    change->pokes > 1 ? "first" : "at",
		    describe_change(profile, change));
		free(sites);
	}
	if (profile->changes.count > SHOWN_CHANGES)
		say(out, FAINT, "and %zu later; --json lists all",
		    profile->changes.count - SHOWN_CHANGES);
}

static void print_user_notes(FILE *out, const struct profile *profile)
{
	u64 uncaught = 0, unnamed = 0;

	table_for_each(struct function_count, function, &profile->functions) {
		uncaught += function->uncaught;
		if (!strcmp(function->key.name, UNNAMED_JIT))
			unnamed += function->count.samples;
	}
	if (uncaught)
		say(out, PLAIN,
		    "%" PRIu64
		    " samples are in user functions whose code of that time was not caught.",
		    uncaught);
	if (unnamed)
		say(out, PLAIN,
		    "%" PRIu64
		    " samples are in JIT code that no perf map or jitdump names for that time; man vmlinux-profile says how to get one.",
		    unnamed);
}

static void print_notes(FILE *out, const struct profile *profile)
{
	fputc('\n', out);
	vec_for_each(event, &profile->events.all)
		if (event != profile->event && event->count.samples)
			say(out, PLAIN,
			    "It also has %" PRIu64
			    " samples of %s: -e %s reports those.",
			    event->count.samples, event->name, event->name);
	print_user_notes(out, profile);
	if (!profile->events.have_pokes)
		say(out, FAINT,
		    "perf recorded no text pokes, so all samples are judged by the code as it was saved.");
	if (profile->unseen.count)
		say(out, FAINT,
		    "What is unseen runs with interrupts off. Its time shows as that, or as user.");
	say(out, FAINT,
	    "A range has 95%% of sampling error, and the samples whose instruction is in doubt.");
	say(out, FAINT,
	    "What a cause costs elsewhere, such as cache misses after a flush, shows only with --against.");
}

static void print_parts(FILE *out, struct profile *profile)
{
	const char *times = "";

	vec_for_each(counter, &profile->events.counters)
		if (counter->core && counter->event == profile->event)
			say(out, PLAIN, "%5.1f%% on %s",
			    percent_of(profile, counter->count), counter->core);
	vec_for_each(run, &profile->tasks.runs)
		if (run->end && strlen(times) < LONGEST_RUN_LIST)
			times = profile_text(profile, "%s %.3f", times,
					     (double)(run->end - run->start) /
						     SECOND);
	if (*times)
		say(out, PLAIN, "%zu runs, in seconds:%s",
		    profile->tasks.runs.count, times);
}

void print_profile(FILE *out, struct profile *profile)
{
	print_answer(out, profile);
	print_heading(out, profile);
	print_parts(out, profile);
	fputc('\n', out);
	for (int group = 0; group < NR_GROUPS; group++)
		print_group(out, profile, group);
	print_functions(out, profile);
	print_sites(out, profile);
	print_changes(out, profile);
	print_notes(out, profile);
}
