/* SPDX-License-Identifier: GPL-2.0-only */
/* Makes a recording as perf writes it into a pipe. Each record is a microsecond later. */
#ifndef MADE_RECORDING_H
#define MADE_RECORDING_H

#include "perf/perf.h"

/* The counters. Each one's ID is its number plus 1. */
enum {
	TIMER,
	PRECISE,
	SKIDDY,
	TRACEPOINT,
	SMALL_CORE,
	BIG_CORE,
	LEADER,
	MEMBER,
	DUMMY,
	NR_MADE_COUNTERS
};

#define MADE_PID 7
#define MADE_PERIOD 10

static struct {
	VEC(u8) bytes;
	u64 time; /* in nanoseconds */
	s32 pid;
	u32 cpu;
} recording;

#define WORDS(...)                    \
	(const u64[]){ __VA_ARGS__ }, \
		sizeof((u64[]){ __VA_ARGS__ }) / sizeof(u64)

static inline void put_bytes(const void *bytes, size_t size)
{
	for (size_t i = 0; i < size; i++)
		vec_push(&recording.bytes, 0);
	if (size)
		memcpy(recording.bytes.items + recording.bytes.count - size,
		       bytes, size);
}

static inline void put_words(const u64 *words, size_t count)
{
	put_bytes(words, count * sizeof(u64));
}

/* Returns where it starts, for end_record(). */
static inline size_t begin_record(u32 type, u16 misc)
{
	recording.time += 1000;
	put_bytes(&(struct perf_event_header){ type, misc, 0 },
		  sizeof(struct perf_event_header));
	return recording.bytes.count - sizeof(struct perf_event_header);
}

static inline void end_record(size_t start)
{
	put_number(recording.bytes.items + start + 6,
		   recording.bytes.count - start, sizeof(u16));
}

static inline u64 made_task(void)
{
	return (u64)recording.pid << 32 | recording.pid;
}

/* Any of the kernel's records but a sample. @tail may be NULL. */
static inline void add_record(u32 type, u16 misc, const u64 *words,
			      size_t count, const void *tail, size_t size)
{
	size_t start = begin_record(type, misc);

	put_words(words, count);
	put_bytes(tail, size);
	put_bytes(&(u64){ 0 }, 8 - size % 8);
	put_words(WORDS(made_task(), recording.time, recording.cpu, DUMMY + 1));
	end_record(start);
}

static inline void add_comm(const char *comm)
{
	add_record(PERF_RECORD_COMM, 0, WORDS(made_task()), comm, strlen(comm));
}

static inline void add_counter(u64 number, const char *name,
			       struct perf_event_attr attr)
{
	size_t start = begin_record(RECORD_ATTR, 0);

	attr.size = sizeof(attr);
	attr.sample_id_all = 1;
	attr.sample_type |= PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP |
			    PERF_SAMPLE_TID | PERF_SAMPLE_TIME |
			    PERF_SAMPLE_CPU | PERF_SAMPLE_PERIOD |
			    PERF_SAMPLE_CALLCHAIN;
	put_bytes(&attr, sizeof(attr));
	put_words(WORDS(number + 1));
	end_record(start);
	start = begin_record(RECORD_EVENT_UPDATE, 0);
	put_words(WORDS(2, number + 1));
	put_bytes(name, strlen(name) + 1);
	end_record(start);
}

static inline void start_recording(void)
{
	static const struct {
		const char *name;
		struct perf_event_attr attr;
	} counters[NR_MADE_COUNTERS] = {
		{ "cpu-clock:pp",
		  { .type = PERF_TYPE_SOFTWARE, .precise_ip = 2 } },
		{ "cycles:P", { .precise_ip = 3 } },
		{ "instructions:p", { .config = 1, .precise_ip = 1 } },
		{ "sched:sched_switch", { .type = PERF_TYPE_TRACEPOINT } },
		{ "cpu_atom/branches/P", { .config = 4, .precise_ip = 2 } },
		{ "cpu_core/branches/P", { .config = 4, .precise_ip = 3 } },
		{ "task-clock",
		  { .type = PERF_TYPE_SOFTWARE,
		    .config = 1,
		    .sample_type = PERF_SAMPLE_READ,
		    .read_format = PERF_FORMAT_GROUP | PERF_FORMAT_ID } },
		{ "page-faults", { .type = PERF_TYPE_SOFTWARE, .config = 2 } },
		{ "dummy:u",
		  { .type = PERF_TYPE_SOFTWARE,
		    .config = PERF_COUNT_SW_DUMMY,
		    .text_poke = 1 } },
	};

	recording.bytes.count = recording.time = recording.cpu = 0;
	recording.pid = MADE_PID;
	put_bytes("PERFILE2", 8);
	put_words(WORDS(16));
	for (u64 i = 0; i < NR_MADE_COUNTERS; i++)
		add_counter(i, counters[i].name, counters[i].attr);
	add_comm("cat");
}

/* @rest is what follows the period: the counters' values, if any, and the call chain. */
static inline void add_sample(u64 counter, u16 mode, u64 address,
			      const u64 *rest, size_t count)
{
	size_t start = begin_record(PERF_RECORD_SAMPLE, mode);

	put_words(WORDS(counter + 1, address, made_task(), recording.time,
			recording.cpu, MADE_PERIOD));
	put_words(rest, count);
	end_record(start);
}

static inline struct blob made_recording(void)
{
	return blob_copy(recording.bytes.items, recording.bytes.count);
}

#endif
