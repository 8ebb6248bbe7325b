// SPDX-License-Identifier: GPL-2.0-only
#include "check/steps.h"
#include "replay/link.h"
#include "replay/module_image.h"
#include "source/source.h"

typedef VEC(struct module_image) image_list;

void add_modules(struct verdict *verdict, const struct module_list *modules)
{
	vec_for_each(loaded, &modules->all) {
		const struct vp_module *module = &loaded->info;
		struct object *object = object_new(module->name);

		object->module = module;
		object->build_id =
			build_id_from(module->build_id, module->build_id_size);
		vec_push(&object->due, module->groups[VP_TEXT]);
		vec_push(&object->due, module->groups[VP_RODATA]);
		vec_push(&verdict->objects, object);
		for (int group = 0; group < VP_NR_GROUPS; group++)
			if (module->groups[group].size)
				vec_push(&verdict->extents,
					 (struct extent){
						 module->groups[group].start,
						 module->groups[group].size,
						 object });
	}
	verdict_sort_extents(verdict);
}

/* One gap, at its text, then stands for the whole module. */
static void give_up_on(struct verdict *verdict, struct object *module,
		       enum gap_kind kind, const char *reason)
{
	size_t kept = 0;

	vec_for_each(gap, &verdict->gaps)
		if (gap->object != module)
			verdict->gaps.items[kept++] = *gap;
	verdict->gaps.count = kept;
	verdict_add_gap(verdict, module, module->module->groups[VP_TEXT], kind,
			reason);
	object_drop_findings(module);
	vec_free(&module->due);
}

void give_up_on_file(struct check *check, struct object *module,
		     const char *path)
{
	set_error("cannot use %s: %s", path, last_error());
	give_up_on(check->verdict, module, GAP_FAILED, last_error());
}

static bool is_readable(struct live *live, const struct object *module)
{
	bool readable = true;

	vec_for_each(range, &module->due) {
		struct blob bytes = blob_new(range->size);

		readable &= !range->size || live_read(live, range->start,
						      bytes.bytes, bytes.size);
		blob_free(&bytes);
	}
	return readable;
}

static void give_up_without_file(struct check *check, struct object *module,
				 int result)
{
	char *reason = xstrdup(last_error());

	if (!is_readable(check->live, module))
		give_up_on(check->verdict, module, GAP_FAILED,
			   "it could not be read");
	else
		give_up_on(check->verdict, module,
			   result == MODULE_HAS_NO_FILE ? GAP_NO_FILE :
							  GAP_FAILED,
			   reason);
	free(reason);
}

static void link_and_close(struct check *check, struct module_image *image)
{
	if (link_module(check, image))
		give_up_on_file(check, image->object, image->file.path);
	module_image_free(image);
}

/* A file is several times the size of its code, so it is kept no longer than it must be. */
static void lay_out(struct check *check, struct module_finder *finder,
		    bool uses_embedded, struct object *module,
		    image_list *images)
{
	struct module_image image = { .object = module };
	int result = module_find(finder, module->name, &module->build_id,
				 &image.file);

	if (result && !(uses_embedded &&
			open_embedded_module(check->live, &module->build_id,
					     &image.file))) {
		give_up_without_file(check, module, result);
	} else if (lay_out_module(check, &image)) {
		give_up_on_file(check, module, image.file.path);
		module_image_free(&image);
	} else if (can_link_module(check, &image)) {
		link_and_close(check, &image);
	} else {
		vec_push(images, image);
	}
}

void load_modules(struct check *check, struct module_finder *finder,
		  bool uses_embedded)
{
	image_list images = {};

	vec_for_each(object, &check->verdict->objects)
		if ((*object)->module)
			lay_out(check, finder, uses_embedded, *object, &images);
	vec_for_each(image, &images)
		link_and_close(check, image);
	vec_free(&images);
}

/* A module that has left reads as zeros, if at all. */
static bool holds_its_code(struct live *live, const struct vp_module *module)
{
	struct blob text = blob_new(module->groups[VP_TEXT].size);
	bool holds = text.size &&
		     live_read(live, module->groups[VP_TEXT].start, text.bytes,
			       text.size) &&
		     (text.bytes[0] ||
		      memcmp(text.bytes, text.bytes + 1, text.size - 1) != 0);

	blob_free(&text);
	return holds;
}

void drop_departed_modules(struct verdict *verdict,
			   const struct module_list *modules)
{
	struct live *live = modules->facts->live;

	vec_for_each(object, &verdict->objects) {
		const struct vp_module *module = (*object)->module;

		if (!module || !module_has_left(modules, module))
			continue;
		if (!live->running && holds_its_code(live, module))
			give_up_on(
				verdict, *object, GAP_FAILED,
				"the file holds its code, but says that it was unloaded; take it again");
		else
			give_up_on(verdict, *object, GAP_EXCUSED,
				   "it was unloaded while it was being read");
	}
}
