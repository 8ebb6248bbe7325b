// SPDX-License-Identifier: GPL-2.0-only
#include "check/compare.h"
#include "check/steps.h"
#include "util/util.h"

/* Leaves *@value alone if it was as in the file. False if the snapshot cannot tell. */
static bool recall_pointer(struct subject *then, u64 address, u64 *value)
{
	const struct blob *list = state_records(then->state, LIST_DATA_WORDS);
	const struct data_word *words = list ? (void *)list->bytes : NULL;
	size_t count = list ? list->size / sizeof(*words) : 0;

	if (state_read(then->state, address, sizeof(*value), value))
		return true;
	for (size_t at = count_below(words, count, sizeof(*words), address);
	     at < count && words[at].address == address; at++)
		if (!words[at].stretch)
			*value = words[at].value;
	return list;
}

void drop_old_pointers(struct verdict *verdict, struct subject *then)
{
	size_t kept = 0;

	vec_for_each(in_data, &verdict->data_sites) {
		u64 old = get64(in_data->disk);

		if (in_data->site.mechanism == MECH_POINTER &&
		    (!recall_pointer(then, in_data->site.address, &old) ||
		     old == get64(in_data->live)))
			continue;
		put_number(in_data->disk, old, sizeof(old));
		verdict->data_sites.items[kept++] = *in_data;
	}
	verdict->data_sites.count = kept;
}

/* A program's name holds a hash of its instructions. */
static bool has_program(struct subject *subject,
			const struct generated_code *program)
{
	const struct blob *list =
		state_records(subject->state, LIST_GENERATED_CODE);
	const struct generated_code *all = list ? (void *)list->bytes : NULL;
	size_t count = list ? list->size / sizeof(*all) : 0;
	size_t at = count_below(all, count, sizeof(*all), program->address);

	return at < count && all[at].address == program->address &&
	       all[at].size == program->size &&
	       !strcmp(all[at].name, program->name);
}

static void add_changes(struct verdict *verdict,
			const struct generated_code *program, const u8 *old,
			const u8 *new)
{
	for (struct vp_range run = {}; next_run(old, new, program->size, &run);)
		add_data_site(
			verdict, verdict->objects.items[0],
			(struct vp_range){ program->address + run.start,
					   run.size },
			old + run.start, new + run.start,
			(struct cause){
				MECH_UNEXPLAINED, UNCONFIRMED,
				verdict_text(
					verdict,
					"that is new since the snapshot, in %s",
					program->name) });
}

static void compare_program(struct verdict *verdict, struct subject *now,
			    struct subject *then,
			    const struct generated_code *program)
{
	u8 *old = xcalloc(program->size, 1), *new = xcalloc(program->size, 1);

	if (live_read(&then->live, program->address, old, program->size) &&
	    live_read(&now->live, program->address, new, program->size) &&
	    memcmp(old, new, program->size) != 0) {
		/* One that was freed meanwhile reads as anything. */
		state_forget(now->state, LIST_GENERATED_CODE);
		if (has_program(now, program))
			add_changes(verdict, program, old, new);
	}
	free(old);
	free(new);
}

void compare_bpf_since(struct verdict *verdict, struct subject *now,
		       struct subject *then)
{
	const u32 largest = 64 << 20;
	const struct blob *list =
		state_records(then->state, LIST_GENERATED_CODE);
	const struct generated_code *all = list ? (void *)list->bytes : NULL;

	for (size_t i = 0; list && i < list->size / sizeof(*all); i++)
		if (all[i].kind == GENERATED_BPF && all[i].size <= largest &&
		    has_program(now, &all[i]))
			compare_program(verdict, now, then, &all[i]);
}
