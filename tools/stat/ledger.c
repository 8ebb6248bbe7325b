// SPDX-License-Identifier: GPL-2.0-only
#include "stat/ledger.h"

#define PID_LIMIT (1U << 22)
#define NR_CHAINS 4096

struct open_call {
	u32 function, cpu;
	u64 frame;
	u64 switches;
	struct amounts at_entry;
	/* What the recursive calls inside this one have already added to the totals. */
	struct amounts inner;
	u64 inner_calls;
};

struct thread {
	struct thread *next;
	u64 key;
	bool exited;
	u64 switches;
	struct amounts own; /* the time, and what it has counted on all CPUs */
	VEC(struct open_call) calls; /* the innermost is last */
};

static bool is_followed(const struct ledger *ledger, u32 pid)
{
	return pid < PID_LIMIT && ledger->followed[pid / 8] & 1 << pid % 8;
}

static void set_followed(struct ledger *ledger, u32 pid, bool followed)
{
	if (pid < PID_LIMIT && is_followed(ledger, pid) != followed)
		ledger->followed[pid / 8] ^= 1 << pid % 8;
}

static bool in_scope(const struct ledger *ledger, const struct record *record)
{
	if (record->time < ledger->start || record->time > ledger->end)
		return false;
	return ledger->scope == SCOPE_ALL_BUT ?
		       record->pid != ledger->pid :
		       is_followed(ledger, record->pid);
}

static struct ledger_cpu *cpu_of(struct ledger *ledger, u32 cpu)
{
	while (ledger->cpus.count <= cpu)
		vec_push(&ledger->cpus, (struct ledger_cpu){});
	return &ledger->cpus.items[cpu];
}

/* The idle tasks share one ID, and so do the dying: their CPU tells them apart. */
static u64 key_of(const struct record *record)
{
	if (!record->tid || record->tid == TID_RELEASED)
		return (u64)(record->cpu + 1) << 32 | record->tid;
	return record->tid;
}

static struct thread **find_thread(struct ledger *ledger, u64 key)
{
	struct thread **link = &ledger->threads[key % NR_CHAINS];

	while (*link && (*link)->key != key)
		link = &(*link)->next;
	return link;
}

/* Adds @plus - @minus. */
static void add_difference(const struct ledger *ledger, struct amounts *to,
			   const struct amounts *plus,
			   const struct amounts *minus)
{
	to->wall += plus->wall - minus->wall;
	for (size_t i = 0; i < ledger->nr_events; i++)
		to->counts[i] += plus->counts[i] - minus->counts[i];
}

/*
 * Takes a call off the stack. An outer call of the same function is told what has been
 * counted already, so that it does not count that again.
 */
static void close_call(const struct ledger *ledger, struct thread *thread,
		       size_t index)
{
	struct open_call *calls = thread->calls.items, *call = &calls[index];

	for (size_t outer = index; outer--;)
		if (calls[outer].function == call->function) {
			add_difference(ledger, &calls[outer].inner,
				       &call->inner, &(struct amounts){});
			calls[outer].inner_calls += call->inner_calls;
			break;
		}
	memmove(call, call + 1,
		(--thread->calls.count - index) * sizeof(*call));
}

/*
 * Whether records of the call may have been lost. If it never left its CPU, only that
 * CPU's losses matter.
 */
static bool is_spoilt(struct ledger *ledger, const struct thread *thread,
		      const struct open_call *call, u32 cpu)
{
	bool stayed = call->cpu == cpu && call->switches == thread->switches;

	return call->at_entry.wall <
	       (stayed ? cpu_of(ledger, cpu)->gap_end : ledger->gap_end);
}

static void abandon_call(struct ledger *ledger, struct thread *thread,
			 size_t index, bool over)
{
	const struct open_call *call = &thread->calls.items[index];
	struct totals *totals = &ledger->totals[call->function];

	if (call->at_entry.wall < ledger->gap_end)
		totals->discarded++;
	else if (over)
		totals->missed_returns++;
	else
		totals->unfinished++;
	close_call(ledger, thread, index);
}

