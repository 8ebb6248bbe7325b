// SPDX-License-Identifier: GPL-2.0-only
#include <bpf/bpf.h>
#include <bpf/libbpf.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#include "perf/perf.h"
#include "stat/sampler.h"

#define ONLINE_CPUS "/sys/devices/system/cpu/online"
#define RECORD_CLOCK CLOCK_MONOTONIC_RAW

/* More than our largest record and the kernel's notice of a loss together. */
#define RECORD_ROOM 512

/* A group's members, in order. The counters follow. */
enum {
	MEMBER_SWITCH,
	MEMBER_OUTPUT,
	FIRST_COUNTER
};

struct member_value {
	u64 count, lost;
};

struct group_values {
	u64 nr;
	struct member_value members[FIRST_COUNTER + MAX_EVENTS];
};

/* A sample starts with this; the other records end with it. */
struct sample_id {
	u32 pid, tid;
	u64 time;
};

struct raw_record {
	struct perf_event_header header;
	union {
		struct {
			struct sample_id id;
			struct group_values values; /* then the raw data */
		} sample;
		struct {
			u32 pid, ppid, tid, ptid;
		} task;
		u8 room[RECORD_ROOM];
	};
};

u64 sampler_now(void)
{
	struct timespec now;

	clock_gettime(RECORD_CLOCK, &now);
	return now.tv_sec * 1000000000ULL + now.tv_nsec;
}

static char *read_online_cpus(void)
{
	FILE *file = fopen(ONLINE_CPUS, "re");
	char *list = NULL;

	if (!file || fscanf(file, "%ms", &list) != 1)
		set_error("cannot read %s: %m. Mount sysfs.", ONLINE_CPUS);
	if (file)
		fclose(file);
	return list;
}

static int list_cpus(struct sampler *sampler)
{
	char *at = sampler->online = read_online_cpus();

	if (!at)
		return -1;
	do {
		u32 cpu = strtoul(at, &at, 10);
		u32 last = *at == '-' ? strtoul(at + 1, &at, 10) : cpu;

		for (; cpu <= last; cpu++)
			vec_push(&sampler->groups,
				 (struct cpu_group){ .cpu = cpu });
	} while (*at++ == ',');
	return 0;
}

static int add_member(struct cpu_group *group, struct perf_event_attr attr)
{
	int fd;

	attr.read_format = PERF_FORMAT_GROUP | PERF_FORMAT_LOST;
	attr.use_clockid = 1;
	attr.clockid = RECORD_CLOCK;
	if (attr.sample_period) {
		attr.sample_type = PERF_SAMPLE_TID | PERF_SAMPLE_TIME |
				   PERF_SAMPLE_READ | PERF_SAMPLE_RAW;
		attr.sample_id_all = 1;
	}
	fd = open_perf_event(&attr, group->cpu,
			     group->nr_fds ? group->fds[MEMBER_SWITCH] : -1);
	if (fd < 0)
		return -1;
	group->fds[group->nr_fds++] = fd;
	return 0;
}

/* The group is pinned: one that took turns on the PMU would silently miss samples. */
static int add_samplers(const struct sampler *sampler, struct cpu_group *group)
{
	struct perf_event_attr switches = {
		.type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_CONTEXT_SWITCHES,
		.sample_period = 1,
		.disabled = 1,
		.pinned = 1,
		.task = 1,
		.comm = 1,
		.comm_exec = 1,
		.watermark = 1,
		.wakeup_watermark = sampler->ring_size / 8,
	};
	struct perf_event_attr output = {
		.type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_BPF_OUTPUT,
		.sample_period = 1,
	};

	if (add_member(group, switches) || add_member(group, output))
		return fail(
			"cannot sample CPU %u: %m. It takes root and Linux 6.0 or later.",
			group->cpu);
	return 0;
}

static bool needs_counter(const struct event *event)
{
	return !event_is_clock(event) &&
	       (!event_is_switch(event) || *event->modifiers);
}

static int add_counters(const struct sampler *sampler, struct cpu_group *group)
{
	for (size_t i = 0; i < sampler->events->count; i++) {
		const struct event *event = &sampler->events->items[i];

		if (needs_counter(event) &&
		    add_member(group, event_attributes(event)))
			return fail(
				"cannot count %s with the other events on CPU %u: %m. Ask for fewer with -e.",
				event->name, group->cpu);
	}
	return 0;
}

