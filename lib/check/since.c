// SPDX-License-Identifier: GPL-2.0-only
#include "check/compare.h"
#include "check/steps.h"
#include "source/source.h"
#include "state/walkers.h"

static void add_symbol(void *verdict, const struct live_symbol *symbol)
{
	const struct extent *extent = extent_at(verdict, symbol->address);

	if (extent)
		symbols_add(&extent->object->symbols, symbol->name,
			    symbol->address, symbol->size, symbol->function);
}

void lay_out_without_files(struct verdict *verdict, struct subject *now,
			   const char *reason)
{
	struct object *kernel = object_new(NULL);

	verdict_add_gap(verdict, NULL, (struct vp_range){}, GAP_FAILED, reason);
	kernel->build_id = verdict->build_id;
	kernel->bias = verdict->slide;
	vec_push(&verdict->objects, kernel);
	vec_for_each(range, &now->live.ranges)
		if (!range->generated)
			vec_push(&verdict->extents,
				 (struct extent){ range->start, range->size,
						  kernel });
	subject_describe_itself(now);
	add_modules(verdict, &now->modules);
	subject_visit_symbols(now, add_symbol, verdict);
	vec_for_each(object, &verdict->objects) {
		symbols_finish(&(*object)->symbols);
		vec_free(&(*object)->due);
	}
}

static bool was_loaded(const struct subject *then,
		       const struct vp_module *module)
{
	vec_for_each(loaded, &then->modules.all) {
		const struct vp_module *old = &loaded->info;

		if (!strcmp(old->name, module->name) &&
		    old->init == module->init &&
		    !memcmp(old->groups, module->groups, sizeof(old->groups)) &&
		    !memcmp(old->build_id, module->build_id,
			    sizeof(old->build_id)))
			return !module_has_left(&then->modules, old);
	}
	return false;
}

/* These go first, so that they keep only the bytes that no real site covers. */
static void add_changes(struct object *object, struct cause cause)
{
	size_t count = object->sites.count;
	struct site *sites = object->sites.items;

	object->sites = (__typeof__(object->sites)){};
	vec_for_each(area, &object->areas)
		for (struct vp_range run = {};
		     next_run(area_disk(area), area_live(area), area->size,
			      &run);)
			vec_push(&object->sites,
				 (struct site){ .address =
							area->start + run.start,
						.size = run.size,
						.detail = cause.detail,
						.mechanism = cause.mechanism,
						.checked = cause.checked });
	for (size_t i = 0; i < count; i++)
		vec_push(&object->sites, sites[i]);
	free(sites);
}

static int take_old_bytes(struct object *object, struct subject *then)
{
	vec_for_each(area, &object->areas) {
		struct blob old;

		if (!live_read_blob(
			    &then->live,
			    (struct vp_range){ area->start, area->size }, &old))
			return fail(
				"cannot use %s: it lacks part of %s. Take a new snapshot.",
				then->live.path, object->name ?: "the kernel");
		area_replace_disk(area, old);
	}
	return 0;
}

static void add_unchecked_area(struct verdict *verdict, struct object *object,
			       struct live *now, struct vp_range range,
			       bool code)
{
	struct blob live = blob_new(range.size);

	if (range.size && live_read(now, range.start, live.bytes, live.size)) {
		object_add_span(object, range.start,
				blob_copy(live.bytes, live.size));
		object_add_area(object, range.start, live, code);
		return;
	}
	blob_free(&live);
	if (range.size)
		verdict_add_gap(verdict, object, range, GAP_FAILED,
				"it could not be read");
}

static void add_unchecked_areas(struct verdict *verdict, struct object *object,
				struct subject *now)
{
	if (!object->module) {
		vec_for_each(range, &now->live.ranges)
			if (!range->generated)
				add_unchecked_area(
					verdict, object, &now->live,
					(struct vp_range){ range->start,
							   range->size },
					range->code);
		return;
	}
	for (int group = VP_TEXT; group <= VP_RODATA; group++)
		add_unchecked_area(verdict, object, &now->live,
				   object->module->groups[group],
				   group == VP_TEXT);
	if (module_has_left(&now->modules, object->module))
		object_drop_findings(object);
}

static void keep_file_as_baseline(struct verdict *verdict,
				  struct object *module)
{
	vec_for_each(area, &module->areas)
		area_replace_disk(area, blob_copy(area->expected, area->size));
	if (module->areas.count)
		verdict_add_gap(
			verdict, module, module->module->groups[VP_TEXT],
			GAP_EXCUSED,
			"loaded since the snapshot, so checked against its file alone");
}

static int compare_object(struct verdict *verdict, struct object *object,
			  struct subject *now, struct subject *then)
{
	static const struct cause reverted = { MECH_REVERTED, BY_STATE,
					       "as on disk again" };
	static const struct cause unchecked = {
		MECH_UNEXPLAINED, UNCONFIRMED,
		"that is new since the snapshot, with no file to check it by"
	};

	if (object->module && !was_loaded(then, object->module)) {
		keep_file_as_baseline(verdict, object);
		return 0;
	}
	if (!object->path &&
	    !(object->module && module_has_left(&now->modules, object->module)))
		add_unchecked_areas(verdict, object, now);
	if (take_old_bytes(object, then))
		return -1;
	add_changes(object, object->path ? reverted : unchecked);
	return 0;
}

/* Only root's files hold the boot's ID. Without one, the slide has to do. */
static bool is_same_boot(struct verdict *verdict, struct subject *then,
			 struct subject *now)
{
	char *ids[] = { read_boot_id(then->state), read_boot_id(now->state) };
	bool known = ids[0] && ids[1];
	bool same = then->live.kernel.slide == verdict->slide &&
		    (!known || !strcmp(ids[0], ids[1]));

	if (same && !known && !verdict->slide)
		verdict_add_gap(
			verdict, NULL, (struct vp_range){}, GAP_FAILED,
			"without KASLR, only root's snapshot can show that it is of the same boot; take one with sudo");
	free(ids[0]);
	free(ids[1]);
	return same;
}

static int open_earlier(struct verdict *verdict, struct subject *then,
			struct subject *now, const char *path)
{
	bool same_kernel;

	if (subject_open(then, path))
		return -1;
	same_kernel = same_build(&then->live.build_id, &verdict->build_id);
	subject_describe_itself(then);
	if (!same_kernel || !is_same_boot(verdict, then, now))
		return fail(
			"cannot use %s: it is of another %s. --since needs a snapshot of the same boot.",
			then->live.path, same_kernel ? "boot" : "kernel");
	return 0;
}

int compare_since(struct verdict *verdict, struct subject *now,
		  const char *snapshot)
{
	struct subject then;
	int result = open_earlier(verdict, &then, now, snapshot);

	vec_for_each(object, &verdict->objects)
		result = result ?: compare_object(verdict, *object, now, &then);
	if (!result) {
		drop_old_pointers(verdict, &then);
		compare_bpf_since(verdict, now, &then);
	}
	if (!result && then.live.failure)
		result = fail("%s.", then.live.failure);
	verdict->since_path = snapshot;
	subject_close(&then);
	return result;
}