static void drop_thread(struct ledger *ledger, struct thread **link, bool over)
{
	struct thread *thread = *link;

	while (thread->calls.count)
		abandon_call(ledger, thread, thread->calls.count - 1, over);
	*link = thread->next;
	vec_free(&thread->calls);
	free(thread);
}

static u64 slice_width(size_t bucket)
{
	return bucket_start(bucket) >> SLICE_BITS ?: 1;
}

u64 calls_in_bucket(const struct totals *totals, size_t bucket)
{
	u64 calls = 0;

	for (size_t slice = 0; slice < NR_SLICES; slice++)
		calls += totals->histogram[bucket][slice];
	return calls;
}

u64 percentile_of(const struct totals *totals, u32 percent)
{
	u64 seen = 0;

	for (size_t i = 0; i < (size_t)NR_BUCKETS * NR_SLICES; i++) {
		size_t bucket = i / NR_SLICES, slice = i % NR_SLICES;
		u64 middle = bucket_start(bucket) +
			     slice * slice_width(bucket) +
			     slice_width(bucket) / 2;

		seen += totals->histogram[bucket][slice];
		if (seen * 100 >= totals->calls * percent)
			return min_u64(max_u64(middle, totals->shortest),
				       totals->longest);
	}
	return 0;
}

static void add_wall_time(struct totals *totals, u64 wall)
{
	size_t bucket =
		min_u64(wall ? 64 - __builtin_clzll(wall) : 0, NR_BUCKETS - 1);

	totals->histogram[bucket][(wall - bucket_start(bucket)) /
				  slice_width(bucket) % NR_SLICES]++;
	totals->shortest = totals->calls ? min_u64(totals->shortest, wall) :
					   wall;
	totals->longest = max_u64(totals->longest, wall);
	totals->calls++;
}

/*
 * Adds a call to the totals as it returns, without the share that its recursive calls
 * added before. Those thus count even if the outer call's return is never seen.
 */
static void count_call(struct ledger *ledger, const struct thread *thread,
		       struct open_call *call)
{
	struct totals *totals = &ledger->totals[call->function];
	struct amounts whole = {};

	add_difference(ledger, &whole, &thread->own, &call->at_entry);
	add_difference(ledger, &totals->sum, &whole, &call->inner);
	add_wall_time(totals, whole.wall);
	totals->recursive += call->inner_calls;
	call->inner = whole;
	call->inner_calls = 1;
}

static bool find_call(const struct thread *thread, const struct record *record,
		      size_t *index)
{
	for (*index = thread->calls.count; (*index)--;) {
		const struct open_call *call = &thread->calls.items[*index];

		if (call->function == record->function &&
		    call->frame == record->frame)
			return true;
	}
	return false;
}

static void enter(struct ledger *ledger, struct thread **link,
		  const struct record *record)
{
	struct thread *thread = *link;
	size_t index;

	if (!thread) {
		thread = *link = xcalloc(1, sizeof(*thread));
		thread->key = key_of(record);
		thread->own.wall = record->time;
	}
	/* An open call in the same stack frame must have ended without our seeing it. */
	if (record->frame && find_call(thread, record, &index))
		abandon_call(ledger, thread, index, true);
	vec_push(&thread->calls,
		 (struct open_call){ .function = record->function,
				     .cpu = record->cpu,
				     .frame = record->frame,
				     .switches = thread->switches,
				     .at_entry = thread->own });
}

static void leave(struct ledger *ledger, struct thread **link,
		  const struct record *record)
{
	struct totals *totals = &ledger->totals[record->function];
	struct thread *thread = *link;
	size_t index;

	if (!thread || !find_call(thread, record, &index)) {
		totals->unmatched_returns++;
		return;
	}
	for (size_t inner = thread->calls.count - 1; inner > index; inner--)
		if (thread->calls.items[inner].function == record->function)
			abandon_call(ledger, thread, inner, true);
	if (is_spoilt(ledger, thread, &thread->calls.items[index], record->cpu))
		totals->discarded++;
	else
		count_call(ledger, thread, &thread->calls.items[index]);
	close_call(ledger, thread, index);
	if (!thread->calls.count)
		drop_thread(ledger, link, true);
}

