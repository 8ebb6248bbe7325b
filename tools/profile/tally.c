// SPDX-License-Identifier: GPL-2.0-only
/* The second pass over a recording: counts each sample in its bin, and in its stack. */
#include <fnmatch.h>

#include "output/frame.h"
#include "profile/causes.h"

/* Linux 6.19 may leave out the user's frames, and put this and a cookie in their place. */
#define CONTEXT_USER_DEFERRED ((u64)-640)

struct tally {
	struct profile *profile;
	const struct profile_options *options;
	struct sample_reader reader;
	u64 records;
	/* Of the sample at hand. */
	u64 moment;
	address_chain chain; /* from its own address outwards */
	VEC(u64) stack; /* room for a struct stack */
};

static struct routine *routine_then(const struct tally *tally, u64 address)
{
	return is_kernel_address(address) ? routine_at(&tally->profile->code,
						       address, tally->moment) :
					    NULL;
}

/*
 * With PEBS and IBS only the sample's own address is precise. The chain starts where the
 * interrupt came, which may even be on the other side of a system call.
 */
static void read_chain(struct tally *tally, const struct perf_sample *sample)
{
	bool in_kernel = is_kernel_address(sample->address), is_first = true;

	tally->chain.count = 0;
	vec_push(&tally->chain, sample->address);
	for (struct cursor chain = sample->chain; chain.left;) {
		u64 address = take_u64(&chain);

		if (address == CONTEXT_USER_DEFERRED)
			return;
		if (address >= PERF_CONTEXT_MAX ||
		    (is_kernel_address(address) && !in_kernel))
			continue;
		if (!is_first || is_kernel_address(address) != in_kernel)
			vec_push(&tally->chain, address);
		is_first = false;
	}
}

/* The CPU's own list of calls, or a copy of the stack, takes the place of the chain's. */
static void add_user_frames(struct tally *tally,
			    const struct perf_sample *sample)
{
	struct profile *profile = tally->profile;
	u64 saved = profile->file.counters.items[sample->leader]
			    .attr.sample_regs_user;
	address_chain *chain = &tally->chain;
	size_t own = 1;

	if (!sample->calls.left && !sample->stack.left)
		return;
	while (own < chain->count && is_kernel_address(chain->items[own - 1]))
		own++;
	chain->count = own;
	for (struct cursor calls = sample->calls; calls.left;
	     take_bytes(&calls, 2, sizeof(u64)))
		vec_push(chain, take_u64(&calls));
	if (sample->calls.left)
		return;
	chain->count -= !is_kernel_address(chain->items[own - 1]);
	unwind_user_stack(&profile->user, sample, &profile->arch->registers,
			  saved, chain);
}

/* A tracer among the callers; or for what clears memory, who asked for that. */
static struct routine *find_owner(const struct tally *tally,
				  struct routine *own)
{
	u32 wanted = rule_of_routine(tally->profile, own)->flags & RULE_CLEARS ?
			     RULE_ALLOCATES | RULE_FREES :
			     0;

	for (size_t i = 1; i < tally->chain.count; i++) {
		struct routine *routine =
			routine_then(tally, tally->chain.items[i]);
		u32 flags =
			routine ?
				rule_of_routine(tally->profile, routine)->flags :
				0;

		if (flags & (RULE_OWNS_CALLEES | wanted))
			return routine;
		if (flags & RULE_INTERRUPT)
			break;
		if (!(flags & RULE_CLEARS))
			wanted = 0;
	}
	return NULL;
}

static struct bin *bin_for(const struct tally *tally,
			   const struct perf_sample *sample)
{
	struct profile *profile = tally->profile;
	u32 run = run_at(&profile->tasks, sample->time);
	bool is_exact = profile->events.counters.items[sample->leader].is_exact;
	struct routine *routine;

	if (sample->mode == PERF_RECORD_MISC_USER) {
		struct user_spot spot =
			find_user_code(&profile->user, sample->pid,
				       sample->time, sample->address, true);

		return table_item(&profile->bins, struct bin,
				  .routine = &spot.routine->routine,
				  .address = spot.address, .run = run,
				  .is_exact = is_exact);
	}
	if (sample->mode != PERF_RECORD_MISC_KERNEL)
		return table_item(&profile->bins, struct bin, .run = run,
				  .outside = &foreign_code);
	routine = routine_then(tally, sample->address);
	if (!routine)
		return table_item(&profile->bins, struct bin, .run = run,
				  .outside = &unknown_code);
	return table_item(&profile->bins, struct bin, .routine = routine,
			  .moment = routine_moment(routine, tally->moment),
			  .address = sample->address,
			  .owner = find_owner(tally, routine), .run = run,
			  .is_exact = is_exact,
			  .has_callers = tally->chain.count > 1);
}