static int connect_ring(const struct sampler *sampler, struct cpu_group *group)
{
	void *ring = mmap(NULL, getpagesize() + sampler->ring_size,
			  PROT_READ | PROT_WRITE, MAP_SHARED,
			  group->fds[MEMBER_SWITCH], 0);

	if (ring == MAP_FAILED)
		return fail(
			"cannot map a buffer of %zu KiB for CPU %u: %m. Lower --mmap-pages.",
			sampler->ring_size / 1024, group->cpu);
	group->ring = ring;
	if (ioctl(group->fds[MEMBER_OUTPUT], PERF_EVENT_IOC_SET_OUTPUT,
		  group->fds[MEMBER_SWITCH]) ||
	    bpf_map_update_elem(sampler->outputs, &group->cpu,
				&group->fds[MEMBER_OUTPUT], BPF_ANY))
		return fail("cannot connect the probes to CPU %u: %m.",
			    group->cpu);
	return 0;
}

static int create_outputs(struct sampler *sampler)
{
	/* This is the first use of libbpf, whose failures we report ourselves. */
	libbpf_set_print(NULL);
	sampler->outputs = bpf_map_create(BPF_MAP_TYPE_PERF_EVENT_ARRAY, NULL,
					  sizeof(u32), sizeof(u32),
					  vec_last(&sampler->groups)->cpu + 1,
					  NULL);
	if (sampler->outputs < 0)
		return fail(
			"cannot create a BPF map: %m. It takes root and CONFIG_BPF_SYSCALL.");
	return 0;
}

int sampler_open(struct sampler *sampler, const struct event_list *events,
		 size_t ring_pages)
{
	*sampler = (struct sampler){ .events = events,
				     .ring_size = ring_pages * getpagesize(),
				     .outputs = -1 };
	if (list_cpus(sampler) || create_outputs(sampler))
		return -1;
	vec_for_each(group, &sampler->groups)
		if (add_samplers(sampler, group) ||
		    add_counters(sampler, group) ||
		    connect_ring(sampler, group))
			return -1;
	return 0;
}

static int control_groups(const struct sampler *sampler, unsigned long request)
{
	vec_for_each(group, &sampler->groups)
		if (ioctl(group->fds[MEMBER_SWITCH], request, 0))
			return fail("cannot switch CPU %u's counters: %m.",
				    group->cpu);
	return 0;
}

int sampler_start(struct sampler *sampler)
{
	return control_groups(sampler, PERF_EVENT_IOC_ENABLE);
}

/* The time stamp serves as the clock, so CPU time never exceeds wall time. */
static void decode_counts(const struct event_list *events,
			  const struct group_values *values,
			  struct record *record)
{
	const struct member_value *counter = &values->members[FIRST_COUNTER];

	for (size_t i = 0; i < events->count; i++)
		if (needs_counter(&events->items[i]))
			record->counts[i] = counter++->count;
		else if (event_is_clock(&events->items[i]))
			record->counts[i] = record->time;
		else
			record->counts[i] =
				values->members[MEMBER_SWITCH].count;
}

static void decode_sample(const struct sampler *sampler,
			  const struct raw_record *raw, struct record *record)
{
	const struct group_values *values = &raw->sample.values;
	const u8 *data = (const u8 *)(values->members + values->nr);
	struct probe_message message = { .kind = RECORD_SWITCH };
	u32 size;

	memcpy(&size, data, sizeof(size));
	if (size >= sizeof(message))
		memcpy(&message, data + sizeof(size), sizeof(message));
	record->kind = message.kind;
	record->function = message.function;
	record->frame = message.frame;
	decode_counts(sampler->events, values, record);
}

static bool decode(const struct sampler *sampler, const struct raw_record *raw,
		   struct record *record)
{
	struct sample_id id = raw->sample.id;

	if (raw->header.type != PERF_RECORD_SAMPLE)
		memcpy(&id, (const u8 *)raw + raw->header.size - sizeof(id),
		       sizeof(id));
	record->time = id.time;
	record->pid = id.pid;
	record->tid = id.tid;
	switch (raw->header.type) {
	case PERF_RECORD_SAMPLE:
		decode_sample(sampler, raw, record);
		return true;
	case PERF_RECORD_FORK:
		record->kind = RECORD_FORK;
		record->pid = raw->task.pid;
		record->tid = raw->task.tid;
		record->parent = raw->task.ppid;
		return true;
	case PERF_RECORD_EXIT:
		record->kind = RECORD_EXIT;
		return true;
	case PERF_RECORD_COMM:
		record->kind = RECORD_EXEC;
		return raw->header.misc & PERF_RECORD_MISC_COMM_EXEC;
	default:
		return false;
	}
}

