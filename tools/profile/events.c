// SPDX-License-Identifier: GPL-2.0-only
#include <linux/perf_event.h>

#include "profile/events.h"
#include "util/util.h"

/* With less, the processor may name a later instruction. */
#define NO_SKID 2

/* perf leaves out what is zero. @name is " NAME: ". */
static u64 attribute(const char *attributes, const char *name)
{
	const char *at = strstr(attributes, name);

	return at ? strtoull(at + strlen(name), NULL, 0) : 0;
}

static void add_event(struct recorded_events *events, const char *line,
		      const char *attributes)
{
	u64 type = attribute(attributes, " type: ");
	u64 config = attribute(attributes, " config: ");
	bool is_software = type == PERF_TYPE_SOFTWARE;
	struct recorded_event event = {
		.is_clock = is_software && config <= PERF_COUNT_SW_TASK_CLOCK
	};

	events->have_pokes |= attribute(attributes, " text_poke: ");
	if (is_software && config == PERF_COUNT_SW_DUMMY)
		return;
	events->lack_times |= !strstr(attributes, "|TIME");
	/* A timer accepts :p, and is no more precise for it. */
	if (is_software || type == PERF_TYPE_TRACEPOINT)
		event.is_exact = !event.is_clock;
	else
		event.is_exact = attribute(attributes, " precise_ip: ") >=
				 NO_SKID;
	event.name = xasprintf("%.*s", (int)(attributes - line), line);
	vec_push(&events->all, event);
}

int read_events(FILE *evlist, struct recorded_events *events)
{
	char *line = NULL;
	size_t room = 0;

	while (getline(&line, &room, evlist) > 0)
		if (*line != '#' && strstr(line, ": ") &&
		    strstr(line, " sample_type: "))
			add_event(events, line, strstr(line, ": "));
	free(line);
	return events->all.count ? 0 : fail("perf lists no event in it");
}

size_t length_without_modifiers(const char *name)
{
	const char *colon = strrchr(name, ':');

	return colon && !colon[1 + strspn(colon + 1, "ukhIGHpPSDWeb")] ?
		       (size_t)(colon - name) :
		       strlen(name);
}

void recorded_events_free(struct recorded_events *events)
{
	vec_for_each(event, &events->all)
		free(event->name);
	vec_free(&events->all);
}
