// SPDX-License-Identifier: GPL-2.0-only
#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "stat/events.h"
#include "util/memory.h"

#define SOFTWARE_DEFAULTS "task-clock,context-switches,page-faults"
#define HARDWARE_DEFAULTS "cycles,instructions,cache-misses,branch-misses"

#define HARDWARE(id) PERF_TYPE_HARDWARE, PERF_COUNT_HW_##id
#define SOFTWARE(id) PERF_TYPE_SOFTWARE, PERF_COUNT_SW_##id
#define LOADS(cache, result)                              \
	PERF_TYPE_HW_CACHE, PERF_COUNT_HW_CACHE_##cache | \
				    PERF_COUNT_HW_CACHE_RESULT_##result << 16

static const struct event known_events[] = {
	{ "task-clock", SOFTWARE(TASK_CLOCK) },
	{ "cpu-clock", SOFTWARE(CPU_CLOCK) },
	{ "context-switches", SOFTWARE(CONTEXT_SWITCHES) },
	{ "cs", SOFTWARE(CONTEXT_SWITCHES) },
	{ "cpu-migrations", SOFTWARE(CPU_MIGRATIONS) },
	{ "migrations", SOFTWARE(CPU_MIGRATIONS) },
	{ "page-faults", SOFTWARE(PAGE_FAULTS) },
	{ "faults", SOFTWARE(PAGE_FAULTS) },
	{ "minor-faults", SOFTWARE(PAGE_FAULTS_MIN) },
	{ "major-faults", SOFTWARE(PAGE_FAULTS_MAJ) },
	{ "cycles", HARDWARE(CPU_CYCLES) },
	{ "cpu-cycles", HARDWARE(CPU_CYCLES) },
	{ "ref-cycles", HARDWARE(REF_CPU_CYCLES) },
	{ "bus-cycles", HARDWARE(BUS_CYCLES) },
	{ "instructions", HARDWARE(INSTRUCTIONS) },
	{ "cache-references", HARDWARE(CACHE_REFERENCES) },
	{ "cache-misses", HARDWARE(CACHE_MISSES) },
	{ "branches", HARDWARE(BRANCH_INSTRUCTIONS) },
	{ "branch-instructions", HARDWARE(BRANCH_INSTRUCTIONS) },
	{ "branch-misses", HARDWARE(BRANCH_MISSES) },
	{ "stalled-cycles-frontend", HARDWARE(STALLED_CYCLES_FRONTEND) },
	{ "stalled-cycles-backend", HARDWARE(STALLED_CYCLES_BACKEND) },
	{ "L1-dcache-loads", LOADS(L1D, ACCESS) },
	{ "L1-dcache-load-misses", LOADS(L1D, MISS) },
	{ "L1-icache-load-misses", LOADS(L1I, MISS) },
	{ "LLC-loads", LOADS(LL, ACCESS) },
	{ "LLC-load-misses", LOADS(LL, MISS) },
	{ "dTLB-load-misses", LOADS(DTLB, MISS) },
	{ "iTLB-load-misses", LOADS(ITLB, MISS) },
};

static bool parse_raw(const char *name, struct event *event)
{
	size_t length = strlen(name);

	if (name[0] != 'r' || length < 2 || length > 17 ||
	    strspn(name + 1, "0123456789abcdefABCDEF") != length - 1)
		return false;
	memcpy(event->name, name, length + 1);
	event->type = PERF_TYPE_RAW;
	event->config = strtoull(name + 1, NULL, 16);
	return true;
}

static bool parse_event(const char *name, struct event *event)
{
	for (size_t i = 0; i < ARRAY_SIZE(known_events); i++)
		if (!strcmp(name, known_events[i].name)) {
			*event = known_events[i];
			return true;
		}
	return parse_raw(name, event);
}

static int add_event(struct event_list *list, const char *name)
{
	struct event event = {};

	if (!parse_event(name, &event))
		return fail("no event is called '%s'; --list names them.",
			    name);
	for (size_t i = 0; i < list->count; i++)
		if (!strcmp(list->items[i].name, name))
			return 0;
	if (list->count == MAX_EVENTS)
		return fail("more than %d events; count them in several runs.",
			    MAX_EVENTS);
	list->items[list->count++] = event;
	return 0;
}

int events_add(struct event_list *list, const char *names)
{
	char *copy = xstrdup(names), *rest = copy;
	int err = 0;

	while (rest && !err)
		err = add_event(list, strsep(&rest, ","));
	free(copy);
	return err;
}

void events_add_defaults(struct event_list *list)
{
	events_add(list, SOFTWARE_DEFAULTS "," HARDWARE_DEFAULTS);
}

void events_print_names(FILE *out)
{
	for (size_t i = 0; i < ARRAY_SIZE(known_events); i++)
		fprintf(out, "%s\n", known_events[i].name);
	fputs("rHEX\n", out);
}

int open_perf_event(struct perf_event_attr *attr, int cpu, int group)
{
	attr->size = sizeof(*attr);
	return syscall(SYS_perf_event_open, attr, -1, cpu, group,
		       PERF_FLAG_FD_CLOEXEC);
}

/* Returns 0 or an errno. */
static int try_event(u32 type, u64 config)
{
	struct perf_event_attr attr = { .type = type,
					.config = config,
					.disabled = 1 };
	int fd = open_perf_event(&attr, sched_getcpu(), -1);

	if (fd < 0)
		return errno;
	close(fd);
	return 0;
}

bool machine_has_pmu(void)
{
	return !try_event(HARDWARE(CPU_CYCLES));
}

int events_keep_supported(struct event_list *list, struct event_list *dropped)
{
	struct event_list kept = {};

	for (size_t i = 0; i < list->count; i++) {
		const struct event *event = &list->items[i];
		int err = try_event(event->type, event->config);

		errno = err;
		if (err == EACCES || err == EPERM)
			return fail(
				"may not count events: %m. Run it as root.");
		if (!err)
			kept.items[kept.count++] = *event;
		else if (event->type != PERF_TYPE_SOFTWARE &&
			 (err == ENOENT || err == EOPNOTSUPP || err == EINVAL))
			dropped->items[dropped->count++] = *event;
		else
			return fail("cannot count %s: %m.", event->name);
	}
	*list = kept;
	if (!dropped->count)
		return 0;
	return events_add(list, kept.count ? "task-clock" : SOFTWARE_DEFAULTS);
}

bool event_is_clock(const struct event *event)
{
	return event->type == PERF_TYPE_SOFTWARE &&
	       (event->config == PERF_COUNT_SW_TASK_CLOCK ||
		event->config == PERF_COUNT_SW_CPU_CLOCK);
}

bool event_is_switch(const struct event *event)
{
	return event->type == PERF_TYPE_SOFTWARE &&
	       event->config == PERF_COUNT_SW_CONTEXT_SWITCHES;
}
