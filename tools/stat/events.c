// SPDX-License-Identifier: GPL-2.0-only
#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "stat/events.h"
#include "state/state.h"
#include "util/memory.h"

#define SOFTWARE_DEFAULTS "task-clock,context-switches,page-faults"
#define HARDWARE_DEFAULTS "cycles,instructions,cache-misses,branch-misses"

#define MODIFIERS "ukhIGH"

#define HARDWARE(id) PERF_TYPE_HARDWARE, PERF_COUNT_HW_##id
#define SOFTWARE(id) PERF_TYPE_SOFTWARE, PERF_COUNT_SW_##id
#define LOADS(cache, result)                              \
	PERF_TYPE_HW_CACHE, PERF_COUNT_HW_CACHE_##cache | \
				    PERF_COUNT_HW_CACHE_RESULT_##result << 16

static const struct known_event {
	const char *name;
	u32 type;
	u64 config;
} known_events[] = {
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
	event->type = PERF_TYPE_RAW;
	event->config = strtoull(name + 1, NULL, 16);
	return true;
}

static bool parse_counter(const char *name, struct event *event)
{
	for (size_t i = 0; i < ARRAY_SIZE(known_events); i++)
		if (!strcmp(name, known_events[i].name)) {
			event->type = known_events[i].type;
			event->config = known_events[i].config;
			return true;
		}
	return parse_raw(name, event);
}

static int parse_tracepoint(const char *system, const char *name,
			    struct event *event)
{
	char *path = xasprintf("events/%s/%s/id", system, name);
	char *id = strchr(event->name, '/') ? NULL : read_tracefs(path);

	free(path);
	if (!id)
		return fail(
			"no event or tracepoint is called '%s'%s; --list and perf list tracepoint name them.",
			event->name,
			geteuid() ? " that this user may see. Run it as root" :
				    "");
	event->type = PERF_TYPE_TRACEPOINT;
	event->config = strtoull(id, NULL, 10);
	free(id);
	return 0;
}

static int parse_modifiers(const char *letters, struct event *event)
{
	if (!*letters || letters[strspn(letters, MODIFIERS)] ||
	    strlen(letters) >= sizeof(event->modifiers))
		return fail(
			"cannot count '%s': the modifiers that apply to a count are u, k, h, I, G and H.",
			event->name);
	memcpy(event->modifiers, letters, strlen(letters));
	return 0;
}

/* @rest is NAME or SYSTEM:TRACEPOINT, either with :MODIFIERS. It is cut up. */
static int parse_event(char *rest, struct event *event)
{
	const char *first;

	if (strlen(rest) >= sizeof(event->name))
		return fail(
			"no event has a name as long as '%s'. --help lists the events.",
			rest);
	memcpy(event->name, rest, strlen(rest));
	first = strsep(&rest, ":");
	if (!parse_counter(first, event)) {
		if (!rest)
			return fail(
				"no event is called '%s'; --list names them.",
				first);
		if (parse_tracepoint(first, strsep(&rest, ":"), event))
			return -1;
	}
	return rest ? parse_modifiers(rest, event) : 0;
}

static int add_event(struct event_list *list, char *name)
{
	struct event event = {};

	if (parse_event(name, &event))
		return -1;
	for (size_t i = 0; i < list->count; i++)
		if (!strcmp(list->items[i].name, event.name))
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
	fputs("rHEX\nSYSTEM:TRACEPOINT\n", out);
}

/* As in perf, naming one of a set of modes leaves out the others. */
static bool leaves_out(const struct event *event, const char *set, char mode)
{
	return strpbrk(event->modifiers, set) &&
	       !strchr(event->modifiers, mode);
}

struct perf_event_attr event_attributes(const struct event *event)
{
	return (struct perf_event_attr){
		.type = event->type,
		.config = event->config,
		.exclude_user = leaves_out(event, "ukh", 'u'),
		.exclude_kernel = leaves_out(event, "ukh", 'k'),
		.exclude_hv = leaves_out(event, "ukh", 'h'),
		.exclude_guest = leaves_out(event, "GH", 'G'),
		.exclude_host = leaves_out(event, "GH", 'H'),
		.exclude_idle = !!strchr(event->modifiers, 'I')
	};
}

int open_perf_event(struct perf_event_attr *attr, int cpu, int group)
{
	attr->size = sizeof(*attr);
	return syscall(SYS_perf_event_open, attr, -1, cpu, group,
		       PERF_FLAG_FD_CLOEXEC);
}

/* Returns 0 or an errno. */
static int try_event(const struct event *event)
{
	struct perf_event_attr attr = event_attributes(event);
	int fd;

	attr.disabled = 1;
	fd = open_perf_event(&attr, sched_getcpu(), -1);
	if (fd < 0)
		return errno;
	close(fd);
	return 0;
}

bool machine_has_pmu(void)
{
	return !try_event(
		&(struct event){ .type = PERF_TYPE_HARDWARE,
				 .config = PERF_COUNT_HW_CPU_CYCLES });
}

int events_keep_supported(struct event_list *list, struct event_list *dropped)
{
	struct event_list kept = {};

	for (size_t i = 0; i < list->count; i++) {
		const struct event *event = &list->items[i];
		int err = try_event(event);

		errno = err;
		if (err == EACCES || err == EPERM)
			return fail(
				"may not count events: %m. Run it as root.");
		if (!err)
			kept.items[kept.count++] = *event;
		else if (event->type != PERF_TYPE_SOFTWARE &&
			 event->type != PERF_TYPE_TRACEPOINT &&
			 (err == ENOENT || err == EOPNOTSUPP || err == EINVAL))
			dropped->items[dropped->count++] = *event;
		else
			return fail(
				"cannot count %s: %m. Leave that event out.",
				event->name);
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
