// SPDX-License-Identifier: GPL-2.0-only
/* A sample has the fields that its event's sample_type asks for, in a fixed order. */
#include "perf/perf.h"

/* Older headers lack these. */
#define FORMAT_LOST (1 << 4)
#define BRANCH_HW_INDEX (1 << 17)
#define BRANCH_COUNTERS (1 << 19)
#define BRANCH_SIZE (3 * sizeof(u64))

#define BEFORE_ID \
	(PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ADDR)
#define BEHIND_TIME                                                 \
	(PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU | \
	 PERF_SAMPLE_IDENTIFIER)

/* What a counter had counted at its last sample. */
struct reading {
	struct {
		u64 id;
		u64 tid;
	} key;
	u64 value;
};

static bool find_counter(const struct perf_file *file, u64 id, size_t *counter)
{
	size_t at = vec_count_below(&file->ids, id);
	bool found = at < file->ids.count && file->ids.items[at].id == id;

	*counter = found ? file->ids.items[at].counter : 0;
	return found || !id;
}

/* Events whose fields differ all begin with the identifier. */
static bool counter_of(const struct perf_file *file, struct cursor body,
		       size_t *counter)
{
	u64 fields = file->counters.items->attr.sample_type;

	*counter = 0;
	if (file->counters.count == 1 ||
	    !(fields & (PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_ID)))
		return true;
	if (!(fields & PERF_SAMPLE_IDENTIFIER))
		take_bytes(&body, __builtin_popcountll(fields & BEFORE_ID),
			   sizeof(u64));
	return find_counter(file, take_u64(&body), counter);
}

static u64 take_if(struct cursor *body, u64 is_there, u64 otherwise)
{
	return is_there ? take_u64(body) : otherwise;
}

static struct cursor take_array(struct cursor *body, u64 count, u64 size)
{
	const u8 *start = take_bytes(body, count, size);

	return (struct cursor){ start, start ? count * size : 0, false };
}

static u64 size_of_value(u64 format)
{
	return sizeof(u64) *
	       (1 + !!(format & PERF_FORMAT_ID) + !!(format & FORMAT_LOST));
}

static u64 count_times(u64 format)
{
	return !!(format & PERF_FORMAT_TOTAL_TIME_ENABLED) +
	       !!(format & PERF_FORMAT_TOTAL_TIME_RUNNING);
}

/* A lone counter has its times between its value and its ID; a group has them first. */
static struct cursor take_values(struct cursor *body, u64 format)
{
	u64 count;

	if (!(format & PERF_FORMAT_GROUP))
		return take_array(body, 1,
				  size_of_value(format) +
					  count_times(format) * sizeof(u64));
	count = take_u64(body);
	take_bytes(body, count_times(format), sizeof(u64));
	return take_array(body, count, size_of_value(format));
}

static void take_user_stack(struct cursor *body,
			    const struct perf_event_attr *attr,
			    struct perf_sample *sample)
{
	u64 fields = attr->sample_type, kinds = attr->branch_sample_type, count;

	if (fields & PERF_SAMPLE_RAW)
		take_bytes(body, take_u32(body), 1);
	if (fields & PERF_SAMPLE_BRANCH_STACK) {
		count = take_u64(body);
		take_if(body, kinds & BRANCH_HW_INDEX, 0);
		sample->calls = take_array(body, count, BRANCH_SIZE);
		take_bytes(body, kinds & BRANCH_COUNTERS ? count : 0,
			   sizeof(u64));
		if (!(kinds & PERF_SAMPLE_BRANCH_CALL_STACK))
			sample->calls.left = 0;
	}
	/* A kernel thread has no registers of user space. */
	if (take_if(body, fields & PERF_SAMPLE_REGS_USER, 0))
		sample->registers = take_array(
			body, __builtin_popcountll(attr->sample_regs_user),
			sizeof(u64));
	count = take_if(body, fields & PERF_SAMPLE_STACK_USER, 0);
	sample->stack = take_array(body, count, 1);
	sample->stack.left =
		min_u64(sample->stack.left, take_if(body, count, 0));
}

