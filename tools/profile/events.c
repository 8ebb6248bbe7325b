// SPDX-License-Identifier: GPL-2.0-only
#include "profile/events.h"

/* With less, the processor may name a later instruction. */
#define NO_SKID 2
#define MODIFIERS "ukhIGHpPSDWebR"

static bool is_clock(const struct perf_event_attr *attr)
{
	return attr->type == PERF_TYPE_SOFTWARE &&
	       attr->config <= PERF_COUNT_SW_TASK_CLOCK;
}

static bool is_hardware(const struct perf_event_attr *attr)
{
	return attr->type != PERF_TYPE_SOFTWARE &&
	       attr->type != PERF_TYPE_TRACEPOINT;
}

static bool is_dummy(const struct perf_event_attr *attr)
{
	return attr->type == PERF_TYPE_SOFTWARE &&
	       attr->config == PERF_COUNT_SW_DUMMY;
}

/* "cycles:P" for "cpu_core/cycles/P" and for "cpu_core/cycles:P/"; to free(). */
static char *without_pmu(const char *name)
{
	const char *first = strchr(name, '/'), *last = strrchr(name, '/');

	if (first == last)
		return xstrdup(name);
	return xasprintf("%.*s%s%s", (int)(last - first - 1), first + 1,
			 last[1] ? ":" : "", last + 1);
}

char *without_modifiers(const char *name)
{
	char *event = without_pmu(name), *colon = strrchr(event, ':'), *whole;

	if (colon && !colon[1 + strspn(colon + 1, MODIFIERS)])
		*colon = '\0';
	if (strchr(name, '/') == strrchr(name, '/'))
		return event;
	whole = xasprintf("%.*s/%s/", (int)strcspn(name, "/"), name, event);
	free(event);
	return whole;
}

bool event_is_called(const struct recorded_event *event, const char *name)
{
	char *bare = without_modifiers(event->name);
	char *barest = without_pmu(bare);
	bool is_called = !strcmp(name, event->name) || !strcmp(name, bare) ||
			 !strcmp(name, barest);

	free(bare);
	free(barest);
	return is_called;
}

/* Whether another PMU counts the same event. */
static bool is_for_one_kind_of_core(const struct perf_file *file,
				    const char *name)
{
	const char *rest = strchr(name, '/');

	vec_for_each(other, &file->counters)
		if (rest && strcmp(other->name, name) != 0 &&
		    !strcmp(strchrnul(other->name, '/'), rest))
			return true;
	return false;
}

/* Takes over @name. */
static struct recorded_event *event_for(struct recorded_events *events,
					char *name, bool is_clock)
{
	vec_for_each(event, &events->all)
		if (!strcmp(event->name, name)) {
			free(name);
			return event;
		}
	events->all.items[events->all.count++] = (struct recorded_event){
		.name = name, .is_clock = is_clock, .is_exact = true
	};
	return vec_last(&events->all);
}

void read_events(struct recorded_events *events, const struct perf_file *file,
		 bool has_precise_pmu, const char *wanted)
{
	*events = (struct recorded_events){};
	/* The counters point into it, so it must not move. */
	events->all.items =
		xcalloc(file->counters.count, sizeof(*events->all.items));
	vec_for_each(own, &file->counters) {
		const struct perf_event_attr *attr = &own->attr;
		bool is_part = !(wanted && strchr(wanted, '/')) &&
			       is_for_one_kind_of_core(file, own->name);
		/* A timer accepts :p, and is no more precise for it. */
		struct counter counter = {
			.is_exact = is_hardware(attr) ?
					    has_precise_pmu &&
						    attr->precise_ip >=
							    NO_SKID :
					    !is_clock(attr)
		};

		if (is_part)
			counter.core = xasprintf("%.*s",
						 (int)strcspn(own->name, "/"),
						 own->name);
		if (!is_dummy(attr))
			counter.event =
				event_for(events,
					  is_part ? without_pmu(own->name) :
						    xstrdup(own->name),
					  is_clock(attr));
		events->have_pokes |= attr->text_poke;
		events->lack_times |= counter.event &&
				      !(attr->sample_type & PERF_SAMPLE_TIME);
		vec_push(&events->counters, counter);
	}
}

void note_sample(struct recorded_events *events, const struct perf_file *file,
		 const struct perf_sample *sample)
{
	const struct perf_event_attr *leader =
		&file->counters.items[sample->leader].attr;
	struct recorded_event *event =
		events->counters.items[sample->counter].event;

	if (!event)
		return;
	event->has_samples = true;
	event->is_exact &= events->counters.items[sample->leader].is_exact;
	event->by_timer |= is_clock(leader);
	event->by_pmu |= is_hardware(leader);
}

void recorded_events_free(struct recorded_events *events)
{
	vec_for_each(event, &events->all)
		free(event->name);
	vec_for_each(counter, &events->counters)
		free(counter->core);
	vec_free(&events->all);
	vec_free(&events->counters);
}
