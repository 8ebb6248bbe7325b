// SPDX-License-Identifier: GPL-2.0-only
#include "check/compare.h"
#include "check/steps.h"
#include "replay/lists.h"
#include "state/walkers.h"

/* Bytes that stay wrong for so long, with no patching under way, are wrong. */
#define QUIET_MS 1000
/* A probe caught half-written begins up to so far before its wrong bytes. */
#define PROBE_LEAD 4

static const char *const patching_locks[] = { "text_mutex", "ftrace_lock",
					      "kprobe_mutex",
					      "jump_label_mutex",
					      "static_call_mutex" };

/* A snapshot keeps what a dump said of its locks, but no running kernel's. */
static bool has_owner(struct check *check, u64 lock)
{
	const struct types *types = state_facts(check->state)->types;
	struct member owner = type_member(types, "mutex.owner");
	u64 task = 0;

	if (!owner.size)
		owner = type_member(types, "mutex.rtmutex.owner");
	if (check->live->running)
		state_peek(check->state, lock + owner.offset, &task,
			   sizeof(task));
	else
		state_read(check->state, lock + owner.offset, sizeof(task),
			   &task);
	return task;
}

/* Without types: a mutex that nobody holds looks as it does in the file. */
static bool differs_from_file(struct check *check, const struct symbol *lock)
{
	/* Enough of a mutex to hold its owner, with and without PREEMPT_RT. */
	u8 now[32];
	const u8 *idle =
		object_bytes(check->kernel, lock->address, sizeof(now));

	return idle && !check->unrelocated && check->live->running &&
	       state_peek(check->state, lock->address, now, sizeof(now)) &&
	       memcmp(idle, now, sizeof(now)) != 0;
}

static bool kernel_is_patching(struct check *check)
{
	for (size_t i = 0; i < ARRAY_SIZE(patching_locks); i++)
		for (const struct symbol *lock = NULL;
		     (lock = next_static_symbol(&check->kernel->symbols,
						patching_locks[i], lock));)
			if (state_facts(check->state)->types ?
				    has_owner(check, lock->address) :
				    differs_from_file(check, lock))
				return true;
	return false;
}

/* Returns whether the live bytes have changed. */
static bool read_again(const struct check *check, struct object *object,
		       u64 address, u64 size)
{
	struct area *area = object_area(object, address, size);
	u8 *live = area && !area->is_settled ?
			   area_live_at(area, address - area->start, size) :
			   NULL;
	u8 *now = xcalloc(size, 1);
	bool changed = live && live_read(check->live, address, now, size) &&
		       memcmp(live, now, size) != 0;

	if (changed)
		memcpy(live, now, size);
	free(now);
	return changed;
}

/* Returns whether a site, or what it should hold, has changed. */
static bool judge_sites_again(struct check *check, struct object *object)
{
	bool changed = false;

	vec_for_each(dynamic, &object->dynamic_sites) {
		struct site *site = &object->sites.items[dynamic->site];
		u8 *expected = object_bytes(object, site->address, site->size);
		u32 size = site->size;
		u64 before = get_number(expected, size);

		if (!memcmp(expected,
			    object_live(object, site->address, site->size),
			    site->size))
			continue;
		changed |= read_again(check, object, site->address, site->size);
		dynamic->judge(check, object, dynamic, site);
		changed |= before != get_number(expected, size);
	}
	return changed;
}

static bool read_runs_again(struct check *check, struct object *object)
{
	bool changed = false;

	vec_for_each(area, &object->areas)
		for (struct vp_range run = {};
		     area->code && next_wrong_run(area, &run);) {
			u64 start = run.start - min_u64(run.start, PROBE_LEAD);

			changed |= read_again(check, object,
					      area->start + start,
					      run.start + run.size - start);
		}
	return changed;
}

static void explain_byte(struct check *check, struct object *object,
			 u64 address)
{
	leftover_explainer *const *explain = check->arch->explainers;

	while (*explain && !(*explain)(check, object, address))
		explain++;
}

static void explain_area(struct check *check, struct object *object,
			 struct area *area)
{
	for (u64 at = 0; (at = next_difference(area->expected, area_live(area),
					       at, area->size)) < area->size;
	     at++)
		explain_byte(check, object, area->start + at);
}

bool explain_leftovers(struct check *check, struct object *object)
{
	bool wrong = false;

	vec_for_each(area, &object->areas) {
		if (!area_settle(area))
			explain_area(check, object, area);
		wrong |= !area_settle(area) && area->code;
	}
	return wrong;
}

static bool has_left(const struct check *check, const struct object *object)
{
	return object->module &&
	       module_has_left(check->modules, object->module);
}

typedef VEC(struct object *) object_list;

/* Takes the objects that are now right off the list. Returns whether anything moved. */
static bool look_again(struct check *check, object_list *unsettled)
{
	bool changed = kernel_is_patching(check);
	size_t kept = 0;

	state_refresh(check->state);
	forget_lists(check);
	vec_for_each(entry, unsettled) {
		struct object *object = *entry;

		if (has_left(check, object))
			continue;
		changed |= judge_sites_again(check, object);
		if (!explain_leftovers(check, object))
			continue;
		changed |= read_runs_again(check, object);
		if (explain_leftovers(check, object))
			unsettled->items[kept++] = object;
	}
	unsettled->count = kept;
	return changed;
}

bool settle(struct check *check)
{
	struct retry retry = { .first_us = 1000, .limit_ms = QUIET_MS };
	object_list unsettled = {};
	bool caught;

	vec_for_each(object, &check->verdict->objects)
		if (explain_leftovers(check, *object))
			vec_push(&unsettled, *object);
	while (check->live->running && !check->live->failure &&
	       unsettled.count && retry_pause(&retry))
		if (look_again(check, &unsettled))
			retry_restart(&retry);
	caught = unsettled.count && !check->live->running &&
		 kernel_is_patching(check);
	vec_free(&unsettled);
	return caught;
}
