// SPDX-License-Identifier: GPL-2.0-only
/*
 * The first of two passes over a recording. Each CPU writes its own records, so they are not
 * in the order of time. All but the samples are sorted and played here; a sample then looks
 * up how things were at its time.
 */
#include "profile/profile.h"

/* A task's pokes are one change, unless it pauses for this many microseconds. */
#define PAUSE 250000
#define NANOSECONDS_IN_MICROSECOND 1000

struct timed_record {
	u64 time;
	u64 number; /* in the file */
	s32 tid;
	struct perf_record record; /* with a body of its own */
};

struct timeline {
	struct profile *profile;
	struct sample_reader samples;
	bool knows_events; /* no further sample can tell more of them */
	u64 records;
	VEC(struct timed_record) all;
};

static void note_event(void *context, const struct perf_sample *sample)
{
	struct timeline *timeline = context;
	struct recorded_events *events = &timeline->profile->events;
	size_t real = 0;

	note_sample(events, timeline->samples.file, sample);
	vec_for_each(counter, &events->counters)
		real += !!counter->event;
	timeline->knows_events = real == 1 && events->all.items->has_samples;
}

static int note_build_id(void *tasks, const struct perf_record *record)
{
	struct perf_mapping file;

	if (mode_of(record) == PERF_RECORD_MISC_USER &&
	    read_build_id(record, &file))
		recorded_path(tasks, file.path)->build_id = file.build_id;
	return 0;
}

static bool is_played(const struct perf_record *record)
{
	switch (record->type) {
	case PERF_RECORD_MMAP:
	case PERF_RECORD_MMAP2:
		return mode_of(record) == PERF_RECORD_MISC_USER;
	case PERF_RECORD_COMM:
	case PERF_RECORD_FORK:
	case PERF_RECORD_EXIT:
	case PERF_RECORD_KSYMBOL:
	case PERF_RECORD_TEXT_POKE:
	case PERF_RECORD_LOST:
		return record->body.left;
	default:
		return false;
	}
}

static int collect(void *context, const struct perf_record *record)
{
	struct timeline *timeline = context;
	struct timed_record kept = { .number = ++timeline->records,
				     .record = *record };
	struct record_origin origin;

	if (record->type == PERF_RECORD_SAMPLE)
		return timeline->knows_events ?
			       0 :
			       read_sample(&timeline->samples, record);
	if (record->type == RECORD_BUILD_ID)
		note_build_id(&timeline->profile->tasks, record);
	if (!is_played(record))
		return 0;
	origin = origin_of(timeline->samples.file, record);
	kept.tid = origin.tid;
	kept.time = timeline->profile->events.lack_times ? kept.number :
							   origin.time;
	kept.record.body.at = xmemdup(record->body.at, record->body.left);
	vec_push(&timeline->all, kept);
	return 0;
}

static void note_change(struct profile *profile, s32 tid, u64 address, u64 time,
			const char *comm)
{
	struct code_change *last =
		profile->changes.count ? vec_last(&profile->changes) : NULL;

	if (!last || last->tid != tid || time - last->last_time > PAUSE) {
		vec_push(&profile->changes,
			 (struct code_change){ .time = time,
					       .comm = comm,
					       .tid = tid,
					       .first_address = address,
					       .first_moment =
						       profile->code.now });
		last = vec_last(&profile->changes);
	}
	last->last_time = time;
	last->pokes++;
}

/* One side is empty where code comes or goes. */
static void play_poke(struct profile *profile, const struct timed_record *timed)
{
	struct cursor body = timed->record.body;
	u64 address = take_u64(&body);
	u32 sizes = take_u32(&body);
	struct poke poke = { .old_size = (u16)sizes, .new_size = sizes >> 16 };
	u32 size = poke.old_size + poke.new_size;
	const u8 *bytes = take_bytes(&body, size, 1);

	if (!bytes || !size)
		return;
	poke.bytes = xmemdup(bytes, size);
	if (!profile->events.lack_times)
		poke.time = timed->time / NANOSECONDS_IN_MICROSECOND;
	code_is_poked(&profile->code, address, poke);
	if (poke.old_size && poke.new_size)
		note_change(profile, timed->tid, address, poke.time,
			    comm_at(&profile->tasks, timed->tid, timed->time));
}

static void play_symbol(struct profile_code *code,
			const struct perf_record *record)
{
	struct cursor body = record->body;
	u64 address = take_u64(&body);
	u32 size = take_u32(&body), flags = take_u32(&body) >> 16;
	const char *name = perf_text_at(record, 2 * sizeof(u64));

	if (name)
		(flags & PERF_RECORD_KSYMBOL_FLAGS_UNREGISTER ?
			 code_vanishes :
			 code_appears)(code, address, size, name);
}

static void play_task(struct tasks *tasks, const struct timed_record *timed)
{
	const struct perf_record *record = &timed->record;
	const char *comm = perf_text_at(record, 2 * sizeof(u32));
	struct cursor body = record->body;
	struct perf_mapping mapping;
	s32 ids[4];

	for (size_t i = 0; i < ARRAY_SIZE(ids); i++)
		ids[i] = (s32)take_u32(&body);
	if (record->type == PERF_RECORD_COMM && comm)
		task_is_named(tasks, ids[0], ids[1], timed->time, comm,
			      record->misc & PERF_RECORD_MISC_COMM_EXEC);
	else if (record->type == PERF_RECORD_FORK)
		task_is_forked(tasks, ids[0], ids[2], ids[1], ids[3],
			       timed->time);
	else if (record->type == PERF_RECORD_EXIT)
		task_ends(tasks, ids[2], timed->time);
	else if (read_mapping(record, &mapping))
		task_maps(tasks, &mapping, timed->time);
}

static void play(struct profile *profile, const struct timed_record *timed)
{
	struct cursor body = timed->record.body;

	if (timed->record.type == PERF_RECORD_TEXT_POKE) {
		play_poke(profile, timed);
	} else if (timed->record.type == PERF_RECORD_KSYMBOL) {
		play_symbol(&profile->code, &timed->record);
	} else if (timed->record.type == PERF_RECORD_LOST) {
		take_u64(&body);
		profile->lost_records += take_u64(&body);
	} else {
		play_task(&profile->tasks, timed);
	}
	while (profile->moment_times.count < profile->code.now)
		vec_push(&profile->moment_times, timed->time);
}

static int by_time(const void *left, const void *right)
{
	const struct timed_record *a = left, *b = right;

	return compare_u64(a->time, b->time) ?:
					       compare_u64(a->number, b->number);
}

int play_timeline(struct profile *profile)
{
	struct timeline timeline = {
		profile,
		.samples = { &profile->file, note_event, &timeline, {} }
	};
	int result =
		visit_stream(profile->file.build_ids, note_build_id, &profile->tasks) ?:
			visit_records(&profile->file, collect, &timeline);

	/* What is known of the code so far was so from the start. */
	while (profile->moment_times.count < profile->code.now)
		vec_push(&profile->moment_times, 0);
	vec_sort(&timeline.all, by_time);
	vec_for_each(timed, &timeline.all) {
		play(profile, timed);
		free((void *)timed->record.body.at);
	}
	vec_free(&timeline.all);
	table_free(&timeline.samples.readings);
	return result;
}
