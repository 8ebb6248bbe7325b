// SPDX-License-Identifier: GPL-2.0-only
#include <inttypes.h>

#include "profile/reports.h"
#include "util/util.h"

#define SHOWN_SITES 8
#define SHOWN_OTHER_SITES 4
#define SHOWN_CHANGES 10
#define SHOWN_CAUSES 16
#define NAME_WIDTH 26

static void print_causes(FILE *out, struct profile *profile,
			 enum cause_group group)
{
	size_t count = 0;

	table_for_each(struct sample_cause, cause, &profile->causes)
		if (cause->key.group == group && cause->count.samples &&
		    strcmp(cause->key.name, group_names[group]) != 0 &&
		    count++ < SHOWN_CAUSES)
			say(out, PLAIN, "  %-*s %5.1f%%%s", NAME_WIDTH,
			    cause->key.name, percent_of(profile, cause->count),
			    cause->option ? profile_text(profile, "   (%s)",
							 cause->option) :
					    "");
	if (count > SHOWN_CAUSES)
		say(out, FAINT, "  and %zu smaller; --json lists all",
		    count - SHOWN_CAUSES);
}

/* That these two cost nothing is an answer too. */
static void print_groups(FILE *out, struct profile *profile)
{
	for (int group = 0; group < NR_GROUPS; group++) {
		if (!profile->groups[group].samples &&
		    group != GROUP_MITIGATION && group != GROUP_TRACING)
			continue;
		say(out, BOLD, "%-*s %5.1f%%", NAME_WIDTH + 2,
		    group_names[group],
		    percent_of(profile, profile->groups[group]));
		print_causes(out, profile, group);
	}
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

static void print_sites(FILE *out, struct profile *profile, bool costly)
{
	size_t shown = 0;

	table_for_each(struct site_count, site, &profile->sites) {
		if ((site->key.cause->key.group < GROUP_KERNEL) != costly ||
		    !strcmp(site->key.cause->key.name, interrupts_off.name))
			continue;
		if (!shown) {
			fputc('\n', out);
			say(out, BOLD,
			    costly ?
				    "Hottest sites of those causes" :
				    "Hottest other patch sites, which are ordinary code");
		}
		print_site(out, profile, site);
		if (++shown == (costly ? SHOWN_SITES : SHOWN_OTHER_SITES))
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

static void print_notes(FILE *out, const struct profile *profile)
{
	fputc('\n', out);
	vec_for_each(event, &profile->events.all)
		if (event != profile->event && event->count.samples)
			say(out, PLAIN,
			    "It also has %" PRIu64
			    " samples of %s: -e %s reports those.",
			    event->count.samples, event->name, event->name);
	if (!profile->events.have_pokes)
		say(out, FAINT,
		    "perf recorded no text pokes, so all samples are judged by the code as it was saved.");
	if (profile->event->is_clock)
		say(out, FAINT,
		    "A timer cannot sample with interrupts off, as in the mitigations on entry and exit; cycles can.");
	say(out, FAINT,
	    "A share is what fell in a cause's own instructions. What it costs elsewhere, such as cache misses");
	say(out, FAINT,
	    "after a flush, shows only beside a profile without it: see --against.");
}

void print_profile(FILE *out, struct profile *profile)
{
	print_heading(out, profile);
	fputc('\n', out);
	print_groups(out, profile);
	print_sites(out, profile, true);
	print_sites(out, profile, false);
	print_changes(out, profile);
	print_notes(out, profile);
}