static void take_head(struct cursor *body, const struct perf_event_attr *attr,
		      struct perf_sample *sample)
{
	u64 fields = attr->sample_type, task;

	take_if(body, fields & PERF_SAMPLE_IDENTIFIER, 0);
	sample->address = take_if(body, fields & PERF_SAMPLE_IP, 0);
	task = take_if(body, fields & PERF_SAMPLE_TID, UINT64_MAX);
	sample->pid = (s32)task;
	sample->tid = (s32)(task >> 32);
	sample->time = take_if(body, fields & PERF_SAMPLE_TIME, 0);
	take_if(body, fields & PERF_SAMPLE_ADDR, 0);
	take_if(body, fields & PERF_SAMPLE_ID, 0);
	take_if(body, fields & PERF_SAMPLE_STREAM_ID, 0);
	sample->cpu = (s32)take_if(body, fields & PERF_SAMPLE_CPU, UINT64_MAX);
	sample->period =
		take_if(body, fields & PERF_SAMPLE_PERIOD, attr->sample_period);
}

/* A member's period is what it has counted since the last sample. */
static void visit_members(struct sample_reader *reader,
			  const struct perf_event_attr *attr,
			  struct cursor values, struct perf_sample sample)
{
	u64 format = attr->read_format;

	while (values.left) {
		u64 value = take_u64(&values), id;
		struct reading *last;

		if (!(format & PERF_FORMAT_GROUP))
			take_bytes(&values, count_times(format), sizeof(u64));
		id = take_u64(&values);
		take_if(&values, format & FORMAT_LOST, 0);
		last = table_item(&reader->readings, struct reading, id,
				  attr->inherit ? sample.tid : 0);
		sample.period = value - last->value;
		last->value = value;
		if (sample.period &&
		    find_counter(reader->file, id, &sample.counter))
			reader->visit(reader->context, &sample);
	}
}

int read_sample(struct sample_reader *reader, const struct perf_record *record)
{
	struct perf_sample sample = { .mode = mode_of(record) };
	struct cursor body = record->body, values = {};
	const struct perf_event_attr *attr;

	if (!counter_of(reader->file, body, &sample.counter))
		return fail("it is damaged: a sample is of no listed event");
	sample.leader = sample.counter;
	attr = &reader->file->counters.items[sample.counter].attr;
	take_head(&body, attr, &sample);
	if (attr->sample_type & PERF_SAMPLE_READ)
		values = take_values(&body, attr->read_format);
	if (attr->sample_type & PERF_SAMPLE_CALLCHAIN)
		sample.chain = take_array(&body, take_u64(&body), sizeof(u64));
	if (attr->sample_type &
	    (PERF_SAMPLE_BRANCH_STACK | PERF_SAMPLE_REGS_USER))
		take_user_stack(&body, attr, &sample);
	if (body.is_short)
		return fail(
			"it is damaged: a sample is too short for its fields");
	if (values.left && attr->read_format & PERF_FORMAT_ID)
		visit_members(reader, attr, values, sample);
	else
		reader->visit(reader->context, &sample);
	return 0;
}

/* Such a record ends with some of a sample's fields. */
struct record_origin origin_of(const struct perf_file *file,
			       const struct perf_record *record)
{
	const struct perf_event_attr *attr = &file->counters.items->attr;
	struct cursor body = record->body;
	struct record_origin origin = { .tid = -1 };
	size_t counter = 0;
	u64 fields, size;

	if (!attr->sample_id_all || body.left < sizeof(u64))
		return origin;
	if (attr->sample_type & PERF_SAMPLE_IDENTIFIER)
		find_counter(file, get64(body.at + body.left - sizeof(u64)),
			     &counter);
	fields = file->counters.items[counter].attr.sample_type &
		 (PERF_SAMPLE_TID | PERF_SAMPLE_TIME | BEHIND_TIME);
	size = __builtin_popcountll(fields) * sizeof(u64);
	take_bytes(&body, body.left - size, 1);
	origin.tid =
		(s32)(take_if(&body, fields & PERF_SAMPLE_TID, UINT64_MAX) >>
		      32);
	origin.time = take_if(&body, fields & PERF_SAMPLE_TIME, 0);
	return origin;
}