static void enqueue(struct sampler *sampler, const struct cpu_group *group,
		    struct record *record)
{
	record->cpu = group->cpu;
	record->sequence = sampler->sequence++;
	vec_push(&sampler->pending, *record);
}

struct collection {
	struct sampler *sampler;
	struct cpu_group *group;
};

static void collect_record(void *context, const struct perf_event_header *raw)
{
	const struct collection *into = context;
	struct record record = {};

	if (decode(into->sampler, (const struct raw_record *)raw, &record)) {
		into->group->last_time = record.time;
		enqueue(into->sampler, into->group, &record);
	}
}

/*
 * The kernel tells of a loss only with its next record, which may come after the
 * calls that the loss spoils. So a ring that has been full counts as a gap.
 */
static void collect_ring(struct sampler *sampler, struct cpu_group *group)
{
	u64 held = drain_ring(group->ring, collect_record,
			      &(struct collection){ sampler, group });

	if (held + RECORD_ROOM > group->ring->data_size)
		enqueue(sampler, group,
			&(struct record){ .kind = RECORD_GAP,
					  .time = group->last_time,
					  .until = sampler_now() });
}

static int by_time(const void *left, const void *right)
{
	const struct record *a = left, *b = right;

	return compare_u64(a->time, b->time) ?:
		       compare_u64(a->sequence, b->sequence);
}

void sampler_drain(struct sampler *sampler, record_handler *handle,
		   void *context)
{
	u64 began = sampler_now();
	size_t done;

	vec_for_each(group, &sampler->groups)
		collect_ring(sampler, group);
	vec_sort(&sampler->pending, by_time);
	done = vec_count_below(&sampler->pending, sampler->settled);
	for (size_t i = 0; i < done; i++)
		handle(context, &sampler->pending.items[i]);
	sampler->pending.count -= done;
	if (done)
		memmove(sampler->pending.items, sampler->pending.items + done,
			sampler->pending.count * sizeof(struct record));
	sampler->settled = began;
}

/*
 * Checks that the group counted all the time. One that lost the PMU reads as empty, and
 * the kernel breaks up the group of a CPU that goes offline.
 */
static int check_group(struct sampler *sampler, const struct cpu_group *group)
{
	struct group_values values;

	if (read(group->fds[MEMBER_SWITCH], &values, sizeof(values)) <= 0)
		return fail(
			"CPU %u had too few free counters. Ask for fewer events with -e, or stop other profilers.",
			group->cpu);
	if (values.nr != group->nr_fds)
		return fail(
			"CPU %u went offline, so the counts would be wrong. Run it again.",
			group->cpu);
	for (size_t i = 0; i < values.nr; i++)
		sampler->lost += values.members[i].lost;
	return 0;
}

static int check_cpus(struct sampler *sampler)
{
	char *online = read_online_cpus();
	bool same = online && !strcmp(online, sampler->online);

	free(online);
	if (!same)
		return fail(
			"CPUs came or went, so the counts would be wrong. Run it again.");
	vec_for_each(group, &sampler->groups)
		if (check_group(sampler, group))
			return -1;
	return 0;
}

int sampler_stop(struct sampler *sampler, record_handler *handle, void *context)
{
	if (control_groups(sampler, PERF_EVENT_IOC_DISABLE) ||
	    check_cpus(sampler))
		return -1;
	sampler->settled = UINT64_MAX;
	sampler_drain(sampler, handle, context);
	return 0;
}

void sampler_close(struct sampler *sampler)
{
	if (sampler->outputs >= 0)
		close(sampler->outputs);
	vec_for_each(group, &sampler->groups) {
		if (group->ring)
			munmap(group->ring, getpagesize() + sampler->ring_size);
		while (group->nr_fds)
			close(group->fds[--group->nr_fds]);
	}
	vec_free(&sampler->groups);
	vec_free(&sampler->pending);
	free(sampler->online);
}