/*
 * Every context switch is sampled, so all that the CPU has counted since its last sample
 * belongs to this thread.
 */
static void charge(struct ledger *ledger, struct thread *thread,
		   const struct record *record)
{
	u64 *before = cpu_of(ledger, record->cpu)->counts;

	if (thread) {
		thread->own.wall = record->time;
		thread->switches += record->kind == RECORD_SWITCH;
		for (size_t i = 0; i < ledger->nr_events; i++)
			thread->own.counts[i] += record->counts[i] - before[i];
	}
	memcpy(before, record->counts, sizeof(record->counts));
}

/* A thread that has lost its ID is known by its frame, which is its task's address. */
static struct thread **find_dying(struct ledger *ledger, struct thread **link,
				  const struct record *record)
{
	size_t index;

	for (size_t i = 0; record->tid == TID_RELEASED && i < NR_CHAINS; i++)
		for (struct thread **other = &ledger->threads[i]; *other;
		     other = &(*other)->next)
			if (find_call(*other, record, &index))
				return other;
	return link;
}

/* Every task's death is told, and also after the end: a command is over before it has died. */
static void note_death(struct ledger *ledger, struct thread **link,
		       const struct record *record)
{
	size_t index;

	link = find_dying(ledger, link, record);
	charge(ledger, *link, record);
	if (*link && find_call(*link, record, &index))
		leave(ledger, link, record);
}

static void note_gap(struct ledger *ledger, const struct record *record)
{
	cpu_of(ledger, record->cpu)->gap_end = record->until;
	ledger->gap_end = max_u64(ledger->gap_end, record->until);
}

/* IDs are reused, so a new thread makes us forget any earlier one with its ID. */
static void note_fork(struct ledger *ledger, struct thread **link,
		      const struct record *record)
{
	if (*link && record->tid)
		drop_thread(ledger, link, true);
	if (record->pid && record->pid == record->tid)
		set_followed(ledger, record->pid,
			     is_followed(ledger, record->parent));
}

void ledger_add(void *context, const struct record *record)
{
	struct ledger *ledger = context;
	struct thread **link = find_thread(ledger, key_of(record));

	switch (record->kind) {
	case RECORD_ENTRY:
	case RECORD_RETURN:
		charge(ledger, *link, record);
		if (in_scope(ledger, record))
			(record->kind == RECORD_ENTRY ? enter : leave)(
				ledger, link, record);
		break;
	case RECORD_DEATH:
		note_death(ledger, link, record);
		break;
	case RECORD_SWITCH:
		charge(ledger, *link, record);
		if (*link && record->tid == TID_RELEASED)
			drop_thread(ledger, link, true);
		break;
	case RECORD_FORK:
		note_fork(ledger, link, record);
		break;
	case RECORD_EXEC:
		if (ledger->scope == SCOPE_COMMAND &&
		    record->pid == ledger->pid)
			set_followed(ledger, record->pid, true);
		break;
	case RECORD_EXIT:
		if (*link)
			(*link)->exited = true;
		break;
	case RECORD_GAP:
		note_gap(ledger, record);
		break;
	}
}

void ledger_begin(struct ledger *ledger)
{
	ledger->followed = xcalloc(PID_LIMIT / 8, 1);
	ledger->threads = xcalloc(NR_CHAINS, sizeof(*ledger->threads));
	set_followed(ledger, ledger->pid, ledger->scope == SCOPE_PROCESS);
}

void ledger_end(struct ledger *ledger)
{
	for (size_t i = 0; i < NR_CHAINS; i++)
		while (ledger->threads[i])
			drop_thread(ledger, &ledger->threads[i],
				    ledger->threads[i]->exited);
	free(ledger->threads);
	free(ledger->followed);
	vec_free(&ledger->cpus);
}
