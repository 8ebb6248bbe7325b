// SPDX-License-Identifier: GPL-2.0-only
#include <sys/epoll.h>
#include <sys/mman.h>
#include <sys/sysinfo.h>
#include <time.h>
#include <unistd.h>

#include "perf/perf.h"
#include "shared/program.h"
#include "stat/events.h"
#include "util/util.h"
#include "watch/rings.h"

/* Room for some 5,000 pokes, and 500 processes. */
#define CODE_RING_SIZE (256 << 10)
#define NAME_RING_SIZE (64 << 10)

struct ring_counts {
	u64 value, time_enabled, lost;
};

static size_t data_size(const struct ring *ring)
{
	return ring->is_for_code ? CODE_RING_SIZE : NAME_RING_SIZE;
}

static struct perf_event_attr attributes_of(const struct ring *ring)
{
	bool has_code = ring->is_for_code && !ring->trace_event;

	return (struct perf_event_attr){
		.type = ring->trace_event ? PERF_TYPE_TRACEPOINT :
					    PERF_TYPE_SOFTWARE,
		.config = ring->trace_event ?: PERF_COUNT_SW_DUMMY,
		.sample_period = !!ring->trace_event,
		.sample_type = PERF_SAMPLE_TID | PERF_SAMPLE_TIME |
			       (ring->trace_event ? PERF_SAMPLE_RAW : 0),
		.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED |
			       (ring->counts_losses ? PERF_FORMAT_LOST : 0),
		.sample_id_all = 1,
		.use_clockid = 1,
		.clockid = CLOCK_MONOTONIC,
		.text_poke = has_code,
		.ksymbol = has_code,
		.bpf_event = has_code,
		.comm = !ring->is_for_code,
		.task = !ring->is_for_code,
		.watermark = 1,
		.wakeup_watermark = ring->is_for_code ? 1 : NAME_RING_SIZE / 2,
	};
}

static void close_ring(struct ring *ring)
{
	if (ring->page)
		munmap(ring->page, getpagesize() + data_size(ring));
	if (ring->fd >= 0)
		close(ring->fd);
	*ring = (struct ring){ .cpu = ring->cpu,
			       .is_for_code = ring->is_for_code,
			       .trace_event = ring->trace_event,
			       .fd = -1 };
}

static int open_event(struct ring *ring, bool counts_losses)
{
	struct perf_event_attr attr;

	ring->counts_losses = counts_losses;
	attr = attributes_of(ring);
	return open_perf_event(&attr, ring->cpu, -1);
}

/* A CPU that is offline is no failure. */
static int open_ring(const struct rings *rings, struct ring *ring)
{
	void *page;

	ring->fd = open_event(ring, true);
	if (ring->fd < 0 && errno == EINVAL)
		ring->fd = open_event(ring, false);
	if (ring->fd < 0 && errno == ENODEV)
		return 0;
	if (ring->fd < 0)
		return errno == EACCES || errno == EPERM ?
			       fail("perf's events take root") :
			       fail("perf's events cannot be opened (%m)");
	page = mmap(NULL, getpagesize() + data_size(ring),
		    PROT_READ | PROT_WRITE, MAP_SHARED, ring->fd, 0);
	ring->page = page == MAP_FAILED ? NULL : page;
	if (ring->page &&
	    !epoll_ctl(rings->fd, EPOLL_CTL_ADD, ring->fd,
		       &(struct epoll_event){ .events = EPOLLIN }))
		return 0;
	set_error("perf's events cannot be received (%m)");
	close_ring(ring);
	return -1;
}

static int add_rings(struct rings *rings, struct ring ring)
{
	for (int cpus = get_nprocs_conf(); ring.cpu < cpus; ring.cpu++) {
		vec_push(&rings->all, ring);
		if (open_ring(rings, vec_last(&rings->all)))
			return -1;
	}
	return 0;
}

int rings_open(struct rings *rings, const struct attach_probes *probes)
{
	*rings = (struct rings){ .fd = epoll_create1(EPOLL_CLOEXEC) };
	/* Several descriptors for each CPU can be more than the usual limit. */
	raise_file_limit();
	/* These go first, so that their own pokes are no news. */
	for (size_t i = 0; i < ARRAY_SIZE(probes->ids); i++)
		if (probes->ids[i] &&
		    add_rings(rings,
			      (struct ring){ .is_for_code = true,
					     .trace_event = probes->ids[i] }))
			return -1;
	return add_rings(rings, (struct ring){}) ?:
		       add_rings(rings, (struct ring){ .is_for_code = true });
}

void rings_close(struct rings *rings)
{
	vec_for_each(ring, &rings->all)
		close_ring(ring);
	vec_for_each(event, &rings->pending)
		free(event->name);
	vec_free(&rings->all);
	vec_free(&rings->pending);
	if (rings->fd >= 0)
		close(rings->fd);
	rings->fd = -1;
}

static struct ring_counts counts_of(const struct ring *ring)
{
	struct ring_counts counts = {};

	return read(ring->fd, &counts, sizeof(counts)) > 0 ?
		       counts :
		       (struct ring_counts){ .lost = ring->lost };
}

static void add_event(void *context, const struct perf_event_header *record)
{
	struct rings *rings = context;
	struct code_event event;

	if (!decode_event((const u8 *)record, record->size, &event))
		return;
	event.sequence = rings->sequence++;
	vec_push(&rings->pending, event);
}

/* Returns whether there was anything. */
static bool collect(struct rings *rings, const struct ring *ring)
{
	u64 held = drain_ring(ring->page, add_event, rings);

	/* With less room than the largest record takes, one may have been dropped. */
	if (ring->is_for_code && !ring->counts_losses &&
	    held > CODE_RING_SIZE - UINT16_MAX)
		rings->overflowed = true;
	return held;
}

/* The ring itself tells of a loss only with its next record, which may never come. */
static u64 newly_lost(struct ring *ring)
{
	u64 before = ring->lost;

	ring->lost = counts_of(ring).lost;
	return ring->lost - before;
}

static int by_time(const void *left, const void *right)
{
	const struct code_event *a = left, *b = right;

	return compare_u64(a->time, b->time) ?:
		       compare_u64(a->sequence, b->sequence);
}

u64 rings_drain(struct rings *rings, event_handler *handle, void *context)
{
	u64 began = clock_now(), first_new = rings->sequence, lost = 0;
	size_t kept = 0;

	rings->overflowed = false;
	vec_for_each(ring, &rings->all)
		if (ring->page && collect(rings, ring) && ring->is_for_code)
			lost += newly_lost(ring);
	vec_sort(&rings->pending, by_time);
	vec_for_each(event, &rings->pending) {
		/* Another CPU may yet deliver an older one, so it waits a turn. */
		if (event->time >= began && event->sequence >= first_new) {
			rings->pending.items[kept++] = *event;
			continue;
		}
		handle(context, event);
		free(event->name);
	}
	rings->pending.count = kept;
	return lost;
}

/* An event's clock stops with it. */
static bool is_alive(const struct ring *ring)
{
	u64 before;

	if (ring->fd < 0)
		return false;
	before = counts_of(ring).time_enabled;
	usleep(1);
	return counts_of(ring).time_enabled != before;
}

size_t rings_renew(struct rings *rings)
{
	size_t renewed = 0;

	vec_for_each(ring, &rings->all) {
		if (is_alive(ring))
			continue;
		close_ring(ring);
		if (open_ring(rings, ring))
			complain("CPU %d is left to the full checks: %s.",
				 ring->cpu, last_error());
		renewed += ring->page && ring->is_for_code;
	}
	return renewed;
}