/* A return address may lie behind its function's end. */
static struct routine *frame_at(const struct tally *tally,
				const struct perf_sample *sample, size_t index)
{
	const u64 *chain = tally->chain.items;
	bool is_caller = index && !is_kernel_address(chain[index - 1]);

	if (sample->mode > PERF_RECORD_MISC_USER ||
	    is_kernel_address(chain[index]))
		return sample->mode == PERF_RECORD_MISC_KERNEL ?
			       routine_then(tally, chain[index]) :
			       NULL;
	return &find_user_code(&tally->profile->user, sample->pid, sample->time,
			       chain[index] - is_caller, false)
			.routine->routine;
}

static bool is_unknown(const struct profile *profile,
		       const struct routine *routine)
{
	return !routine ||
	       routine == (const struct routine *)profile->user.unknown;
}

/* Returns its size in bytes, and leaves it in @tally->stack. */
static size_t read_stack(struct tally *tally, const struct perf_sample *sample,
			 const struct bin *bin)
{
	struct stack *stack = (struct stack *)vec_reserve(
		&tally->stack,
		sizeof(*stack) / sizeof(u64) + tally->chain.count);

	*stack = (struct stack){ comm_at(&tally->profile->tasks, sample->tid,
					 sample->time),
				 bin, 0 };
	for (size_t i = 0; i < tally->chain.count; i++) {
		struct routine *frame = frame_at(tally, sample, i);

		/* Without frame pointers, there can be a hundred of them in a row. */
		if (!i || frame != stack->frames[stack->depth - 1] ||
		    !is_unknown(tally->profile, frame))
			stack->frames[stack->depth++] = frame;
	}
	return sizeof(*stack) + stack->depth * sizeof(void *);
}

static void look_up_user_code(struct tally *tally,
			      const struct perf_sample *sample)
{
	if (sample->mode == PERF_RECORD_MISC_USER)
		find_user_code(&tally->profile->user, sample->pid, sample->time,
			       sample->address, true);
	read_chain(tally, sample);
	add_user_frames(tally, sample);
	read_stack(tally, sample, NULL);
}

static bool passes(struct tasks *tasks, const struct sample_filter *filter,
		   const struct perf_sample *sample)
{
	bool is_on_cpu = !filter->cpus.count;

	vec_for_each(cpus, &filter->cpus)
		is_on_cpu |= in_span(sample->cpu, cpus->start, cpus->size);
	return is_on_cpu && (!filter->pid || sample->pid == filter->pid) &&
	       sample->time >= filter->from &&
	       (!filter->to || sample->time <= filter->to) &&
	       (!filter->comm ||
		!fnmatch(filter->comm,
			 comm_at(tasks, sample->tid, sample->time), 0));
}

static void add_sample(void *context, const struct perf_sample *recorded)
{
	struct tally *tally = context;
	struct profile *profile = tally->profile;
	struct counter *counter =
		&profile->events.counters.items[recorded->counter];
	struct count one = { 1, recorded->period ?: 1 };
	struct perf_sample sample = *recorded;
	struct bin *bin;
	size_t size;

	if (profile->events.lack_times)
		sample.time = tally->records;
	if (!counter->event ||
	    !passes(&profile->tasks, &tally->options->filter, &sample))
		return;
	count_add(&counter->count, one);
	count_add(&counter->event->count, one);
	if (!profile->event)
		look_up_user_code(tally, &sample);
	if (counter->event != profile->event)
		return;
	tally->moment =
		vec_count_below(&profile->moment_times, sample.time + 1);
	read_chain(tally, &sample);
	bin = bin_for(tally, &sample);
	count_add(&bin->count, one);
	if (!tally->options->wants_stacks)
		return;
	add_user_frames(tally, &sample);
	size = read_stack(tally, &sample, bin);
	count_add(table_value(&profile->stacks, tally->stack.items, size,
			      sizeof(one)),
		  one);
}

static int visit(void *context, const struct perf_record *record)
{
	struct tally *tally = context;

	tally->records++;
	return record->type == PERF_RECORD_SAMPLE ?
		       read_sample(&tally->reader, record) :
		       0;
}

int tally_samples(struct profile *profile,
		  const struct profile_options *options)
{
	struct tally tally = {
		profile, options,
		.reader = { &profile->file, add_sample, &tally, {} }
	};
	int result = visit_records(&profile->file, visit, &tally);

	table_free(&tally.reader.readings);
	vec_free(&tally.chain);
	vec_free(&tally.stack);
	return result;
}
